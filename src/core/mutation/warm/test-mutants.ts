// Tests the queued mutants in warm workers: finds a failing test, repeats the failure, and confirms it with a control.
import { isTimeoutMessage } from "../cold/cold-run.ts";
import { type TestRunFailure, OUTSIDE_TESTS, type TestRunRequest, type TestRunResult } from "../model/test-run.ts";
import { confirmKills, type PendingKill } from "./controls.ts";
import { isSubsetRunCheaper, listCandidateRuns, type CandidateRun } from "./order.ts";
import { diagnoseTestFile } from "./record.ts";
import {
  deferToColdRun,
  getSilenceTimeoutMs,
  runTestFile,
  type Schedule,
  type SchedulerState,
  type TestFileState,
} from "./scheduler-state.ts";

/** Kills by the same test share one control, so a slot collects this many before it confirms them. */
const MAX_PENDING_KILLS = 100;

/** The weight of the latest run in a file's `killRate`, and the value that a passing run contributes. */
const KILL_RATE_WEIGHT = 0.1;
const MIN_KILL_RATE = 0.02;

/** How many times in a row a test must fail to kill, by how likely it is to fail for another reason. */
const REQUIRED_FAILURES = { suspectTest: 6, random: 3, otherSideEffect: 2, pure: 1 };

/** A timed-out run is repeated if its control raises the limit by this factor, since the machine has then slowed down. */
const SLOWDOWN_FACTOR = 1.5;

/** The probability that a test which has just failed fails again alone. */
const REPEAT_PROBABILITY = 0.9;

/** The schedule of one worker slot. It takes mutants from `state.queue` until none is left. */
export function* testQueuedMutants(state: SchedulerState): Schedule<void> {
  const pendingKills: PendingKill[] = [];
  while (state.queue.length > 0 || pendingKills.length > 0) {
    const mutant = state.queue.shift();
    if (mutant !== undefined) yield* testMutant(state, pendingKills, mutant);
    if (mutant === undefined || pendingKills.length >= MAX_PENDING_KILLS) yield* confirmKills(state, pendingKills);
  }
}

function* testMutant(state: SchedulerState, pendingKills: PendingKill[], mutant: number): Schedule<void> {
  if (state.uninstrumented.has(mutant) || state.requiresRewrite.has(mutant)) {
    for (const file of state.coverage[mutant]!.keys()) deferToColdRun(state, mutant, file);
  }
  if (state.uninstrumented.has(mutant) || state.verdicts.has(mutant)) return;
  const inconclusiveFiles = new Set<TestFileState>();
  for (const candidate of listCandidateRuns(state, mutant)) {
    const { file } = candidate;
    if (file.tier === "cold" || inconclusiveFiles.has(file) || file.passedMutants.has(mutant)) continue;
    const { result, test, needsNewWorker } = yield* runUntilReliable(state, pendingKills, mutant, candidate);
    const failure = result.failures[0]!;
    file.killRate += KILL_RATE_WEIGHT * ((result.status === "passed" ? MIN_KILL_RATE : 1) - file.killRate);
    switch (result.status) {
      case "passed":
        if (test === OUTSIDE_TESTS) file.passedMutants.add(mutant);
        break;
      case "inconclusive":
        inconclusiveFiles.add(file);
        deferToColdRun(state, mutant, file);
        break;
      case "failed":
        pendingKills.push({ mutant, file, test, failure, workerId: needsNewWorker ? undefined : result.workerId });
        state.killers.set(mutant, { file, test: failure.test });
        break;
      default: {
        const status = result.status === "blocked" ? "Ignored" : "Timeout";
        state.verdicts.set(mutant, { status, engine: "warm", reason: failure.message });
        state.killers.set(mutant, { file, test });
      }
    }
    if (result.needsRestart) yield* restartWorker(state, pendingKills, file);
    if (result.status !== "passed" && result.status !== "inconclusive") return;
  }
}

/** The controls of `pendingKills` must run in the old worker first. */
function* restartWorker(state: SchedulerState, pendingKills: PendingKill[], file: TestFileState): Schedule<void> {
  yield* confirmKills(state, pendingKills);
  yield { restartWorkerFor: file.id };
}

/**
 * Repeats `candidate` with `mutant` active until its result can be relied on. A failure of a subset of tests is narrowed
 * to one test, which is returned as `test`. After a run of the whole file, `test` is `OUTSIDE_TESTS`.
 */
function* runUntilReliable(
  state: SchedulerState,
  pendingKills: PendingKill[],
  mutant: number,
  candidate: CandidateRun,
): Schedule<{ result: TestRunResult; test: number; needsNewWorker: boolean }> {
  const { file } = candidate;
  let { tests } = candidate;
  let needsNewWorker = file.tier === "fresh";
  let failureCount = 0;
  for (;;) {
    const timeoutMs = getSilenceTimeoutMs(file);
    const result = yield* runMutant(state, file, { mutant, needsNewWorker, ...(tests && { tests }) });
    const outcome = { result, test: tests?.[0] ?? OUTSIDE_TESTS, needsNewWorker };
    if (result.status === "failed") {
      const failure = result.failures[0]!;
      const hasFailedEnough = failureCount + 1 >= getRequiredFailureCount(file, failure);
      // A mutant that changes which tests are declared makes their indexes meaningless.
      if (tests !== undefined && failure.name !== file.recording!.tests[failure.test]?.name) tests = undefined;
      else if (tests !== undefined && tests.length > 1) tests = [failure.test];
      else if (hasFailedEnough && !file.flakyTests.has(failure.name)) return outcome;
      else if (tests === undefined && !needsNewWorker && (yield* failsAgainAlone(file, mutant, failure)))
        return outcome;
      failureCount++;
    } else if (result.status !== "passed" && tests !== undefined) {
      // Only the whole file shows what a cold run would do, unless these tests do not depend on the others.
      if (result.status === "non-terminating" && (yield* isIndependentSubset(file, tests))) return outcome;
      tests = undefined;
    } else if (result.status === "timed-out") {
      const control = yield* runTestFile(file, {});
      if (control.status !== "passed") return { ...outcome, result: { ...result, status: "inconclusive" } };
      file.baseline = { ...file.baseline!, ms: Math.max(file.baseline!.ms, control.ms) };
      if (getSilenceTimeoutMs(file) < SLOWDOWN_FACTOR * timeoutMs) return outcome;
    } else if (
      result.status !== "passed" ||
      tests !== undefined ||
      needsNewWorker ||
      (failureCount === 0 && result.reached)
    ) {
      return outcome;
    } else {
      // The run passed after it had failed, or did not execute the code that it executed when it was recorded.
      if (failureCount > 0 && file.diagnosisCount === 0) {
        yield* confirmKills(state, pendingKills);
        yield* diagnoseTestFile(state, file, undefined);
      }
      needsNewWorker = true;
      failureCount = 0;
    }
    if (result.needsRestart) yield* restartWorker(state, pendingKills, file);
  }
}

/**
 * Runs `file` with a mutant. A package that stays loaded may print a warning only once, as React does, and tests may fail
 * on warnings, so the worker needs a restart after such a warning. A repeat shows whether a new warning is of that kind.
 */
function* runMutant(
  state: SchedulerState,
  file: TestFileState,
  request: Partial<TestRunRequest>,
): Schedule<TestRunResult> {
  const result = yield* runTestFile(file, request);
  if (request.needsNewWorker) return result;
  const { warnings = [] } = result;
  const newWarnings = warnings.filter((position) => !state.repeatingWarnings.has(position));
  if (newWarnings.length > 0 && (result.status === "passed" || result.status === "failed")) {
    const repeat = yield* runTestFile(file, request);
    for (const position of newWarnings)
      state.repeatingWarnings.set(position, repeat.warnings?.includes(position) ?? false);
  }
  return warnings.every((position) => state.repeatingWarnings.get(position))
    ? result
    : { ...result, needsRestart: true };
}

/** Returns true if `tests` pass with no mutant when the rest of `file` is skipped. */
function* isIndependentSubset(file: TestFileState, tests: ReadonlyArray<number>): Schedule<boolean> {
  if (file.independentSubsets.has(tests.join())) return true;
  const passed = (yield* runTestFile(file, { tests })).status === "passed";
  if (passed) file.independentSubsets.add(tests.join());
  else for (const test of tests) file.orderDependentTests.add(test);
  return passed;
}

/** Reruns only `failure.test` with `mutant` active. Returns true if every rerun fails with the same message. */
function* failsAgainAlone(file: TestFileState, mutant: number, failure: TestRunFailure): Schedule<boolean> {
  const { test, name, message } = failure;
  if (test === OUTSIDE_TESTS || file.suspectTests.has(name) || file.flakyTests.has(name)) return false;
  if (file.orderDependentTests.has(test) || !isSubsetRunCheaper(file, [test], REPEAT_PROBABILITY)) return false;
  for (let failureCount = 1; failureCount < getRequiredFailureCount(file, failure); failureCount++) {
    const repeated = (yield* runTestFile(file, { mutant, tests: [test] })).failures[0];
    if (repeated?.name !== name || repeated.message !== message) return false;
  }
  return true;
}

function getRequiredFailureCount(file: TestFileState, { name, message }: TestRunFailure): number {
  if (file.suspectTests.has(name)) return REQUIRED_FAILURES.suspectTest;
  if (file.sideEffects.has("random")) return REQUIRED_FAILURES.random;
  return file.sideEffects.size > 0 || isTimeoutMessage(message)
    ? REQUIRED_FAILURES.otherSideEffect
    : REQUIRED_FAILURES.pure;
}
