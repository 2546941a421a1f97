import { syncBuiltinESMExports } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { WorkerServices } from "../../protocol/adapter.ts";
import { requireInternal } from "./internals.ts";

/** Node's ES module loader, patched so that project modules can be re-evaluated. */
export interface ReloadableEsmLoader {
  /** Imports `specifier`. Without `parent`, it is loaded as the main module. */
  load(specifier: string, parent?: string): Promise<unknown>;
  evictProjectModules(): void;
}

const TRANSPILER_NAME = /\b(tsx|ts-node|swc|swc-node|esbuild|oxc-node|jiti|babel|amaro|sucrase)\b/;

/**
 * Patches Node's ES module loader. Loaded sources are cached, unless a hook other than a transpiler's could change
 * them. `getPreloadingPackage` returns the name of the package that is being preloaded, or an empty string.
 */
export function patchEsmLoader(services: WorkerServices, getPreloadingPackage: () => string): ReloadableEsmLoader {
  const loader = requireInternal("internal/modules/esm/loader").getOrInitializeCascadedLoader();
  const { loadCache } = loader;
  const rootUrl = `${pathToFileURL(services.root).href}/`;
  const isProjectUrl = (url: string): boolean =>
    url.startsWith(rootUrl) && !url.includes("/node_modules/", rootUrl.length - 1);
  const flags = [...process.execArgv, process.env.NODE_OPTIONS ?? ""].join(" ");
  let isCacheable =
    !flags.includes("module-mocks") && (!/--(import|\S*loader)/.test(flags) || TRANSPILER_NAME.test(flags));
  const onHookRegistered = (name: string): void =>
    void (isCacheable &&= TRANSPILER_NAME.test(`${getPreloadingPackage()} ${name}`));

  const loadSource = loader.load.bind(loader);
  const sources = new Map<string, unknown>();
  loader.load = (url: string, context: any, ...rest: unknown[]): unknown => {
    if (!isCacheable || services.mayHaveModifiedFiles()) return loadSource(url, context, ...rest);
    return sources.getOrInsertComputed(`${url} ${context?.importAttributes?.type}`, () => {
      const result = loadSource(url, context, ...rest);
      return result?.then ? result.then(stripTypes) : stripTypes(result);
    });
  };

  const registeredHooks = new Set<string>();
  const register = loader.register.bind(loader);
  loader.register = (specifier: unknown, ...rest: unknown[]): unknown => {
    onHookRegistered(String(specifier));
    // A registered hook cannot be removed, so a setup file that runs in every test run must register it only once.
    return registeredHooks.size < registeredHooks.add(String(specifier)).size
      ? register(specifier, ...rest)
      : undefined;
  };
  const Module = requireInternal("module");
  const { registerHooks } = Module;
  Module.registerHooks = (hooks: unknown): unknown => {
    onHookRegistered("");
    const handle = registerHooks(hooks);
    services.getRealm().addCleanup(() => handle.deregister());
    return handle;
  };
  syncBuiltinESMExports();

  const projectUrls = new Set<string>();
  const getCachedJob = loadCache.get.bind(loadCache);
  loadCache.get = (url: string, type: unknown): unknown => {
    if (isProjectUrl(url)) {
      if (!projectUrls.has(url)) services.reportFileUse(fileURLToPath(url));
      projectUrls.add(url);
    } else if (url.startsWith("file:")) services.reportDependency(fileURLToPath(url));
    return getCachedJob(url, type);
  };
  return {
    load: (specifier, parent) => loader.import(specifier, parent, { __proto__: null }),
    evictProjectModules() {
      for (const url of projectUrls) Map.prototype.delete.call(loadCache, url);
      projectUrls.clear();
    },
  };
}

/** Strips TypeScript types before caching. Node strips them after loading, which would repeat in every test run. */
function stripTypes(loaded: any): unknown {
  if (loaded.format !== "module-typescript") return loaded;
  const { stripTypeScriptModuleTypes } = requireInternal("internal/modules/typescript");
  return { ...loaded, format: "module", source: stripTypeScriptModuleTypes(String(loaded.source), loaded.responseURL) };
}
