import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener } from "../../protocol/adapter.ts";
import { type TestOutline, buildOutline, filterCollector } from "./outline.ts";

/** Patches Vitest's `runnerClass` to select and report tests through the listener that `getListener` returns. */
export function installTaskHooks(
  runnerClass: any,
  getCurrentSuite: () => any,
  getListener: () => TestRunListener,
  onRunner: (runner: any) => void,
): void {
  const testIndexes = new WeakMap<object, number>();
  const runningTests = new Set<object>();
  const prependHook = (method: string, hook: (this: any, subject: any) => void): void => {
    const original = runnerClass.prototype[method];
    runnerClass.prototype[method] = function (this: unknown, ...args: [unknown]): unknown {
      hook.apply(this, args);
      return original?.apply(this, args);
    };
  };
  const outlines = new Map<string, TestOutline>();
  let restoreCollector: (() => void) | undefined;

  prependHook("onCollectStart", function () {
    onRunner(this);
  });
  prependHook("importFile", (path) => {
    const [{ selectedTests }, outline] = [getListener(), outlines.get(path)];
    if (selectedTests && outline)
      restoreCollector = filterCollector(getCurrentSuite(), outline, [...selectedTests], (task, testIndex) =>
        testIndexes.set(task, testIndex),
      );
  });
  prependHook("onCollected", function ([file]) {
    if (!restoreCollector && !outlines.has(file.filepath) && getListener().isUnmutated())
      outlines.set(file.filepath, buildOutline(file));
    restoreCollector?.();
    restoreCollector = undefined;
    runningTests.clear();
    let nextIndex = 0;
    const visit = (suite: any, prefix: string): boolean => {
      let hasSelectedTest = false;
      for (const task of suite.tasks) {
        const name = prefix + task.name;
        if (task.type !== "suite") testIndexes.set(task, testIndexes.get(task) ?? nextIndex++);
        const timeoutMs = Math.max(task.timeout ?? 0, this.config.testTimeout);
        const isSelected =
          task.type === "suite"
            ? visit(task, `${name} > `)
            : getListener().declareTest(testIndexes.get(task)!, name, timeoutMs);
        if (isSelected) hasSelectedTest = true;
        else if (task.mode === "run") task.mode = "skip";
      }
      // An empty suite must still run, because it may have hooks and Vitest fails it for being empty.
      return hasSelectedTest || suite.tasks.length === 0;
    };
    visit(file, "");
  });
  prependHook("onBeforeRunSuite", (suite) => {
    if (getListener().isResultKnown()) suite.mode = "skip";
  });
  prependHook("onBeforeRunTask", (test) => {
    // Vitest does not call `onAfterRunTask` for a test that skips itself while running.
    for (const previousTest of runningTests as Set<any>) if (previousTest.mode === "skip") endTest(previousTest);
    if (getListener().isResultKnown()) test.mode = "skip";
    if (test.mode !== "run" && test.mode !== "queued") return;
    runningTests.add(test);
    getListener().onTestStart(testIndexes.get(test)!, !isConcurrent(test));
  });
  const endTest = (test: any): void => {
    if (runningTests.delete(test)) getListener().onTestEnd(testIndexes.get(test)!);
  };
  prependHook("onAfterRunTask", (test) => {
    endTest(test);
    if (test.result?.state === "fail") getListener().onFailure(testIndexes.get(test)!, getTaskErrorMessage(test));
    testIndexes.delete(test);
  });
  prependHook("onAfterRunFiles", ([file]) => {
    const visit = (task: any): void => {
      const isUnreported = task.type === "suite" ? task.result?.errors?.length > 0 : testIndexes.has(task);
      if (isUnreported && task.result?.state === "fail")
        getListener().onFailure(OUTSIDE_TESTS, getTaskErrorMessage(task));
      task.tasks?.forEach(visit);
    };
    visit(file);
    for (const test of runningTests) endTest(test);
  });
}

/** Replaces a test's error with its message. Vitest would source-map the stack and compute a diff, which is slow. */
export function simplifyTestErrors(runnerClass: any, getTestBody: (test: unknown) => () => unknown): void {
  runnerClass.prototype.runTask ??= async (test: any): Promise<void> => {
    try {
      await getTestBody(test)();
    } catch (error: any) {
      // Vitest skips or aborts a test by throwing its own errors, which have a `code` or a `reason`.
      const isOrdinaryError =
        error instanceof Error && !("reason" in error) && !String((error as any).code).startsWith("VITEST");
      throw isOrdinaryError && !test.retry && !test.fails ? { message: error.message || "Failed." } : error;
    }
  };
}

function isConcurrent(task: any): boolean {
  return task !== undefined && (task.concurrent === true || isConcurrent(task.suite));
}

function getTaskErrorMessage(task: any): string {
  return String(task.result.errors?.[0]?.message ?? "Failed.");
}
