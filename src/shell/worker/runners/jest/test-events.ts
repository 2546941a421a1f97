import { inspect } from "node:util";
import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener } from "../../protocol/adapter.ts";

const RETRY_TIMES = Symbol.for("RETRY_TIMES");

/** Returns a jest-circus event handler that selects and reports the tests of one file through `listener`. */
export function createTestEventHandler(listener: TestRunListener, scope: any): (event: any, state: any) => void {
  const testIndexes = new Map<any, number>();
  const blocks: any[] = [];
  const runningTests = new Set<unknown>();
  const reportedTests = new Set<unknown>();
  let isSerial = true;

  /** Indexes the tests in `block` and removes the unselected ones. Returns true if any child remains. */
  const selectTests = (block: any, prefix: string, timeoutMs: number): boolean => {
    blocks.push(block);
    block.children = block.children.filter((child: any) => {
      const name = prefix + child.name;
      if (child.type !== "test")
        return selectTests(child, `${name} > `, timeoutMs) || listener.selectedTests === undefined;
      // Jest 29 starts all concurrent tests before the first test, so any test in the file may overlap with them.
      if (child.concurrent) isSerial = false;
      testIndexes.set(child, testIndexes.size);
      return listener.declareTest(testIndexes.size - 1, name, child.timeout || timeoutMs);
    });
    return block.children.length > 0;
  };
  const reportFailure = (test: any): void => {
    if (test.status !== "done" || test.errors.length === 0 || reportedTests.has(test)) return;
    reportedTests.add(test);
    listener.onFailure(testIndexes.get(test)!, getFailureMessage(test.errors[0]));
  };
  const removeRemainingTests = (): void => blocks.forEach((block) => (block.children.length = 0));

  return ({ name, test }, state) => {
    if (name === "run_start") {
      selectTests(state.rootDescribeBlock, "", state.testTimeout);
      if (testIndexes.size === 0) listener.onFailure(OUTSIDE_TESTS, "Your test suite must contain at least one test.");
    } else if ((name === "test_started" || name === "test_fn_start") && !runningTests.has(test)) {
      runningTests.add(test);
      listener.onTestStart(testIndexes.get(test)!, isSerial);
    } else if (name === "test_fn_failure") {
      // Replace the errors, because Jest would source-map each stack trace, which is slow.
      test.errors = test.errors.map((error: unknown) => ({ message: getFailureMessage(error) }));
    } else if (name === "test_done") {
      if (runningTests.delete(test)) listener.onTestEnd(testIndexes.get(test)!);
      if (test.errors.length === 0) return;
      const mayRetry = Number(scope[RETRY_TIMES]) > 0 || blocks.some((block) => state.describeRetryOptions?.has(block));
      if (!mayRetry) reportFailure(test);
      if (listener.isResultKnown()) removeRemainingTests();
    } else if (name === "run_finish") {
      for (const declaredTest of testIndexes.keys()) reportFailure(declaredTest);
      for (const error of state.unhandledErrors.splice(0)) listener.onFailure(OUTSIDE_TESTS, getFailureMessage(error));
      // Remove the tests, because Jest would format every result.
      removeRemainingTests();
    }
  };
}

/**
 * Returns the message of `failure`, which may be a pair of the thrown value and an error from the test's declaration.
 */
export function getFailureMessage(failure: any): string {
  const error = Array.isArray(failure) ? (failure[0] ?? failure[1]) : failure;
  return typeof error === "string"
    ? error
    : typeof error?.message === "string"
      ? error.message || "Failed."
      : inspect(error);
}
