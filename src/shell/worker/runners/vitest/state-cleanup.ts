import { setTimeout } from "node:timers";
import { spyOnMethod } from "../../isolation/side-effect-tracker.ts";
import type { Realm } from "../../protocol/adapter.ts";

// Releases the state that Vitest accumulates until its worker exits, which would make each test run slower than the
// last.

/** Vitest 3 and 4 add every mock to a private set. Finds that set, and removes each mock when its test run ends. */
export function scopeMocks(vi: any, getRealm: () => Realm): void {
  const { add } = Set.prototype; // oxlint-disable-line typescript/unbound-method
  const sets: Array<Set<unknown>> = [];
  spyOnMethod(Set.prototype, "add", (_, set) => sets.push(set));
  const sampleMock = vi.fn();
  Set.prototype.add = add; // oxlint-disable-line no-extend-native
  for (const set of sets.filter((candidate) => candidate.delete(sampleMock))) {
    spyOnMethod(set, "add", ([mock]) => getRealm().addCleanup(() => set.delete(mock)));
  }
}

const MAX_UNUSED_MODULES = 100;

/**
 * For Vitest 4 and later: invalidates the mocked modules in `graph`, and removes the modules that the test run did not
 * evaluate if there are more than `MAX_UNUSED_MODULES`.
 */
export function pruneModuleGraph(graph: any): void {
  const unusedModules = new Set<any>();
  for (const module of graph.idToModuleMap.values()) {
    if (module.meta?.mockedModule || module.id.startsWith("mock:")) graph.invalidateModule(module);
    else if (module.promise === undefined && !module.evaluated) unusedModules.add(module);
  }
  if (unusedModules.size <= MAX_UNUSED_MODULES) return;
  for (const module of unusedModules) {
    graph.idToModuleMap.delete(module.id);
    graph.fileToModulesMap.get(module.file)?.delete(module);
  }
  for (const [url, module] of graph.urlToIdModuleMap) if (unusedModules.has(module)) graph.urlToIdModuleMap.delete(url);
}

const TEARDOWN_TIMEOUT_MS = 1000;

/**
 * Returns a function that tears down worker-scoped fixtures, as Vitest does when a worker exits. The result of the test
 * run is final by then, so a teardown that fails or hangs is ignored.
 */
export function captureWorkerCleanups(runnerClass: any): () => Promise<unknown> {
  const cleanups: Array<() => unknown> = [];
  runnerClass.prototype.onCleanupWorkerContext = (cleanup: () => unknown): unknown => cleanups.push(cleanup);
  return () => {
    const allSettled = Promise.allSettled(cleanups.splice(0).map(async (cleanup) => cleanup()));
    return Promise.race([allSettled, new Promise((resolve) => setTimeout(resolve, TEARDOWN_TIMEOUT_MS).unref())]);
  };
}
