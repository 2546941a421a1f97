import { createRequire } from "node:module";
import path from "node:path";
import { setImmediate } from "node:timers";
import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener, RunnerAdapterLoader } from "../../protocol/adapter.ts";
import { createSyncRpcClient } from "../../protocol/rpc.ts";
import { type JestTestFileSpec, locateJest, type JestSetup } from "./package.ts";
import { createSourceCache } from "./source-cache.ts";
import { createTestEnvironment, type JestEnvironmentOptions } from "./test-environment.ts";
import { getFailureMessage } from "./test-events.ts";

/**
 * Matches the environments that have no per-file state: Jest's own, and `jest-fixed-jsdom`, which only adds Node's
 * globals to jsdom. Any other environment is recreated for each test run.
 */
const REUSABLE_ENVIRONMENT_PATH =
  /[\\/]node_modules[\\/](jest-environment-(node|jsdom)[\\/]build|jest-fixed-jsdom)[\\/]index\.js$/;
const UNHANDLED_ERROR_EVENTS = ["uncaughtException", "unhandledRejection"];

const require = createRequire(process.execPath);

/** Runs test files through Jest's runtime and jest-circus, reusing the test environment where possible. */
export const loadJestAdapter: RunnerAdapterLoader = async (packageDir, services) => {
  const jest = locateJest(packageDir);
  const callHost = createSyncRpcClient(path.join(path.dirname(process.argv[1]!), "jest-link.cjs"));
  const Runtime = jest.load("jest-runtime").default;
  const HasteMap = jest.load("jest-haste-map").default;
  for (const name of ["jest-resolve", "jest-circus/runner", "@jest/console"]) jest.load(name);
  jest.load("jest-util").initializeGarbageCollectionUtils?.(globalThis, "off");

  return async (groupSetup, slotNumber) => {
    const setup = groupSetup as JestSetup;
    const { config, environment } = setup;
    process.env.JEST_WORKER_ID = String(slotNumber);
    const isReusable = REUSABLE_ENVIRONMENT_PATH.test(environment);
    const options: JestEnvironmentOptions = {
      jest,
      setup,
      services,
      sources: createSourceCache(setup, callHost, services),
      resolver: Runtime.createResolver(config, HasteMap.getStatic(config).getModuleMapFromJSON(setup.moduleMap)),
      Environment: isReusable
        ? (require(environment).default ?? require(environment))
        : await (
            await jest.load("@jest/transform").createScriptTransformer(config)
          ).requireAndTranspileModule(environment),
    };
    const reusedEnvironment = isReusable ? createTestEnvironment(options, { path: "", pragmas: {} }) : undefined;

    // An unhandled error outside jest-circus's own handlers would terminate Jest's process, so it counts as a failure.
    let currentListener: TestRunListener | undefined;
    const onError = (error: unknown): void => currentListener?.onFailure(OUTSIDE_TESTS, getFailureMessage(error));
    const installErrorHandlers = (): void =>
      UNHANDLED_ERROR_EVENTS.forEach((event) => process.off(event, onError).on(event, onError));
    installErrorHandlers();

    return {
      async runTestFile(spec, listener) {
        const file = spec as JestTestFileSpec;
        const testEnvironment = reusedEnvironment ?? createTestEnvironment(options, file);
        currentListener = listener;
        await testEnvironment.runTestFile(file.path, listener);
        installErrorHandlers();
        if (reusedEnvironment === undefined) await testEnvironment.tearDown().catch(onError);
        await new Promise((resolve) => setImmediate(resolve));
        currentListener = undefined;
      },
      reset: () => reusedEnvironment?.reset(),
      isPersistentModule: (module) => module.startsWith("file:") || module in require.cache,
    };
  };
};
