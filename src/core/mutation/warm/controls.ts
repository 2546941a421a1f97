// A control repeats a failed test run with no mutant, in the same worker. A kill stands only if its control passes.
import { isTimeoutMessage } from "../cold/cold-run.ts";
import type { Verdict } from "../model/result.ts";
import { type TestRunFailure, OUTSIDE_TESTS } from "../model/test-run.ts";
import { diagnoseTestFile } from "./record.ts";
import {
  getRecordedTestsMs,
  hasAnySideEffect,
  runTestFile,
  type Schedule,
  type SchedulerState,
  type TestFileState,
} from "./scheduler-state.ts";

/** What one control repeats. */
interface ControlTarget {
  readonly file: TestFileState;
  /** The one test that ran, or `OUTSIDE_TESTS` for the whole file. */
  readonly test: number;
  /** The worker that the control must run in, unless the failure came from a new worker. */
  readonly workerId: number | undefined;
}

/** A failure with a mutant that waits for its control. */
export interface PendingKill extends ControlTarget {
  readonly mutant: number;
  readonly failure: TestRunFailure;
}

/** How many controls must pass, by how likely the file is to fail with no mutant. */
const REQUIRED_CONTROLS = { random: 12, otherSideEffect: 2, pure: 1 };
/** A slow file gets only the controls that fit into this time, but at least two. */
const CONTROL_BUDGET_MS = 1000;

/** Runs the controls of `pendingKills` and empties it. A mutant whose control fails goes back into the queue. */
export function* confirmKills(state: SchedulerState, pendingKills: PendingKill[]): Schedule<void> {
  while (pendingKills.length > 0) {
    const target = pendingKills[0]!;
    const { file, test, workerId } = target;
    const sharesControl = (kill: PendingKill): boolean =>
      kill.file === file && kill.test === test && kill.workerId === workerId;
    const batch = pendingKills.filter(sharesControl);
    pendingKills.splice(0, pendingKills.length, ...pendingKills.filter((kill) => !sharesControl(kill)));
    const isTierUnchanged = file.tier === "warm" || (file.tier === "fresh" && workerId === undefined);
    const isConfirmed = isTierUnchanged && (yield* runControls(state, target));
    for (const { mutant, failure } of batch) {
      if (isConfirmed && !file.flakyTests.has(failure.name))
        state.verdicts.set(mutant, createKillVerdict(file, failure));
      else state.queue.push(mutant);
    }
  }
}

/** The first control repeats `target` exactly. The others only rule out flakiness, which a whole-file run does for every test. */
function* runControls(state: SchedulerState, target: ControlTarget): Schedule<boolean> {
  const { file, test } = target;
  const { passedControlCounts: counts, minDurationMs } = file;
  const countPassed = (): number => counts.get(test)! + (test === OUTSIDE_TESTS ? 0 : (counts.get(OUTSIDE_TESTS) ?? 0));
  if (!(yield* runControl(state, target))) return false;
  while (countPassed() < getRequiredControlCount(file)) {
    const isWholeFileCheaper = counts.size * minDurationMs.anyRun >= minDurationMs.wholeFile;
    if (!(yield* runControl(state, { ...target, test: isWholeFileCheaper ? OUTSIDE_TESTS : test }))) return false;
  }
  return true;
}

function* runControl(state: SchedulerState, { file, test, workerId }: ControlTarget): Schedule<boolean> {
  const isSingleTest = test !== OUTSIDE_TESTS;
  const request = { needsNewWorker: workerId === undefined, ...(isSingleTest && { tests: [test], record: true }) };
  const result = yield* runTestFile(file, request);
  const hasSameTrace = result.recording?.tests[test]?.trace === file.recording!.tests[test]?.trace;
  if (isSingleTest && (result.status !== "passed" || !hasSameTrace)) {
    file.orderDependentTests.add(test);
    return false;
  }
  if (result.status !== "passed") {
    yield* diagnoseTestFile(state, file, result);
    return false;
  }
  if (workerId !== undefined && result.workerId !== workerId) return false;
  file.passedControlCounts.set(test, (file.passedControlCounts.get(test) ?? 0) + 1);
  return true;
}

function getRequiredControlCount(file: TestFileState): number {
  const affordableCount = Math.max(2, Math.floor(CONTROL_BUDGET_MS / getRecordedTestsMs(file)));
  if (file.sideEffects.has("random")) return Math.min(affordableCount, REQUIRED_CONTROLS.random);
  return hasAnySideEffect(file, "clock", "io", "spawns", "port")
    ? REQUIRED_CONTROLS.otherSideEffect
    : REQUIRED_CONTROLS.pure;
}

function createKillVerdict(file: TestFileState, failure: TestRunFailure): Verdict {
  const status = isTimeoutMessage(failure.message) ? "Timeout" : "Killed";
  return {
    status,
    engine: "warm",
    reason: failure.message,
    killedBy: { file: failure.file ?? file.path, name: failure.name },
  };
}
