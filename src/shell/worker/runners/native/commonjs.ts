import { isBuiltin } from "node:module";
import path from "node:path";
import type { WorkerServices } from "../../protocol/adapter.ts";
import { isProjectFile } from "../../isolation/packages.ts";
import { getInternalBinding, requireInternal } from "./internals.ts";

interface CompiledModule {
  readonly content: string;
  readonly format: string | undefined;
  readonly wrapper: (...args: unknown[]) => unknown;
  /** The source code of the `require.extensions` hook that produced `content`. */
  hookSource?: string;
}

/**
 * Patches the CommonJS loader to transpile and compile each project module once, however often it is evaluated. Calls
 * `onPackageImport` for each package that project code requires. The returned function marks the current
 * `require.extensions` hooks as transpilers, whose output is cached. Hooks added later run on every load.
 */
export function installCommonJsCache(
  services: WorkerServices,
  onPackageImport: (id: string) => (() => void) | undefined,
): () => void {
  const Module = requireInternal("module");
  const { makeRequireFunction } = requireInternal("internal/modules/helpers");
  const { compileFunctionForCJSLoader } = getInternalBinding("contextify");
  if (!makeRequireFunction || !compileFunctionForCJSLoader)
    throw new Error(`the module loader internals of Node ${process.version} are not supported`);
  const { load, require, _compile } = Module.prototype;
  const [wrap, wrapperPrefix] = [Module.wrap, Module.wrapper[0]];
  const isProjectModule = (file: string | null): boolean => file !== null && isProjectFile(services.root, file);
  const compiledModules = new Map<string, CompiledModule>();
  const packageFiles = new Map<string, string | undefined>();
  let transpilerHooks = new Set<unknown>();
  let isTracking = true;

  const compile = (content: string, file: string, format: string | undefined): CompiledModule | undefined => {
    if (Module.wrap !== wrap || Module.wrapper[0] !== wrapperPrefix || format?.startsWith("module")) return undefined;
    if (compiledModules.get(file)?.content === content) return compiledModules.get(file);
    const isTypeScript = format?.endsWith("typescript") === true;
    const code = isTypeScript
      ? requireInternal("internal/modules/typescript").stripTypeScriptModuleTypes(content, file)
      : content;
    const result = compileFunctionForCJSLoader(code, file, false, !format?.startsWith("commonjs"));
    if (result.canParseAsESM) return undefined;
    return compiledModules.set(file, { content, format, wrapper: result.function }).get(file);
  };

  Module.prototype._compile = function (content: string, file: string, format?: string): unknown {
    if (!isProjectModule(file)) return _compile.call(this, content, file, format);
    const wrapper = compile(content, file, format)?.wrapper;
    const wasTracking = services.setSideEffectTracking(isTracking);
    try {
      if (wrapper === undefined) return _compile.call(this, content, file, format);
      return wrapper.call(this.exports, this.exports, makeRequireFunction(this), this, file, path.dirname(file));
    } finally {
      services.setSideEffectTracking(wasTracking);
    }
  };

  Module.prototype.load = function (file: string): void {
    if (!isProjectModule(file)) return load.call(this, file);
    services.reportFileUse(file);
    const hook = Module._extensions[path.extname(file)] ?? Module._extensions[".js"];
    const hookSource = transpilerHooks.has(hook) && !services.mayHaveModifiedFiles() ? String(hook) : undefined;
    const cached = compiledModules.get(file);
    const outerTracking = isTracking;
    isTracking = services.setSideEffectTracking(false);
    try {
      if (hookSource !== undefined && cached?.hookSource === hookSource) {
        Object.assign(this, { filename: file, paths: Module._nodeModulePaths(path.dirname(file)) });
        this._compile(cached.content, file, cached.format);
        this.loaded = true;
      } else {
        load.call(this, file);
        if (hookSource !== undefined && compiledModules.has(file)) compiledModules.get(file)!.hookSource = hookSource;
      }
    } finally {
      services.setSideEffectTracking(isTracking);
      isTracking = outerTracking;
    }
  };

  const resolvePackageFile = (module: any, id: string): string | undefined => {
    if (typeof id !== "string" || id.startsWith(".") || isBuiltin(id) || !isProjectModule(module.filename))
      return undefined;
    const key = `${module.path}\0${id}`;
    try {
      if (!packageFiles.has(key)) packageFiles.set(key, Module._resolveFilename(id, module));
    } catch {
      packageFiles.set(key, undefined);
    }
    const file = packageFiles.get(key);
    return file === undefined || isProjectModule(file) ? undefined : file;
  };

  Module.prototype.require = function (id: string, ...rest: unknown[]): unknown {
    const file = resolvePackageFile(this, id);
    if (file !== undefined) services.reportDependency(file);
    const onLoaded = file === undefined ? undefined : onPackageImport(file);
    try {
      return require.call(this, id, ...rest);
    } finally {
      onLoaded?.();
    }
  };

  return () => void (transpilerHooks = new Set(Object.values(Module._extensions)));
}
