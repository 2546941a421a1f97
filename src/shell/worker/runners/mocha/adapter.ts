import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { RunnerAdapterLoader } from "../../protocol/adapter.ts";
import { createNativeModuleSystem } from "../native/modules.ts";
import { getErrorMessage, type TestProgram, createProgramRunner } from "../native/program.ts";
import { createMochaLoader, type MochaSetup } from "./host.ts";
import { createSpecLoader } from "./specs.ts";

/** Runs the whole suite in one process, as Mocha does, with a new `Mocha` instance for each test run. */
export const loadMochaAdapter: RunnerAdapterLoader = async (packageDir, services) => {
  const load = createMochaLoader(packageDir);
  const Mocha = withUntrackedDate(() => load("mocha"));
  // Mocha generates random test IDs, which must not count as a side effect of the tests.
  let nextId = 0;
  load("utils").uniqueID = (): string => String(nextId++);
  const { handleRequires, validateLegacyPlugin } = load("cli/run-helpers");

  return async (groupSetup) => {
    const setup = groupSetup as MochaSetup;
    // Tests that are declared asynchronously cannot be indexed.
    if (setup.options.delay) throw new Error("warm workers do not support Mocha's --delay option");
    const modules = createNativeModuleSystem(services, setup);
    const runProgram = createProgramRunner(services);
    const loadSpecs = createSpecLoader(setup.files);

    const runSuite = async (program: TestProgram): Promise<void> => {
      await modules.preload(setup.options.require, (name) => handleRequires([name]));
      const plugins = await handleRequires(setup.options.require);
      const options = { ...setup.options, ...plugins, reporter: Object, parallel: false, bail: false };
      validateLegacyPlugin(options, "ui", Mocha.interfaces);
      const mocha = new Mocha(options);
      const testIndexes = await loadSpecs(mocha, program);
      const runner = mocha.run((failureCount: number) => {
        process.off("uncaughtException", runner.uncaught);
        process.on("exit", () => (process.exitCode = Math.min(failureCount, 1)));
        if (options.exit) program.exit(failureCount);
        else program.onAllTestsEnd();
      });
      reportRunnerEvents(runner, testIndexes, program);
    };
    return {
      runTestFile: (_, listener) => runProgram(listener, runSuite),
      reset: () => modules.evictProjectModules(),
      isPersistentModule: () => false,
    };
  };
};

/** Forwards the events of `runner` to `program`. A test's span includes its `beforeEach` and `afterEach` hooks. */
function reportRunnerEvents(runner: any, testIndexes: ReadonlyMap<object, number>, program: TestProgram): void {
  const getTestIndex = (test: any): number => testIndexes.get(test.retriedTest() ?? test) ?? OUTSIDE_TESTS;
  let currentTest = OUTSIDE_TESTS;
  const endCurrentTest = (): void => {
    if (currentTest !== OUTSIDE_TESTS) program.onTestEnd(currentTest);
    currentTest = OUTSIDE_TESTS;
  };
  runner.on("test", (test: any) => {
    if (getTestIndex(test) === currentTest) return;
    endCurrentTest();
    currentTest = getTestIndex(test);
    if (currentTest !== OUTSIDE_TESTS) program.onTestStart(currentTest, true);
    if (program.isResultKnown()) runner.abort();
  });
  runner.on("hook", ({ title }: any) => /^"(before|after) all"/.test(title) && endCurrentTest());
  runner.on("suite", endCurrentTest).on("suite end", endCurrentTest);
  runner.on("fail", (runnable: any, error: unknown) => {
    program.onFailure(runnable.type === "test" ? getTestIndex(runnable) : currentTest, getErrorMessage(error));
    if (program.isResultKnown()) runner.abort();
  });
}

/**
 * Runs `load` with an untracked `Date`. Mocha captures `Date` on load, and its clock reads must not be attributed to
 * tests.
 */
function withUntrackedDate<A>(load: () => A): A {
  const TrackedDate = Date;
  const now = Date.now;
  globalThis.Date = new Proxy(TrackedDate, {
    construct: (_, args) => new TrackedDate(args[0] ?? now()),
    get: (_, key) => (key === "now" ? now : Reflect.get(TrackedDate, key)),
  });
  try {
    return load();
  } finally {
    globalThis.Date = TrackedDate;
  }
}
