/** The range of test indexes of one declaration: a single test, or all tests in a `describe` block. */
export interface TestOutlineEntry {
  readonly firstTestIndex: number;
  readonly testCount: number;
  readonly children: TestOutline;
}

/** The declarations of a test file or a `describe` block, in order. */
export type TestOutline = ReadonlyArray<TestOutlineEntry>;

/** Returns the outline of `suite`, a collected file or `describe` block. */
export function buildOutline(suite: any, firstTestIndex = 0): TestOutline {
  let nextIndex = firstTestIndex;
  return suite.tasks.map((task: any): TestOutlineEntry => {
    const children = task.type === "suite" ? buildOutline(task, nextIndex) : [];
    const testCount = task.type === "suite" ? children.reduce((sum, child) => sum + child.testCount, 0) : 1;
    nextIndex += testCount;
    return { firstTestIndex: nextIndex - testCount, testCount, children };
  });
}

/**
 * Makes `collector` skip the declarations of tests outside `selectedTests`, because declaring a large file takes far
 * longer than running one test. Every `describe` body still runs, since other tests may depend on it. Calls `onTest`
 * with the index of each declared test. Returns a function that restores `collector`.
 */
export function filterCollector(
  collector: any,
  outline: TestOutline,
  selectedTests: ReadonlyArray<number>,
  onTest: (task: object, testIndex: number) => void,
): () => void {
  const { tasks, test } = collector;
  const { fn } = test;
  let entryIndex: number = tasks.length;
  const isNeeded = ({ firstTestIndex, testCount }: TestOutlineEntry): boolean =>
    testCount === 0 ||
    selectedTests.some((testIndex) => testIndex >= firstTestIndex && testIndex < firstTestIndex + testCount);

  test.fn = function (this: unknown, ...args: unknown[]): void {
    if (outline[entryIndex] !== undefined && isNeeded(outline[entryIndex]!)) fn.apply(this, args);
    else entryIndex++;
  };
  tasks.push = (task: any): void => {
    const entry = outline[entryIndex++];
    if (entry === undefined) return;
    if (task.type !== "collector") onTest(task, entry.firstTestIndex);
    else {
      filterCollector(task, entry.children, selectedTests, onTest);
      if (!isNeeded(entry)) task.suite.mode = "skip";
    }
    tasks[tasks.length] = task;
  };
  return () => {
    test.fn = fn;
    delete tasks.push;
  };
}
