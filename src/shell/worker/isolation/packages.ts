import { createRequire } from "node:module";
import path from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { WorkerServices } from "../protocol/adapter.ts";

/** Returns true if `file` is inside `root` and not in a `node_modules` directory. */
export function isProjectFile(root: string, file: string): boolean {
  return isInside(root, file) && !file.includes(`${path.sep}node_modules${path.sep}`, root.length);
}

/** Returns true if `caller` is in React, which uses `Math.random` only to name its private properties. */
export function isReactCallSite(caller: NodeJS.CallSite | undefined): boolean {
  return /[\\/]node_modules[\\/]react(-dom)?[\\/]cjs[\\/]/.test(caller?.getFileName() ?? "");
}

/** Returns true if `file` belongs to Chai. Chai is stateless between assertions, so it counts as part of the runner. */
export function isChai(file: string): boolean {
  return /[\\/]node_modules[\\/]chai[\\/]/.test(file);
}

const requireCache = createRequire(process.execPath).cache;
const persistentFiles = new Set<string>();

/** Removes the project files under `root` from `require.cache`, except native addons. */
export function evictProjectRequireCache(root: string): void {
  for (const file of Object.keys(requireCache)) {
    if (persistentFiles.has(file)) continue;
    if (isProjectFile(root, file) && !file.endsWith(".node")) delete requireCache[file];
    else persistentFiles.add(file);
  }
}

const HOOK_NAMES = ["before", "beforeAll", "beforeEach", "afterEach", "afterAll", "after"];

/**
 * Tracks the packages that stay loaded between test runs. Call the returned function whenever a test run imports the
 * package `id`. On the first import it returns a callback to invoke once the package has loaded, which persists the
 * package's changes to the realm. Test hooks that the package registered while loading (as Testing Library does) are
 * registered again in each later test run that imports it.
 */
export function createPackageLoadTracker(
  { getRealm }: Pick<WorkerServices, "getRealm">,
  getTestRunId: () => unknown,
  scope: any = globalThis,
): (id: string) => (() => void) | undefined {
  const packages = new Map<string, { hooks: Array<[string, unknown[]]>; testRunId: unknown }>();
  let hooks: Array<[string, unknown[]]> = [];
  let loadDepth = 0;
  let originalHooks: Array<readonly [string, any]> = [];

  return (id) => {
    const entry = packages.get(id);
    if (entry !== undefined) {
      if (entry.testRunId !== getTestRunId()) for (const [name, args] of entry.hooks) scope[name](...args);
      entry.testRunId = getTestRunId();
      return undefined;
    }
    hooks = [];
    packages.set(id, { hooks, testRunId: getTestRunId() });
    if (loadDepth++ === 0) {
      originalHooks = HOOK_NAMES.filter((name) => typeof scope[name] === "function").map(
        (name) => [name, scope[name]] as const,
      );
      for (const [name, original] of originalHooks) {
        scope[name] = (...args: unknown[]): unknown => {
          if (loadDepth > 0) hooks.push([name, args]);
          return original(...args);
        };
      }
    }
    const endPersistentChanges = getRealm().beginPersistentChanges();
    return () => {
      endPersistentChanges();
      if (--loadDepth === 0) for (const [name, original] of originalHooks) scope[name] = original;
    };
  };
}
