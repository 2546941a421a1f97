import type { TestRunListener } from "../../protocol/adapter.ts";

/** The timeout reported for a test that has none. */
const DEFAULT_TEST_TIMEOUT_MS = 5000;

/** The range of test indexes that one spec file declares. */
interface SpecFileRange {
  readonly firstTestIndex: number;
  readonly testCount: number;
  /** True if other files may depend on it, because it has root hooks or no tests. */
  readonly isShared: boolean;
}

/**
 * Returns a function that loads `files` into a `Mocha` instance, removes the unselected tests, and returns the indexes
 * of the rest. After one unmutated run, it skips the files that contain no selected test and are not shared.
 */
export function createSpecLoader(
  files: ReadonlyArray<string>,
): (mocha: any, listener: TestRunListener) => Promise<Map<object, number>> {
  let cachedRanges: SpecFileRange[] | undefined;
  return async (mocha, listener) => {
    const { suite: root } = mocha;
    const selectedTests = listener.selectedTests && [...listener.selectedTests];
    const testIndexes = new Map<object, number>();
    const ranges: SpecFileRange[] = [];
    const countRootHooks = (): number =>
      ["_beforeAll", "_beforeEach", "_afterEach", "_afterAll"].flatMap((kind) => root[kind]).length;
    const isNeeded = ({ firstTestIndex, testCount, isShared }: SpecFileRange): boolean =>
      isShared || selectedTests!.some((test) => test >= firstTestIndex && test < firstTestIndex + testCount);
    let nextIndex = 0;

    const selectTests = (tests: any[], file: string): any[] =>
      tests.filter((test) => {
        const testIndex = nextIndex++;
        if (listener.selectedTests?.has(testIndex) === false) return false;
        testIndexes.set(test, testIndex);
        return listener.declareTest(
          testIndex,
          test.titlePath().join(" > "),
          test.timeout() || DEFAULT_TEST_TIMEOUT_MS,
          file,
        );
      });
    const selectInSuite = (suite: any, file: string): void => {
      suite.tests = selectTests(suite.tests, file);
      for (const child of suite.suites) selectInSuite(child, file);
    };

    for (const [i, file] of files.entries()) {
      if (cachedRanges !== undefined && selectedTests !== undefined) {
        if (!isNeeded(cachedRanges[i]!)) continue;
        nextIndex = cachedRanges[i]!.firstTestIndex;
      }
      const before = {
        firstTestIndex: nextIndex,
        tests: root.tests.length,
        suites: root.suites.length,
        hooks: countRootHooks(),
      };
      mocha.files = [file];
      await mocha.loadFilesAsync();
      root.tests.push(...selectTests(root.tests.splice(before.tests), file));
      for (const suite of root.suites.slice(before.suites)) selectInSuite(suite, file);
      ranges.push({
        firstTestIndex: before.firstTestIndex,
        testCount: nextIndex - before.firstTestIndex,
        isShared: nextIndex === before.firstTestIndex || countRootHooks() > before.hooks,
      });
    }
    if (listener.isUnmutated()) cachedRanges ??= ranges;
    return testIndexes;
  };
}
