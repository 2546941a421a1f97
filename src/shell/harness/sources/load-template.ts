import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { validateTemplateFiles } from "../../../core/harness/template/manifest.ts";
import { isRemoteUrl, parseTemplateSource, type VersionRequest } from "../../../core/harness/template/source.ts";
import type { HarnessTemplate } from "../../../core/harness/model/template.ts";
import { getRelativePath } from "../../platform/paths.ts";
import { loadDirectoryTemplate } from "./directory.ts";

/**
 * Loads a template from a directory, a git repository or an npm package, and validates its manifest, paths and links. A
 * relative `source` is resolved against `cwd`. A directory has one version, so it ignores `requested`. No template code
 * runs, and neither the result nor an error contains URL credentials.
 */
export function loadTemplate(
  source: string,
  cwd: string,
  requested: VersionRequest,
): Effect.Effect<HarnessTemplate, ProbeError> {
  return Effect.tap(loadFromSource(source, cwd, requested), (template) =>
    Effect.fromResult(validateTemplateFiles(template.manifest, template.files, template.source)),
  );
}

/** Returns a template's source as the state file stores it: a local path is made relative to `projectRoot`. */
export function formatStoredSource({ source }: HarnessTemplate, projectRoot: string): string {
  if (!path.isAbsolute(source)) return source;
  const refIndex = fs.existsSync(source) ? -1 : source.lastIndexOf("#");
  const [directory, ref] = refIndex === -1 ? [source, ""] : [source.slice(0, refIndex), source.slice(refIndex)];
  const relative = getRelativePath(projectRoot, directory) || ".";
  return (relative.startsWith("npm:") || isRemoteUrl(relative) ? `./${relative}` : relative) + ref;
}

function loadFromSource(
  text: string,
  cwd: string,
  requested: VersionRequest,
): Effect.Effect<HarnessTemplate, ProbeError> {
  return Effect.gen(function* () {
    const isDirectoryWithHash = text.includes("#") && !isRemoteUrl(text) && fs.existsSync(path.resolve(cwd, text));
    const source = isDirectoryWithHash
      ? ({ kind: "directory", path: text } as const)
      : yield* Effect.fromResult(parseTemplateSource(text));
    if (source.kind === "directory") return yield* loadDirectoryTemplate(path.resolve(cwd, source.path), source.path);
    if (source.kind === "npm") {
      const { loadNpmTemplate: loadPackage } = yield* Effect.promise(() => import("./npm.ts"));
      return yield* loadPackage(source, cwd, requested);
    }
    const { loadGitTemplate: loadRepository } = yield* Effect.promise(() => import("./git.ts"));
    const url = isRemoteUrl(source.url) ? source.url : path.resolve(cwd, source.url);
    return yield* loadRepository({ ...source, url }, requested);
  });
}
