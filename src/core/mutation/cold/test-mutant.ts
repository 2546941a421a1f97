// Decides one mutant's verdict from cold runs. The shell performs the runs that the generator asks for.
import type { TestName, Verdict } from "../model/result.ts";
import { getColdTimeoutMs } from "../model/timeouts.ts";
import {
  type ColdRun,
  getColdVerdict,
  getSelectionKey,
  isContentionMessage,
  isIncompleteRun,
  isPassingRun,
  isWorkerCrash,
  type TestFileSelection,
  getTestKey,
} from "./cold-run.ts";
import type { FlakinessState } from "./flakiness.ts";

export interface MutantRunOptions {
  readonly files: TestFileSelection;
  /** Whether to stop at the first failure. */
  readonly bail: boolean;
  /** Whether no other run may overlap with it. */
  readonly exclusive: boolean;
  readonly timeoutMs: number;
}

export interface MutantRun extends ColdRun {
  /** Whether another run overlapped with it. */
  readonly ranConcurrently: boolean;
}

export type ColdStep =
  /** The first unmutated run of `files`, which is memoized. Answered with a `ColdRun`. */
  | { readonly type: "baseline"; readonly files: TestFileSelection }
  /** A new, exclusive, unmutated run. Answered with a `ColdRun`. */
  | { readonly type: "control"; readonly files: TestFileSelection }
  /** Answered with whether two unmutated runs of `files` pass side by side. */
  | { readonly type: "concurrency-check"; readonly files: TestFileSelection }
  /** A run with the mutant written into the source. Answered with a `MutantRun`. */
  | ({ readonly type: "mutant" } & MutantRunOptions);

export type ColdAnswer = ColdRun | MutantRun | boolean;

export type ColdSchedule<A> = Generator<ColdStep, A, ColdAnswer>;

/** After a selection has passed this many controls besides its baseline, its kills need no more. */
const TRUSTED_CONTROL_COUNT = 2;
/** How often a worker crash must repeat to be a kill, and how often an incomplete repeat is retried. */
const MAX_REPEATS = 6;
/** A timeout stands if the limit is at least this many times the control's duration. Concurrent runs are slower. */
const TIMEOUT_MARGIN = { exclusive: 2, concurrent: 4 };

function* request<Answer extends ColdAnswer>(step: ColdStep): ColdSchedule<Answer> {
  return (yield step) as Answer;
}

/**
 * Tests a mutant on `files`, whose baseline passes. A kill stands only if the same test fails again and passes without
 * the mutant. A timeout stands only if the unmutated tests are still fast. A crash, a failed build or an exceeded memory
 * limit stands only if it repeats in an exclusive run.
 */
export function* testMutantCold(state: FlakinessState, files: TestFileSelection): ColdSchedule<Verdict> {
  const baseline = yield* request<ColdRun>({ type: "baseline", files });
  const unconfirmedKeys = new Set<string>();
  let timeoutMs = getColdTimeoutMs(baseline.durationMs);
  for (let exclusive = false; ; exclusive = true) {
    const ignoredKeys = unconfirmedKeys.union(state.flakyTests);
    const options = { files, bail: ignoredKeys.size === 0, exclusive, timeoutMs };
    const run = yield* request<MutantRun>({ type: "mutant", ...options });
    const verdict = getColdVerdict(run, ignoredKeys);
    if (verdict.status === "Timeout") {
      const { durationMs, outcome } = yield* runControl(state, files);
      if (outcome === "timed-out")
        return { ...verdict, status: "RuntimeError", reason: "The tests also hang with no mutant" };
      if (durationMs * TIMEOUT_MARGIN[run.ranConcurrently ? "concurrent" : "exclusive"] <= timeoutMs) return verdict;
      timeoutMs = getColdTimeoutMs(durationMs);
    } else if (verdict.status === "RuntimeError" || run.outcome === "unbuilt") {
      if (exclusive && run.exceededMemoryLimit)
        return { ...verdict, status: "Timeout", reason: `The run was stopped: ${run.errorSummary}` };
      if (exclusive) return verdict;
    } else if (verdict.killedBy === undefined) {
      return verdict;
    } else if (!run.ranConcurrently || (yield* request<boolean>({ type: "concurrency-check", files }))) {
      if (yield* confirmKill(state, baseline, options, verdict.killedBy, verdict.reason ?? "")) return verdict;
      // A test that failed only through contention may still fail because of the mutant.
      if (!run.ranConcurrently) unconfirmedKeys.add(getTestKey(verdict.killedBy));
    }
  }
}

function* runControl(state: FlakinessState, files: TestFileSelection): ColdSchedule<ColdRun> {
  const run = yield* request<ColdRun>({ type: "control", files });
  for (const failure of run.failures) if (!isWorkerCrash(failure)) state.flakyTests.set(getTestKey(failure), failure);
  const key = getSelectionKey(files);
  if (isPassingRun(run)) state.passedControlCounts.set(key, (state.passedControlCounts.get(key) ?? 0) + 1);
  return run;
}

/** Returns true if `killer`, which failed with `message` in a run with `options`, fails again and is not flaky. */
function* confirmKill(
  state: FlakinessState,
  baseline: ColdRun,
  options: MutantRunOptions,
  killer: TestName,
  message: string,
): ColdSchedule<boolean> {
  const key = getTestKey(killer);
  const isContended = isContentionMessage(message);
  const canRunOwnFile =
    baseline.files.length > 1 &&
    baseline.files.includes(killer.file) &&
    isPassingRun(yield* request<ColdRun>({ type: "baseline", files: [killer.file] }));
  let files = canRunOwnFile ? [killer.file] : options.files;
  const repeatExclusively = (): ColdSchedule<boolean> =>
    failsAgain(key, { ...options, files, bail: false, exclusive: true });
  let repeated = yield* failsAgain(key, { ...options, files, exclusive: isContended });
  if (!repeated && canRunOwnFile) {
    // The failure may depend on state that another test file leaves.
    files = options.files;
    repeated = yield* repeatExclusively();
  }
  const requiredRepeats = isWorkerCrash({ name: killer.name, message }) ? MAX_REPEATS : 1;
  for (let count = 1; repeated && count < requiredRepeats; count++) repeated = yield* repeatExclusively();
  if (!repeated && !isContended) state.inconsistentTests.set(key, killer);
  const isTrusted = (state.passedControlCounts.get(getSelectionKey(files)) ?? 0) >= TRUSTED_CONTROL_COUNT;
  if (!isTrusted || isContended || state.inconsistentTests.has(key)) yield* runControl(state, files);
  return repeated && !state.flakyTests.has(key);
}

function* failsAgain(key: string, options: MutantRunOptions): ColdSchedule<boolean> {
  for (let attempt = 0; attempt < MAX_REPEATS; attempt++) {
    const run = yield* request<MutantRun>({ type: "mutant", ...options });
    if (run.failures.some((failure) => getTestKey(failure) === key)) return true;
    if (!isIncompleteRun(run)) return false;
  }
  return false;
}
