// The cost model that orders a mutant's test runs. It affects only speed, never a verdict.
import { OUTSIDE_TESTS, WHOLE_SUITE } from "../model/test-run.ts";
import type { MutantCoverage, SchedulerState, TestFileState } from "./scheduler-state.ts";

/** A test run to try for a mutant: some tests of `file` or, without `tests`, all of them. */
export interface CandidateRun {
  readonly file: TestFileState;
  readonly tests?: ReadonlyArray<number>;
}

/** How many mutants on each side of a mutant count as its neighbours. */
const NEIGHBOUR_DISTANCE = 12;
/** The cost of sending one request to a worker and cleaning up after it. */
const REQUEST_OVERHEAD_MS = 0.5;
/** How much more a run costs in a new worker. */
const NEW_WORKER_COST_FACTOR = 1000;
/** A killing run stops, on average, after this share of its tests. */
const SHARE_BEFORE_FAILURE = 0.25;
/** The probability of a kill by the file that killed the nearest neighbour. */
const NEIGHBOUR_KILL_PROBABILITY = 0.5;
/** The probability of a kill by a mutant's first subset, where it acts inside tests or outside them. */
const SUBSET_KILL_PROBABILITY = { insideTests: 0.7, outsideTests: 0.4 };
/** That probability falls with this power of the number of runs that have passed. */
const PROBABILITY_DECAY = 1.25;
/** A file's kill probability grows with the square root of its covering tests, up to `maxTestCount`. */
const BREADTH = { base: 0.02, perTest: 0.1, maxTestCount: 50 };
/** Loading a file is estimated as this share of its baseline plus `minMs`, until a run has been measured. */
const LOAD_ESTIMATE = { share: 0.3, minMs: 2 };
/** A typical run takes this much longer than the shortest one. */
const TYPICAL_TO_MIN_RATIO = 1.5;

/** Moves the mutants that act outside tests to the end of the queue, since only their neighbours suggest a test for them. */
export function sortQueue({ queue, coverage }: SchedulerState): void {
  const actsOutsideTests = coverage.map((byFile) =>
    byFile.values().some(({ differing }) => differing.includes(OUTSIDE_TESTS)),
  );
  queue.sort((a, b) => Number(actsOutsideTests[a]) - Number(actsOutsideTests[b]));
}

/**
 * Yields the runs for `mutant` by kill probability per cost, each assuming that the earlier ones passed. Every warm
 * file in which the mutant may change a value is yielded as a whole at some point.
 */
export function* listCandidateRuns(state: SchedulerState, mutant: number): Generator<CandidateRun, void> {
  const neighbourKillers = findNeighbourKillers(state, mutant);
  const candidates = [...state.coverage[mutant]!]
    .filter(([file, { differing }]) => differing.length > 0 && file.tier !== "cold")
    .map(([file, coverage]) => {
      const rank = neighbourKillers.findIndex((killer) => killer.file === file);
      const testCount = Math.min(
        BREADTH.maxTestCount,
        coverage.differing.filter((test) => test !== OUTSIDE_TESTS).length,
      );
      const breadth = BREADTH.perTest * Math.sqrt(testCount) + BREADTH.base;
      const probability = rank === -1 ? breadth * file.killRate : NEIGHBOUR_KILL_PROBABILITY / Math.sqrt(1 + rank);
      const costMs = estimateLoadMs(file) + SHARE_BEFORE_FAILURE * estimateTestsMs(file, coverage.differing);
      return {
        file,
        coverage,
        killerTests: neighbourKillers.filter((killer) => killer.file === file).map(({ test }) => test),
        priority: probability / (file.tier === "fresh" ? NEW_WORKER_COST_FACTOR * costMs : costMs),
      };
    })
    .toSorted((a, b) => b.priority - a.priority);

  let passedCount = 0;
  const postponedFiles: TestFileState[] = [];
  for (const { file, coverage, killerTests } of candidates) {
    const passedBefore = passedCount;
    const probability =
      SUBSET_KILL_PROBABILITY[coverage.differing.includes(OUTSIDE_TESTS) ? "outsideTests" : "insideTests"];
    for (const tests of listSubsets(file, coverage, killerTests)) {
      if (!isSubsetRunCheaper(file, tests, probability / (1 + passedCount) ** PROBABILITY_DECAY)) continue;
      yield { file, tests };
      passedCount++;
    }
    if (passedCount > passedBefore) postponedFiles.push(file);
    else {
      yield { file };
      passedCount++;
    }
  }
  for (const file of postponedFiles) yield { file };
}

/** Returns the tests that killed nearby mutants and that `mutant` may affect, nearest first. */
function findNeighbourKillers(state: SchedulerState, mutant: number): Array<{ file: TestFileState; test: number }> {
  const killers = [];
  for (let distance = 1; distance <= NEIGHBOUR_DISTANCE; distance++) {
    for (const neighbour of [mutant - distance, mutant + distance]) {
      const killer = state.killers.get(neighbour);
      const differing = killer && state.coverage[mutant]!.get(killer.file)?.differing;
      if (killer && (differing?.includes(killer.test) || differing?.includes(OUTSIDE_TESTS))) killers.push(killer);
    }
  }
  return killers;
}

/** Returns the subsets of tests to try before the whole file. `killerTests` killed the mutant's neighbours. */
function listSubsets(
  file: TestFileState,
  { differing }: MutantCoverage,
  killerTests: ReadonlyArray<number>,
): number[][] {
  if (file.tier !== "warm") return [];
  const { tests } = file.recording!;
  const canRunAlone = (test: number): boolean => test !== OUTSIDE_TESTS && !file.orderDependentTests.has(test);
  // A mutant that acts outside tests may renumber them, and then only a unique name identifies the one that failed.
  const hasUniqueName = (test: number): boolean =>
    tests.every(({ name }, index) => index === test || name !== tests[test]?.name);
  if (differing.includes(OUTSIDE_TESTS)) {
    return [...new Set(killerTests)].filter((test) => canRunAlone(test) && hasUniqueName(test)).map((test) => [test]);
  }
  const subset = differing.filter(canRunAlone);
  if (subset.length === 0) return [];
  return subset.length > 1 && subset.includes(killerTests[0]!) ? [[killerTests[0]!], subset] : [subset];
}

/** Returns true if running only `tests` first is expected to save time, given that they kill with `killProbability`. */
export function isSubsetRunCheaper(
  file: TestFileState,
  tests: ReadonlyArray<number>,
  killProbability: number,
): boolean {
  const selected = new Set(tests);
  const skipped = Array.from({ length: tests.at(-1)! }, (_, test) => test).filter((test) => !selected.has(test));
  const loadMs = estimateLoadMs(file);
  // A subset of a whole suite also skips the loading of its other files.
  const savedMs = estimateTestsMs(file, skipped) + (file.path === WHOLE_SUITE ? 2 * loadMs : 0);
  const narrowingMs = tests.length > 1 ? loadMs : 0;
  return killProbability * (savedMs - narrowingMs) > (1 - killProbability) * (loadMs + estimateTestsMs(file, tests));
}

function estimateLoadMs({ minDurationMs, baseline }: TestFileState): number {
  return REQUEST_OVERHEAD_MS + Math.min(minDurationMs.anyRun, LOAD_ESTIMATE.share * baseline!.ms + LOAD_ESTIMATE.minMs);
}

/** Scales the recorded duration of `tests` to a worker whose code is already compiled. */
function estimateTestsMs({ recording, minDurationMs, baseline }: TestFileState, tests: ReadonlyArray<number>): number {
  const recordedMs = tests.reduce((total, test) => total + (recording!.tests[test]?.ms ?? 0), 0);
  return recordedMs * Math.min(1, (TYPICAL_TO_MIN_RATIO * minDurationMs.wholeFile) / Math.max(baseline!.ms, 1));
}
