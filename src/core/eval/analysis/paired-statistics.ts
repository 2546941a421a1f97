import { sumNumbers } from "../../collections/sum.ts";
import { type ConfidenceInterval, computeMean, roundFloatError, type PassCounts, Z_95 } from "./statistics.ts";

/** The pass counts of one task on both sides. Each side has at least one measured trial. */
export interface PairedPassCounts {
  readonly baseline: PassCounts;
  readonly candidate: PassCounts;
}

/** `probabilities[i]` is the probability of `minPasses + i` passes. */
interface Distribution {
  readonly minPasses: number;
  readonly probabilities: ReadonlyArray<number>;
}

/** Smaller probabilities cannot affect a p-value, even when summed. Dropping them keeps large runs fast. */
const MIN_PROBABILITY = 1e-30;

/**
 * The exact permutation test, stratified by task. Under the null hypothesis, every split of a task's trials between the
 * sides is equally likely. Returns the probabilities of at most (`lowerTail`) and at least (`upperTail`) the
 * candidate's observed pass count.
 */
export function computePermutationTails(pairs: ReadonlyArray<PairedPassCounts>): {
  readonly lowerTail: number;
  readonly upperTail: number;
} {
  const { minPasses, probabilities } = pairs
    .map(computePassDistribution)
    .reduce(convolveDistributions, { minPasses: 0, probabilities: [1] });
  const observedIndex = sumNumbers(pairs.map(({ candidate }) => candidate.passed)) - minPasses;
  return {
    lowerTail: roundFloatError(sumNumbers(probabilities.filter((_, index) => index <= observedIndex))),
    upperTail: roundFloatError(sumNumbers(probabilities.filter((_, index) => index >= observedIndex))),
  };
}

/** Returns the smallest tail probability for these trial counts: one side passes every trial, and the other none. */
export function computeMinTail(pairs: ReadonlyArray<PairedPassCounts>): number {
  let probability = 1;
  for (const { baseline, candidate } of pairs) {
    for (let drawn = 1; drawn <= candidate.measured; drawn++) probability *= drawn / (baseline.measured + drawn);
  }
  return roundFloatError(probability);
}

/** Returns the mean of the pass rate differences. `pairs` must not be empty. */
export function computeMeanDifference(pairs: ReadonlyArray<PairedPassCounts>): number {
  return Number(computeMean(pairs.map(computeRateDifference)).toFixed(12)) + 0;
}

/** Returns the candidate's pass rate minus the baseline's. */
export function computeRateDifference({ baseline, candidate }: PairedPassCounts): number {
  return candidate.passed / candidate.measured - baseline.passed / baseline.measured;
}

/**
 * Returns a normal confidence interval for the mean difference on these tasks. As in Agresti and Caffo's interval, two
 * passes and two failures are added, here divided among the tasks, so that identical outcomes do not give a width of 0.
 */
export function computeDifferenceInterval(pairs: ReadonlyArray<PairedPassCounts>): ConfidenceInterval {
  const pseudoCount = 2 / pairs.length;
  const variances = pairs.map(({ baseline, candidate }) => {
    const trials = baseline.measured + candidate.measured;
    const rate = (baseline.passed + candidate.passed + pseudoCount) / (trials + 2 * pseudoCount);
    return rate * (1 - rate) * (trials / (trials - 1)) * (1 / baseline.measured + 1 / candidate.measured);
  });
  const margin = (Z_95 * Math.sqrt(sumNumbers(variances))) / pairs.length;
  const center = computeMeanDifference(pairs);
  return { low: roundFloatError(Math.max(-1, center - margin)), high: roundFloatError(Math.min(1, center + margin)) };
}

/**
 * Returns the hypergeometric distribution of the candidate's passes. Logarithms prevent overflow for thousands of
 * repeats.
 */
function computePassDistribution({ baseline, candidate }: PairedPassCounts): Distribution {
  const passes = baseline.passed + candidate.passed;
  const minPasses = Math.max(0, passes - baseline.measured);
  const logWeights = [0];
  for (let count = minPasses; count < Math.min(passes, candidate.measured); count++) {
    const ratio =
      ((passes - count) * (candidate.measured - count)) / ((count + 1) * (baseline.measured - passes + count + 1));
    logWeights.push(logWeights.at(-1)! + Math.log(ratio));
  }
  const maxLogWeight = logWeights.reduce((max, logWeight) => Math.max(max, logWeight));
  const weights = logWeights.map((logWeight) => Math.exp(logWeight - maxLogWeight));
  const total = sumNumbers(weights);
  return trimDistribution({ minPasses, probabilities: weights.map((weight) => weight / total) });
}

function convolveDistributions(a: Distribution, b: Distribution): Distribution {
  const probabilities = Array<number>(a.probabilities.length + b.probabilities.length - 1).fill(0);
  for (let i = 0; i < a.probabilities.length; i++) {
    for (let j = 0; j < b.probabilities.length; j++) probabilities[i + j]! += a.probabilities[i]! * b.probabilities[j]!;
  }
  return trimDistribution({ minPasses: a.minPasses + b.minPasses, probabilities });
}

function trimDistribution({ minPasses, probabilities }: Distribution): Distribution {
  const isAboveMinimum = (probability: number): boolean => probability > MIN_PROBABILITY;
  const first = probabilities.findIndex(isAboveMinimum);
  return {
    minPasses: minPasses + first,
    probabilities: probabilities.slice(first, probabilities.findLastIndex(isAboveMinimum) + 1),
  };
}
