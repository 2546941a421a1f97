import path from "node:path";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import type { WorkerServices } from "../../protocol/adapter.ts";
import { isProjectFile, createPackageLoadTracker } from "../../isolation/packages.ts";

/** Caches the function that Vitest compiles for each module, so that re-evaluating a module is only a call. */
export function installCompileCache({ reportFileUse }: WorkerServices): void {
  const compile = vm.runInThisContext;
  const compiledModules = new Map<string, { file: string; wrapper: unknown }>();
  vm.runInThisContext = (code, options) => {
    if (typeof options !== "object") return compile(code, options);
    // Each module is fetched from the host once, and hashing its whole source would cost more than evaluating it.
    const key = `${code.length} ${options.filename}`;
    if (!compiledModules.has(key)) {
      if (!code.startsWith("'use strict';async (")) return compile(code, options);
      const file = path.normalize((options.filename ?? "").replace(/\?.*/, ""));
      reportFileUse(file);
      compiledModules.set(key, { file, wrapper: compile(code, options) });
    }
    const { file, wrapper } = compiledModules.get(key)!;
    reportFileUse(file);
    return wrapper;
  };
}

/** Wraps `load`, through which Vitest imports an externalized module. Node evaluates such a module only once. */
export function wrapExternalLoader(
  load: (id: string) => Promise<unknown>,
  services: WorkerServices,
  getTestRunId: () => unknown,
): (id: string) => Promise<unknown> {
  const modules = new Map<string, Promise<unknown>>();
  const onPackageImport = createPackageLoadTracker(services, getTestRunId);
  return (id) => {
    const file = id.startsWith("file:") ? fileURLToPath(id) : id;
    const isRunnerModule = !path.isAbsolute(file) || /[\\/]node_modules[\\/](@vitest|vitest|@vite)[\\/]/.test(file);
    if (isProjectFile(services.root, file)) services.reportSideEffect("kept-module");
    else if (!isRunnerModule) services.reportDependency(file);
    const onLoaded = isRunnerModule ? undefined : onPackageImport(id);
    if (!modules.has(id)) modules.set(id, load(id).finally(onLoaded));
    return modules.get(id)!;
  };
}
