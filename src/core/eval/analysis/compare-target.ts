import { countPasses, createTrialLookup } from "./aggregate.ts";
import type { Run } from "../model/run.ts";
import {
  computeDifferenceInterval,
  computeMinTail,
  computeMeanDifference,
  type PairedPassCounts,
  computePermutationTails,
} from "./paired-statistics.ts";
import { type ConfidenceInterval, computePassRate } from "./statistics.ts";

export interface TaskPair extends PairedPassCounts {
  readonly task: string;
}

/** The result of the paired test of two targets. The statistics are null if no task was measured on both sides. */
export interface PairedTestResult {
  readonly verdict: "better" | "worse" | "inconclusive";
  /** True if no outcome of this many trials could be significant. */
  readonly tooFewTrials: boolean;
  readonly baselineRate: number | null;
  readonly candidateRate: number | null;
  /** `candidateRate` minus `baselineRate`. */
  readonly difference: number | null;
  readonly interval: ConfidenceInterval | null;
  /** Two-sided. */
  readonly pValue: number | null;
}

/** Returns the pass counts of each task that has a measured trial for both targets. */
export function pairTasks(baseline: Run, baselineTarget: string, candidate: Run, candidateTarget: string): TaskPair[] {
  const [getBaselineTrials, getCandidateTrials] = [createTrialLookup(baseline), createTrialLookup(candidate)];
  return baseline.tasks
    .map((task) => ({
      task,
      baseline: countPasses(getBaselineTrials(task, baselineTarget)),
      candidate: countPasses(getCandidateTrials(task, candidateTarget)),
    }))
    .filter((pair) => pair.baseline.measured > 0 && pair.candidate.measured > 0);
}

/**
 * The verdict is `better` or `worse` only if the p-value is at most `level` and the pass rates differ in that
 * direction.
 */
export function runPairedTest(pairs: ReadonlyArray<PairedPassCounts>, level: number): PairedTestResult {
  if (pairs.length === 0) {
    const statistics = { baselineRate: null, candidateRate: null, difference: null, interval: null, pValue: null };
    return { verdict: "inconclusive", tooFewTrials: true, ...statistics };
  }
  const { lowerTail, upperTail } = computePermutationTails(pairs);
  const difference = computeMeanDifference(pairs);
  const isSignificant = (tail: number): boolean => 2 * tail <= level;
  return {
    verdict:
      isSignificant(lowerTail) && difference < 0
        ? "worse"
        : isSignificant(upperTail) && difference > 0
          ? "better"
          : "inconclusive",
    tooFewTrials: !isSignificant(computeMinTail(pairs)),
    baselineRate: computePassRate(pairs.map(({ baseline }) => baseline)),
    candidateRate: computePassRate(pairs.map(({ candidate }) => candidate)),
    difference,
    interval: computeDifferenceInterval(pairs),
    pValue: Math.min(1, 2 * lowerTail, 2 * upperTail),
  };
}
