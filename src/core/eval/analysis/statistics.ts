import { sumNumbers } from "../../collections/sum.ts";

/** A 95% confidence interval. */
export interface ConfidenceInterval {
  readonly low: number;
  readonly high: number;
}

/** The numbers of passed and measured trials of one target on one task. */
export interface PassCounts {
  readonly passed: number;
  readonly measured: number;
}

/** The 97.5th percentile of the normal distribution. */
export const Z_95 = 1.959964;

/** The 97.5th percentile of Student's t for 1 to 4 degrees of freedom. */
const T_QUANTILES = [12.706, 4.303, 3.182, 2.776];

/** Returns the mean of non-empty `values`. The running mean is exact if all values are equal. */
export function computeMean(values: ReadonlyArray<number>): number {
  return values.reduce(
    (runningMean, value, index) => runningMean + (value / (index + 1) - runningMean / (index + 1)),
    0,
  );
}

/** Returns the nearest-rank 90th percentile of non-empty `values`. */
export function computeP90(values: ReadonlyArray<number>): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * 9) / 10) - 1]!;
}

/** Rounds `value` to 12 significant digits, so that 0.1 + 0.2 meets a threshold of 0.3. */
export function roundFloatError(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(12));
}

/** Returns the mean of the per-task pass rates, so tasks have equal weight. Each must have a measured trial. */
export function computePassRate(tasks: ReadonlyArray<PassCounts>): number {
  return roundFloatError(computeMean(tasks.map(({ passed, measured }) => passed / measured)));
}

/** Returns pass^k for k from 1 to `measured`: the probability that k trials drawn without replacement all pass. */
export function computePassHatK({ passed, measured }: PassCounts): number[] {
  let probability = 1;
  return Array.from(
    { length: measured },
    (_, drawn) => (probability *= Math.max(0, passed - drawn) / (measured - drawn)),
  );
}

/** Returns pass@k for k from 1 to `measured`: the probability that at least one of k drawn trials passes. */
export function computePassAtK({ passed, measured }: PassCounts): number[] {
  return computePassHatK({ passed: measured - passed, measured }).map((allFail) => 1 - allFail);
}

/** Returns the Wilson score interval for `rate` observed in `sampleSize` independent trials. */
export function computeWilsonInterval(rate: number, sampleSize: number): ConfidenceInterval {
  const shrinkage = (Z_95 * Z_95) / sampleSize;
  const center = (rate + shrinkage / 2) / (1 + shrinkage);
  const margin = Math.sqrt(shrinkage * rate * (1 - rate) + (shrinkage * shrinkage) / 4) / (1 + shrinkage);
  return {
    low: rate === 0 ? 0 : roundFloatError(center - margin),
    high: rate === 1 ? 1 : roundFloatError(center + margin),
  };
}

/**
 * Returns an interval for the pass rate on the population of similar tasks. Repeats of a task are correlated, so this
 * is the Wilson interval for the effective sample size that the between-task variance implies: at least the task count,
 * and at most the trial count.
 */
export function computeClusteredInterval(tasks: ReadonlyArray<PassCounts>): ConfidenceInterval {
  const rate = computePassRate(tasks);
  const taskCount = tasks.length;
  if (taskCount === 1 || rate === 0 || rate === 1) return computeWilsonInterval(rate, taskCount);
  const variance =
    sumNumbers(tasks.map(({ passed, measured }) => (passed / measured - rate) ** 2)) / (taskCount * (taskCount - 1));
  const maxSampleSize = (taskCount * taskCount) / sumNumbers(tasks.map(({ measured }) => 1 / measured));
  const effectiveSampleSize =
    Math.min(maxSampleSize, (rate * (1 - rate)) / variance) * (Z_95 / computeTQuantile(taskCount - 1)) ** 2;
  return computeWilsonInterval(rate, Math.max(taskCount, effectiveSampleSize));
}

/** Beyond `T_QUANTILES`, the Cornish-Fisher expansion is accurate to 0.2%. */
function computeTQuantile(degreesOfFreedom: number): number {
  const first = (Z_95 ** 3 + Z_95) / 4;
  const second = (5 * Z_95 ** 5 + 16 * Z_95 ** 3 + 3 * Z_95) / 96;
  const third = (3 * Z_95 ** 7 + 19 * Z_95 ** 5 + 17 * Z_95 ** 3 - 15 * Z_95) / 384;
  return (
    T_QUANTILES[degreesOfFreedom - 1] ??
    Z_95 + first / degreesOfFreedom + second / degreesOfFreedom ** 2 + third / degreesOfFreedom ** 3
  );
}
