import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  type ColdRun,
  getSelectionKey,
  isPassingRun,
  type TestFileSelection,
} from "../../../core/mutation/cold/cold-run.ts";
import { excuseKnownPassingTests, type FlakinessState } from "../../../core/mutation/cold/flakiness.ts";
import {
  BASELINE_TIMEOUT_MS,
  getColdTimeoutMs,
  HANGING_BASELINE_TIMEOUT_MS,
} from "../../../core/mutation/model/timeouts.ts";
import type { WithPermits } from "../../platform/weighted-semaphore.ts";

type BySelection<A> = (files: TestFileSelection) => Effect.Effect<A, ProbeError>;

/** The unmutated cold runs of one suite. No other run overlaps with them. */
export interface BaselineRunner {
  /** The first run of the files, memoized. */
  readonly getBaseline: BySelection<ColdRun>;
  readonly runControl: BySelection<ColdRun>;
  /** Whether two runs of the files pass side by side, memoized. If not, `getSerialReason` says so from then on. */
  readonly canRunConcurrently: BySelection<boolean>;
  /** Why all runs must be exclusive, if they must. */
  readonly getSerialReason: () => string | undefined;
  /** How many tests the baseline of the whole suite skipped. */
  readonly getSkippedCount: () => number;
  readonly expectHang: () => void;
}

export function createBaselineRunner(
  flakiness: FlakinessState,
  withPermits: WithPermits,
  runUnmutated: (files: TestFileSelection, timeoutMs: number) => Effect.Effect<ColdRun, ProbeError>,
): BaselineRunner {
  let serialReason: string | undefined;
  let skippedCount = 0;
  let expectsHang = false;

  const runControl: BySelection<ColdRun> = (files) =>
    withPermits(Infinity, () =>
      runUnmutated(files, expectsHang && files ? HANGING_BASELINE_TIMEOUT_MS : BASELINE_TIMEOUT_MS),
    );

  const getBaseline = memoizeBySelection((files) =>
    Effect.map(runControl(files), (run) => {
      if (run.serial) serialReason ??= "the project's settings ask for it";
      if (files === undefined) skippedCount = run.skipped;
      return excuseKnownPassingTests(flakiness, run);
    }),
  );

  const runPair = Effect.fnUntraced(function* (files: TestFileSelection, baselineMs: number) {
    if (serialReason !== undefined) return false;
    const run = runUnmutated(files, getColdTimeoutMs(baselineMs));
    const pair = yield* Effect.all([run, run], { concurrency: 2 });
    if (!pair.every(isPassingRun)) serialReason = "the tests fail when two runs overlap";
    return serialReason === undefined;
  });

  return {
    getBaseline,
    runControl,
    canRunConcurrently: memoizeBySelection((files) =>
      Effect.flatMap(getBaseline(files), ({ durationMs }) => withPermits(Infinity, () => runPair(files, durationMs))),
    ),
    getSerialReason: () => serialReason,
    getSkippedCount: () => skippedCount,
    expectHang: () => void (expectsHang = true),
  };
}

/** Memoizes the first success for each selection. Calls for the same selection wait for each other. */
function memoizeBySelection<A>(compute: BySelection<A>): BySelection<A> {
  const entries = new Map<string, { readonly lock: Semaphore.Semaphore; value?: A }>();
  return (files) =>
    Effect.suspend(() => {
      const entry = entries.getOrInsertComputed(getSelectionKey(files), () => ({ lock: Semaphore.makeUnsafe(1) }));
      return entry.lock.withPermits(1)(
        Effect.gen(function* () {
          entry.value ??= yield* compute(files);
          return entry.value;
        }),
      );
    });
}
