import type { RunMetrics } from "./test-run.ts";

/** What static analysis shows about a loop. */
export interface LoopShape {
  /** Whether it can only end by one of its distances reaching zero. */
  readonly closed: boolean;
  /** Whether it is a `for` loop with a step of its own. */
  readonly counted: boolean;
  /** Whether only its control variables affect when it ends. */
  readonly whole: boolean;
  /** Whether the mutant has emptied its body, which had no `break`, `return` or `throw`. */
  readonly emptied?: boolean;
}

/** A loop at the start of one iteration. */
export interface LoopSample {
  /** The distances to its end, with either sign. */
  readonly distances: ReadonlyArray<number>;
  /** The values of its control variables. */
  readonly controlValues: ReadonlyArray<unknown>;
}

/** How one execution of a loop has progressed over all samples so far. */
export interface LoopTrend extends LoopSample {
  readonly shape: LoopShape;
  readonly sampleCount: number;
  /** Whether no distance has ever shrunk, and whether one has grown each time. */
  readonly neverShrinking: boolean;
  readonly growing: boolean;
  /** Whether some distance has shrunk each time. */
  readonly shrinking: boolean;
  /** Whether its control variables have never changed. */
  readonly unchanged: boolean;
}

/** What a test run has used since monitoring began. None of it grows with the load of the machine. */
export interface OverrunMetrics {
  readonly cpuMs: number;
  readonly heapGrowth: number;
  readonly clockReads: number;
  readonly ticks: number;
}

export interface LoopDiagnosis {
  readonly status: "non-terminating" | "inconclusive";
  readonly message: string;
}

const MIN_UNMONITORED_TICKS = 20_000;

/** Returns how many ticks a test run may take before its loops are monitored. */
export function getUnmonitoredTickCount(baseline: RunMetrics): number {
  return MIN_UNMONITORED_TICKS + 2 * baseline.ticks;
}

export function updateLoopTrend(
  trend: LoopTrend | undefined,
  shape: LoopShape,
  { distances, controlValues }: LoopSample,
): LoopTrend {
  if (trend === undefined) {
    return {
      shape,
      distances,
      controlValues,
      sampleCount: 1,
      neverShrinking: true,
      growing: true,
      shrinking: true,
      unchanged: true,
    };
  }
  const deltas = distances.map((distance, index) => Math.abs(distance) - Math.abs(trend.distances[index]!));
  const neverNearer = trend.neverShrinking && deltas.length > 0 && deltas.every((delta) => delta >= 0);
  return {
    shape,
    distances,
    controlValues,
    sampleCount: trend.sampleCount + 1,
    neverShrinking: neverNearer,
    growing: trend.growing && neverNearer && deltas.some((delta) => delta > 0),
    shrinking: trend.shrinking && deltas.some((delta) => delta < 0),
    unchanged: trend.unchanged && controlValues.every((value, index) => Object.is(value, trend.controlValues[index])),
  };
}

const CPU_LIMIT_MS = { closedLoop: 120, divergingLoop: 300, emptiedLoop: 300, anyLoop: 2000 };
const BASELINE_MULTIPLIER = 3;
const MIN_SAMPLE_COUNT = 100;
/** An emptied loop with fewer iterations may still be consuming its data. */
const MIN_EMPTIED_LOOP_TICKS = 10_000_000;
const MAX_HEAP_GROWTH = 400 * 2 ** 20;

/** Returns how much CPU time a loop with this trend may use before it counts as infinite. */
function getCpuLimitMs({ shape, neverShrinking: neverNearer, growing, unchanged: frozen }: LoopTrend): number {
  if ((frozen && shape.whole) || (growing && shape.closed && (shape.counted || shape.whole))) return 0;
  if (shape.closed && (growing || (neverNearer && (frozen || shape.counted)))) return CPU_LIMIT_MS.closedLoop;
  return growing ? CPU_LIMIT_MS.divergingLoop : Infinity;
}

/**
 * Decides whether to stop a monitored test run. A loop that approaches its end is never reported as infinite, nor is one
 * that keeps reading the clock, since it may be waiting for a deadline.
 */
export function diagnoseLoops(
  trends: ReadonlyArray<LoopTrend>,
  { cpuMs, heapGrowth, clockReads, ticks }: OverrunMetrics,
  baseline: RunMetrics,
): LoopDiagnosis | undefined {
  const sampledTrends = trends.filter(({ sampleCount: samples }) => samples >= MIN_SAMPLE_COUNT);
  const formatUsage = (): string => `${Math.round(cpuMs)} ms of CPU time (${ticks.toLocaleString("en")} iterations)`;
  if (sampledTrends.some((trend) => cpuMs >= getCpuLimitMs(trend))) {
    return { status: "non-terminating", message: `Infinite loop: no progress in ${formatUsage()}.` };
  }
  const isApproachingEnd = sampledTrends.some(({ shrinking }) => shrinking);
  const mayEnd = isApproachingEnd || clockReads >= MIN_SAMPLE_COUNT;
  // A work list that is refilled as fast as it is emptied.
  const isWorkList = sampledTrends.some(({ shape }) => shape.closed && !shape.counted);
  const maxHeapGrowth = isWorkList && !isApproachingEnd ? MAX_HEAP_GROWTH / 8 : MAX_HEAP_GROWTH;
  const isEmptiedLoop = !mayEnd && ticks > MIN_EMPTIED_LOOP_TICKS && sampledTrends.some(({ shape }) => shape.emptied);
  const exceededCpuLimit =
    cpuMs > CPU_LIMIT_MS[isEmptiedLoop ? "emptiedLoop" : "anyLoop"] + BASELINE_MULTIPLIER * baseline.ms;
  if (!exceededCpuLimit && heapGrowth <= maxHeapGrowth) return undefined;
  if (mayEnd) return { status: "inconclusive", message: `A loop that may still end has used ${formatUsage()}.` };
  return {
    status: "non-terminating",
    message: exceededCpuLimit ? `Infinite loop: still running after ${formatUsage()}.` : "Memory grows without end.",
  };
}
