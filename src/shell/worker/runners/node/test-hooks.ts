import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import { requireInternal } from "../native/internals.ts";
import { getErrorMessage, type TestProgram } from "../native/program.ts";

/** The timeout reported for a test that has none. */
const DEFAULT_TEST_TIMEOUT_MS = 5000;

const noop = (): void => {};

/**
 * Patches Node's `Test` and `Suite` classes to select and report tests through a `TestProgram`. Returns a function that
 * begins a test run. Tests at the top level and in suites get an index; a subtest counts as part of its parent.
 */
export function installTestHooks(): (program: TestProgram) => void {
  const { Test, Suite } = requireInternal("internal/test_runner/test");
  const { createSubtest, run, postRun } = Test.prototype;
  const runSuite = Suite.prototype.run;
  if (!createSubtest || !run || !postRun)
    throw new Error(`the test runner internals of Node ${process.version} are not supported`);
  const testIndexes = new WeakMap<object, number>();
  const programsByRoot = new WeakMap<object, TestProgram>();
  const runningTests = new WeakSet<object>();
  let currentProgram: TestProgram;
  let testCount = 0;
  let hasFailed = false;

  const getRoot = (test: any): any => (test.parent === null ? test : getRoot(test.parent));
  const getTestIndex = (test: any): number =>
    test === null ? OUTSIDE_TESTS : (testIndexes.get(test) ?? getTestIndex(test.parent));
  const reportFailure = (program: TestProgram | undefined, testIndex: number, error: any): void => {
    hasFailed ||= program === currentProgram;
    program?.onFailure(testIndex, getErrorMessage(error?.cause ?? error));
  };

  Test.prototype.createSubtest = function (Factory: unknown, ...rest: unknown[]): unknown {
    const root = getRoot(this);
    if (!programsByRoot.has(root)) {
      const program = currentProgram;
      programsByRoot.set(root, program);
      // A failed top-level hook is reported only to the reporter.
      root.reporter.on("test:fail", ({ todo, skip, details }: any) => {
        if (!todo && !skip && !hasFailed) reportFailure(program, OUTSIDE_TESTS, details?.error);
      });
    }
    const isIndexed =
      Factory === Test && (this === root || this instanceof Suite) && getTestIndex(this) === OUTSIDE_TESTS;
    if (!isIndexed || programsByRoot.get(root) !== currentProgram) return createSubtest.call(this, Factory, ...rest);
    const testIndex = testCount++;
    if (currentProgram.selectedTests?.has(testIndex) === false) return { root, start: noop };
    const test = createSubtest.call(this, Factory, ...rest);
    testIndexes.set(test, testIndex);
    currentProgram.declareTest(
      testIndex,
      getFullName(test),
      Number.isFinite(test.timeout) ? test.timeout : DEFAULT_TEST_TIMEOUT_MS,
    );
    return test;
  };

  Test.prototype.run = function (...args: unknown[]): unknown {
    const program = programsByRoot.get(getRoot(this));
    if (program === undefined) return run.apply(this, args);
    if (this.parent === null) return run.apply(this, args).then(() => program.onAllTestsEnd());
    if (program.isResultKnown()) Object.assign(this, { fn: noop, skipped: true, expectedAssertions: undefined });
    else if (testIndexes.has(this) && !this.skipped) {
      runningTests.add(this);
      program.onTestStart(testIndexes.get(this)!, !isConcurrent(this.parent));
    }
    return run.apply(this, args);
  };

  Suite.prototype.run = function (...args: unknown[]): unknown {
    if (programsByRoot.get(getRoot(this))?.isResultKnown()) this.hooks.before.length = this.hooks.after.length = 0;
    return runSuite.apply(this, args);
  };

  // The original `postRun` starts the next test, so report this one before calling it.
  Test.prototype.postRun = function (...args: unknown[]): unknown {
    const program = programsByRoot.get(getRoot(this));
    if (runningTests.delete(this)) program!.onTestEnd(testIndexes.get(this)!);
    if (this.parent !== null && !this.passed && !this.isTodo && !this.skipped)
      reportFailure(program, getTestIndex(this), this.error);
    return postRun.apply(this, args);
  };

  return (program) => {
    currentProgram = program;
    testCount = 0;
    hasFailed = false;
    // A file that declares no tests counts as one test.
    process.once("exit", () => {
      if (testCount > 0 || !program.declareTest(0, "", DEFAULT_TEST_TIMEOUT_MS)) return;
      program.onTestStart(0, false);
      program.onTestEnd(0);
    });
  };
}

function getFullName(test: any): string {
  return test.parent.parent === null ? test.name : `${getFullName(test.parent)} > ${test.name}`;
}

function isConcurrent(test: any): boolean {
  return test !== null && (test.concurrency > 1 || isConcurrent(test.parent));
}
