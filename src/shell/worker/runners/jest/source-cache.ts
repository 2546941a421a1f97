import { readFileSync } from "node:fs";
import { isInside } from "../../../platform/paths.ts";
import type { WorkerServices } from "../../protocol/adapter.ts";
import { isPackageFile } from "./module-registry.ts";
import type { JestSetup, JestTransformResult } from "./package.ts";

/** Caches module sources and their transforms. Each is fetched once, unless a test run may have modified files. */
export interface JestSourceCache {
  readonly readSource: (file: string) => string;
  /** The path of each transformed module's source map, by the module's path. */
  readonly sourceMapPaths: ReadonlyMap<string, string>;
  /** Replaces Jest's `ScriptTransformer`, and delegates to the host. */
  readonly transformer: object;
}

export function createSourceCache(
  { address, project, config }: JestSetup,
  callHost: (address: string, ...args: unknown[]) => JestTransformResult,
  services: WorkerServices,
): JestSourceCache {
  const sourceTexts = new Map<string, string>();
  const transformed = new Map<string, JestTransformResult & { source: string }>();
  const sourceMapPaths = new Map<string, string>();
  const patterns: string[] = config.transformIgnorePatterns;
  const ignorePattern = patterns.length > 0 ? new RegExp(patterns.join("|")) : undefined;

  const transform = (method: string, file: string, options: any, source: string): JestTransformResult => {
    if (transformed.get(file)?.source !== source) {
      const skipsTransform = options.isInternalModule || ignorePattern?.test(file);
      const result: JestTransformResult = skipsTransform
        ? { code: source.replace(/^#!.*/, "") }
        : callHost(address, project, method, file, options, source);
      transformed.set(file, { ...result, source });
      if (result.sourceMapPath) sourceMapPaths.set(file, result.sourceMapPath);
    }
    return transformed.get(file)!;
  };
  return {
    readSource(file) {
      if (isInside(services.root, file) || isPackageFile(file)) services.reportFileUse(file);
      else services.reportDependency(file);
      if (!sourceTexts.has(file) || services.mayHaveModifiedFiles()) sourceTexts.set(file, readFileSync(file, "utf8"));
      return sourceTexts.get(file)!;
    },
    sourceMapPaths,
    transformer: {
      canTransformSync: (file: string) =>
        ignorePattern?.test(file) || callHost(address, project, "canTransformSync", file).code,
      transform: (...args: [string, object, string]) => transform("transform", ...args),
      transformAsync: async (...args: [string, object, string]) => transform("transformAsync", ...args),
      transformJson: (...args: [string, object, string]) => transform("transformJson", ...args).code,
    },
  };
}
