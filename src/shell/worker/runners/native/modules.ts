import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { WorkerServices } from "../../protocol/adapter.ts";
import { evictProjectRequireCache, isProjectFile, createPackageLoadTracker } from "../../isolation/packages.ts";
import { installCommonJsCache } from "./commonjs.ts";
import { patchEsmLoader } from "./esm.ts";
import { requireInternal } from "./internals.ts";
import type { NodePreloads } from "./setup.ts";

/** Node's CommonJS and ES module loaders, for runners that have no module system of their own. */
export interface NativeModuleSystem {
  /** Begins a test run: loads the `--require` and `--import` modules, then `runnerPreloads` through `load`. */
  preload(runnerPreloads?: ReadonlyArray<string>, load?: (name: string) => Promise<unknown>): Promise<void>;
  /** Runs `file` as the main module. `isEsm` is true if its extension or its package's `type` makes it an ES module. */
  runMain(file: string, isEsm: boolean): Promise<unknown>;
  /** Evicts the project's modules from both caches, so that the next import re-evaluates them. */
  evictProjectModules(): void;
}

export function createNativeModuleSystem(
  services: WorkerServices,
  { requires, imports }: NodePreloads,
): NativeModuleSystem {
  const Module = requireInternal("module");
  const parentPath = path.join(process.cwd(), "[preload]");
  const require = createRequire(parentPath);
  let testRunCount = 0;
  let preloadingPackage = "";
  const onPackageImport = createPackageLoadTracker(services, () => testRunCount);
  const markTranspilerHooks = installCommonJsCache(services, onPackageImport);
  const esmLoader = patchEsmLoader(services, () => preloadingPackage);

  // Processes that tests fork inherit `execArgv`, and need the same preloads.
  process.execArgv.push(...requires.map((name) => `--require=${name}`), ...imports.map((name) => `--import=${name}`));
  const hasLoaderHooks = /--(import|\S*loader)/.test(`${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`);

  const isProjectSpecifier = (name: string): boolean =>
    (name.startsWith(".") || existsSync(name) || existsSync(`${name}.js`)) &&
    isProjectFile(services.root, path.resolve(name));

  const preloadModule = async (name: string, load: (name: string) => unknown): Promise<unknown> => {
    if (isProjectSpecifier(name)) return load(name);
    const onLoaded = onPackageImport(name);
    if (onLoaded === undefined) return;
    const wasTracking = services.setSideEffectTracking(false);
    preloadingPackage = name;
    try {
      await load(name);
    } finally {
      preloadingPackage = "";
      services.setSideEffectTracking(wasTracking);
      onLoaded();
    }
  };

  return {
    async preload(runnerPreloads = [], load) {
      if (testRunCount++ === 0)
        for (const object of [Module, Module.prototype, Module._extensions])
          services.getRealm().trackProperties(object);
      for (const name of requires) await preloadModule(name, require);
      for (const name of imports) await preloadModule(name, () => esmLoader.load(name, pathToFileURL(parentPath).href));
      for (const name of runnerPreloads) await preloadModule(name, load!);
      markTranspilerHooks();
    },
    runMain: async (file, isEsm) =>
      isEsm || hasLoaderHooks ? esmLoader.load(pathToFileURL(file).href) : void Module._load(file, null, true),
    evictProjectModules() {
      evictProjectRequireCache(services.root);
      esmLoader.evictProjectModules();
    },
  };
}
