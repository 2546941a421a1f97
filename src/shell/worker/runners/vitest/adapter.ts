import { syncBuiltinESMExports } from "node:module";
import { setImmediate, setTimeout } from "node:timers";
import threads from "node:worker_threads";
import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener, RunnerAdapterLoader } from "../../protocol/adapter.ts";
import { evictProjectRequireCache } from "../../isolation/packages.ts";
import { loadWorkerStarter } from "./boot.ts";
import { scopeExpectExtensions } from "./expect.ts";
import { captureWorkerCleanups, scopeMocks, pruneModuleGraph } from "./state-cleanup.ts";
import { wrapExternalLoader, installCompileCache } from "./modules.ts";
import { locateVitest, type VitestSetup } from "./package.ts";
import { createVitestRpc } from "./rpc.ts";
import { installTaskHooks, simplifyTestErrors } from "./tasks.ts";

/** Runs test files through Vitest's own worker code, reusing its environment and resetting its modules. */
export const loadVitestAdapter: RunnerAdapterLoader = async (packageDir, services) => {
  const vitest = locateVitest(packageDir);
  installCompileCache(services);
  const startWorker = await loadWorkerStarter(vitest);
  // The API of Vitest 3 cannot be loaded before its worker has started.
  if (vitest.major > 3) await vitest.load("index");

  return async (groupSetup, workerId) => {
    const setup = groupSetup as VitestSetup;
    let currentListener: TestRunListener;
    let moduleRunner: any;
    let wasCollected = false;

    const rpc = createVitestRpc(setup, {
      async onUnhandledError(error) {
        const [listener, message] = [currentListener, String(error?.message ?? error)];
        const serializedError = { name: String(error?.name), message, stack: String(error?.stack) };
        if (!filtersErrors || !(await rpc.callHost("isErrorIgnored", serializedError)))
          listener.onFailure(OUTSIDE_TESTS, message);
      },
    });
    const { config, providedContext, name, filtersErrors } = await rpc.callHost("getContext");
    const context = { config: createWorkerConfig(config), providedContext, projectName: name, pool: "forks", workerId };
    const runFiles = await startWorker({ ...context, environment: setup.environment }, rpc.methods);

    const onRunner = (runner: any): void => {
      wasCollected = true;
      if (moduleRunner !== undefined) return;
      moduleRunner = runner.moduleRunner ?? runner.__vitest_executor;
      const [loader, method] =
        vitest.major === 3 ? [moduleRunner, "interopedImport"] : [moduleRunner.evaluator, "runExternalModule"];
      loader[method] = wrapExternalLoader(loader[method].bind(loader), services, () => currentListener);
    };
    await runFiles([]);
    const api = await vitest.load("index");
    const runnerClass = api.TestRunner ?? (await vitest.load("runners")).VitestTestRunner;
    const suiteApi = runnerClass.getTestFn ? runnerClass : await vitest.load("suite");
    installTaskHooks(runnerClass, suiteApi.getCurrentSuite, () => currentListener, onRunner);
    simplifyTestErrors(runnerClass, suiteApi.getTestFn ?? suiteApi.getFn);
    Object.assign(threads, { isMainThread: !setup.usesThreads });
    syncBuiltinESMExports();
    scopeExpectExtensions(api, services.getRealm);
    scopeMocks(api.vi, services.getRealm);
    const runWorkerCleanups = captureWorkerCleanups(runnerClass);

    return {
      async runTestFile(file, listener) {
        currentListener = listener;
        wasCollected = false;
        await runFiles([file]);
        if (!wasCollected) throw new Error("Vitest's runner did not collect the test file");
        await runWorkerCleanups();
        // Vitest's worker outlives its last test by a timer tick, and reports errors thrown during it.
        await new Promise((resolve) => setTimeout(() => setImmediate(resolve), 1));
      },
      reset() {
        api.vi.useRealTimers();
        api.vi.unstubAllGlobals();
        api.vi.unstubAllEnvs();
        evictProjectRequireCache(services.root);
        if (moduleRunner?.evaluatedModules) pruneModuleGraph(moduleRunner.evaluatedModules);
      },
      isPersistentModule: (module) => module.startsWith("file:"),
    };
  };
};

/** Returns `config` with module isolation on, and with bail, coverage, leak detection and snapshot updates off. */
function createWorkerConfig(config: any): unknown {
  return {
    ...config,
    pool: "forks",
    isolate: true,
    poolOptions: { forks: { isolate: true } },
    bail: 0,
    detectAsyncLeaks: false,
    coverage: { ...config.coverage, enabled: false },
    snapshotOptions: { ...config.snapshotOptions, updateSnapshot: "none" },
  };
}
