import { getHeapSpaceStatistics } from "node:v8";
import {
  type LoopShape,
  type LoopTrend,
  diagnoseLoops,
  type LoopDiagnosis,
  updateLoopTrend,
  getUnmonitoredTickCount,
} from "../../../core/mutation/model/loop-detection.ts";
import type { RunMetrics } from "../../../core/mutation/model/test-run.ts";

/** After its unmonitored ticks, a test run is sampled for the first `SAMPLE_WINDOW_TICKS` of each period. */
const SAMPLE_WINDOW_TICKS = 1000;
const SAMPLE_PERIOD_TICKS = 30_000;

const cpuUsage = process.cpuUsage.bind(process);
const trends = new Map<string, LoopTrend>();
const reenteredLoops = new Set<string>();

let ticks = 0;
let previousTicks = 0;
let windowStartTick = Infinity;
let baselineMetrics: RunMetrics | undefined;
let clockReads = 0;
let firstSample: { cpuMs: number; heap: number; clockReads: number } | undefined;
let abortListener: ((diagnosis: LoopDiagnosis) => void) | undefined;
let abortError: Error | undefined;

function getCpuTimeMs(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** Returns the used heap size without the young generation, which is mostly garbage. */
function getRetainedHeapBytes(): number {
  const retainedSpaces = getHeapSpaceStatistics().filter(({ space_name: name }) => name !== "new_space");
  return retainedSpaces.reduce((sum, { space_used_size: size }) => sum + size, 0);
}

function readNumbers(read: () => unknown[]): number[] {
  try {
    return read().map(Number);
  } catch {
    return [Number.NaN];
  }
}

function checkLoops(): boolean {
  if (abortError !== undefined) throw abortError;
  if (ticks < windowStartTick + SAMPLE_WINDOW_TICKS) return true;
  const current = { cpuMs: getCpuTimeMs(), heap: getRetainedHeapBytes(), clockReads };
  // Use the minimum heap size, because collecting the garbage of earlier test runs would hide the growth.
  firstSample = { ...(firstSample ?? current), heap: Math.min((firstSample ?? current).heap, current.heap) };
  const overrun = {
    cpuMs: current.cpuMs - firstSample.cpuMs,
    heapGrowth: current.heap - firstSample.heap,
    clockReads: clockReads - firstSample.clockReads,
    ticks: previousTicks + ticks,
  };
  const diagnosis = diagnoseLoops([...trends.values()], overrun, baselineMetrics!);
  if (diagnosis !== undefined) loopGuard.abort(diagnosis.status, diagnosis.message);
  previousTicks += ticks;
  ticks = 0;
  windowStartTick = SAMPLE_PERIOD_TICKS;
  return false;
}

/** Aborts non-terminating loops from within the process, by making every later iteration throw. */
export const loopGuard = {
  /** Counts one iteration. Returns true if the loop should call `sampleLoop`. */
  tick: (): boolean => ++ticks > windowStartTick && checkLoops(),
  countClockRead: (): number => ++clockReads,
  /** Discards the trend from the previous execution of the loop `loopId`. */
  enterLoop: (loopId: string): void => {
    if (trends.size > 0 && trends.delete(loopId)) reenteredLoops.add(loopId);
  },
  sampleLoop(loopId: string, shape: LoopShape, readDistances: () => unknown[], controlValues: unknown[]): true {
    const trend = updateLoopTrend(trends.get(loopId), shape, { distances: readNumbers(readDistances), controlValues });
    // Progress in an inner loop does not imply progress in the loop that encloses it.
    trends.set(loopId, reenteredLoops.has(loopId) ? { ...trend, shrinking: false } : trend);
    return true;
  },
  abort(status: LoopDiagnosis["status"], message: string): never {
    abortError = new Error(message);
    windowStartTick = 0;
    abortListener?.({ status, message });
    throw abortError;
  },
  /** Resets the tick count for a new test run. No loop is aborted if `baseline` is undefined. */
  reset(baseline: RunMetrics | undefined, onAbort?: (diagnosis: LoopDiagnosis) => void): void {
    ticks = previousTicks = 0;
    baselineMetrics = baseline;
    windowStartTick = baseline === undefined ? Infinity : getUnmonitoredTickCount(baseline);
    firstSample = abortError = undefined;
    abortListener = onAbort;
    trends.clear();
    reenteredLoops.clear();
  },
  getTickCount: (): number => previousTicks + ticks,
};
