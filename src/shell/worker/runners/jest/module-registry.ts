import path from "node:path";
import { snapshotProperties } from "../../isolation/realm.ts";

/** An entry of Jest's module registry. */
export interface JestModule {
  exports: any;
  readonly loaded: boolean;
}

/** Jest's module registry for one test run. It falls back to the package modules that earlier test runs evaluated. */
export interface JestModuleRegistry extends Map<string, JestModule> {
  /** Records that the package module `from` required `file` under the module ID `id`. A core module has no `file`. */
  addDependency(from: string, id: string, file: string | undefined): void;
  /** Marks `file` as holding state of this test run, which excludes it from the cache. */
  markTainted(file: string): void;
  /** Snapshots the exports of the package module `file`, because project code has required it and could modify them. */
  markExposed(file: string): void;
  /** Caches the package modules that are equivalent to a fresh evaluation, and evicts all others. */
  close(): void;
}

const NODE_MODULES_SEGMENT = `${path.sep}node_modules${path.sep}`;

export const isPackageFile = (file: string): boolean => file.includes(NODE_MODULES_SEGMENT);

/** The files that one module required, by the module ID under which Jest would mock them. */
type ModuleDependencies = Map<string, string | undefined>;

/**
 * Returns a function that creates the registry for a test run. `isMocked` tests a module ID against the current mocks.
 * A cached module is reused only with all its transitive dependencies, and only if none is mocked or re-evaluated.
 */
export function createRegistryFactory(isMocked: (id: string) => boolean): () => JestModuleRegistry {
  const cachedModules = new Map<string, JestModule>();
  const dependenciesByFile = new Map<string, ModuleDependencies>();
  const exportSnapshots = new WeakMap<JestModule, Array<() => boolean>>();

  /** Evicts each module that transitively requires an uncached module. */
  const evictDependents = (): void => {
    for (let size = -1; size !== cachedModules.size;) {
      size = cachedModules.size;
      for (const from of cachedModules.keys()) {
        for (const file of dependenciesByFile.get(from)?.values() ?? [])
          if (file !== undefined && !cachedModules.has(file)) cachedModules.delete(from);
      }
    }
  };

  return () => {
    const modules = new Map<string, JestModule>();
    const getRegistered = modules.get.bind(modules);
    const sharedFiles = new Set<string>();
    const taintedFiles = new Set<string>();
    let wasReset = false;
    let isGraphChanged = false;

    const loadFromCache = (file: string): JestModule | undefined => {
      if (!cachedModules.has(file)) return undefined;
      const requiredFiles = new Set([file]);
      for (const requiredFile of requiredFiles) {
        const registered = getRegistered(requiredFile);
        if (
          registered === undefined
            ? sharedFiles.has(requiredFile) || !cachedModules.has(requiredFile)
            : registered !== cachedModules.get(requiredFile)
        )
          return undefined;
        if (registered !== undefined) continue;
        for (const [id, dependency] of dependenciesByFile.get(requiredFile) ?? []) {
          if (isMocked(id)) return undefined;
          if (dependency !== undefined) requiredFiles.add(dependency);
        }
      }
      for (const requiredFile of requiredFiles) {
        modules.set(requiredFile, cachedModules.get(requiredFile)!);
        sharedFiles.add(requiredFile);
      }
      return getRegistered(file);
    };

    /** Caches the package modules that were evaluated before the first `jest.resetModules`. */
    const cacheNewModules = (): void => {
      if (wasReset) return;
      const duplicateFiles = new Set<string | undefined>();
      for (const [file, module] of modules) {
        if (sharedFiles.has(file) || !isPackageFile(file)) continue;
        if (cachedModules.has(file) || !module.loaded) duplicateFiles.add(file);
        else {
          cachedModules.set(file, module);
          sharedFiles.add(file);
          isGraphChanged = true;
        }
      }
      // A module that references a second instance of a dependency must not be cached with the first instance.
      for (const from of duplicateFiles.size > 0 ? sharedFiles : []) {
        for (const file of dependenciesByFile.get(from)?.values() ?? [])
          if (duplicateFiles.has(file)) taintedFiles.add(from);
      }
    };

    return Object.assign(modules, {
      get: (file: string) => getRegistered(file) ?? loadFromCache(file),
      clear() {
        cacheNewModules();
        wasReset ||= modules.size > 0;
        Map.prototype.clear.call(modules);
      },
      addDependency(from: string, id: string, file: string | undefined) {
        const dependencies = dependenciesByFile.getOrInsert(from, new Map());
        isGraphChanged ||= !dependencies.has(id);
        dependencies.set(id, file);
      },
      markTainted: (file: string) => void taintedFiles.add(file),
      markExposed(file: string) {
        const module = getRegistered(file);
        if (module === undefined || exportSnapshots.has(module)) return;
        const defaultExport = Object.getOwnPropertyDescriptor(module.exports ?? {}, "default")?.value;
        exportSnapshots.set(
          module,
          [module.exports, defaultExport].filter((value) => Object(value) === value).map(snapshotProperties),
        );
      },
      close() {
        cacheNewModules();
        const { size } = cachedModules;
        for (const file of sharedFiles) {
          const isIntact = exportSnapshots.get(cachedModules.get(file)!)?.every((isUnchanged) => isUnchanged()) ?? true;
          if (taintedFiles.has(file) || !isIntact) cachedModules.delete(file);
        }
        if (isGraphChanged || cachedModules.size !== size) evictDependents();
      },
    });
  };
}
