import type { WorkerServices } from "../../protocol/adapter.ts";
import { trackLoadSideEffects } from "./load-side-effects.ts";
import { type JestRuntimeInternals, getRuntimeInternals, createFieldRestorer } from "./internals.ts";
import { isPackageFile, createRegistryFactory, type JestModule, type JestModuleRegistry } from "./module-registry.ts";
import { wrapMethod } from "./package.ts";
import type { JestSourceCache } from "./source-cache.ts";

/** Jest's module system for one test environment. */
export interface JestModuleSystem {
  /** Loads `file`, one of Jest's own modules, into the environment. */
  readonly requireInternal: (file: string) => JestModule;
  /** Clears all modules and mocks, except Jest's own modules and cached packages. */
  beginTestRun(testFile: string): void;
  /** Updates the package cache with the modules that the test run loaded. */
  endTestRun(): void;
}

export interface JestModuleSystemOptions {
  readonly resolver: any;
  readonly sources: JestSourceCache;
  readonly services: WorkerServices;
  /** Returns a function that returns true if the global state that tests share has changed since this call. */
  readonly createChangeDetector: () => () => boolean;
}

/**
 * Makes `runtime` reusable across test runs. It cannot be replaced, because each cached module's `require` is bound to
 * it.
 */
export function createModuleSystem(runtime: any, options: JestModuleSystemOptions): JestModuleSystem {
  const { readSource } = options.sources;
  const internals = getRuntimeInternals(runtime);
  const { members } = internals;
  const internalRegistry: Map<string, JestModule> = Reflect.get(...members.internalRegistry);
  const createRegistry = createRegistryFactory(internals.isMocked);
  let registry = createRegistry();

  Reflect.set(...members.read, readSource);
  const scripts = new Map<string, { code: string; script: unknown }>();
  wrapMethod(...members.compile, (compile, code, file) => {
    if (scripts.get(file)?.code !== code) scripts.set(file, { code, script: compile(code, file) });
    return scripts.get(file)!.script;
  });
  trackRequires(runtime, internals, () => registry, options);
  trackLoadSideEffects(internals, readSource, () => registry, options.createChangeDetector);
  const restorers = internals.statefulObjects.map((object) => createFieldRestorer(object, internalRegistry));

  return {
    requireInternal(file) {
      runtime.requireInternalModule(file);
      return internalRegistry.get(file)!;
    },
    beginTestRun(testFile) {
      for (const restore of restorers) restore();
      registry = createRegistry();
      Reflect.set(...members.registry, registry);
      internals.setTestPath(testFile);
    },
    endTestRun: () => registry.close(),
  };
}

/** Records in the registry the dependencies of each package, and the packages that project code requires. */
function trackRequires(
  runtime: any,
  { members, conditions, getModuleId }: JestRuntimeInternals,
  getRegistry: () => JestModuleRegistry,
  { resolver, services }: JestModuleSystemOptions,
): void {
  const resolvedFiles = new Map<string, string | undefined>();
  const resolveFile = (from: string, name: string): string | undefined => {
    const key = `${from}\0${name}`;
    if (!resolvedFiles.has(key) && !resolver.isCoreModule(name)) {
      resolvedFiles.set(
        key,
        resolver.getMockModule(from, name, { conditions }) || resolver.resolveModule(from, name, { conditions }),
      );
    }
    return resolvedFiles.get(key);
  };
  wrapMethod(...members.requireMock, (require, from, ...rest) => {
    getRegistry().markTainted(from);
    return require(from, ...rest);
  });
  wrapMethod(runtime, "requireModule", (require, from, name, options, isRequireActual) => {
    const exports = require(from, name, options, isRequireActual);
    if (options?.isInternalModule) return exports;
    const file = name === undefined ? from : resolveFile(from, name);
    if (name !== undefined && isPackageFile(from)) getRegistry().addDependency(from, getModuleId(from, name), file);
    else if (file !== undefined && isPackageFile(file)) {
      services.reportDependency(file);
      getRegistry().markExposed(file);
    }
    return exports;
  });
}
