// The result of a test run whose worker did not answer, or whose write guard intervened.
import { formatBlockedWrite } from "../../sandbox/messages.ts";
import { findEventPath, type GuardEvent } from "../../sandbox/protocol.ts";
import {
  type RunStatus,
  NO_MUTANT,
  OUTSIDE_TESTS,
  type TestRunRequest,
  type TestRunResult,
} from "../model/test-run.ts";

const OUT_OF_MEMORY = /heap out of memory|JavaScript invalid (size|array length)/i;

export type WorkerLoss =
  | { readonly cause: "silent" }
  /** `output` is what the worker printed, and `reason` the error that it reported, if any. */
  | { readonly cause: "ended"; readonly output: string; readonly reason: string | undefined };

export function createLostWorkerResult(request: TestRunRequest, workerId: number, loss: WorkerLoss): TestRunResult {
  const metrics = { ms: 0, testsMs: 0, skippedMs: 0, ticks: 0 };
  const result: TestRunResult = {
    status: "inconclusive",
    failures: [],
    reached: true,
    sideEffects: [],
    usedFiles: [],
    workerId,
    needsRestart: false,
    ...metrics,
  };
  if (loss.cause === "silent") {
    return withFailure(
      result,
      "timed-out",
      `The tests made no progress for ${Math.round(request.silenceTimeoutMs / 1000)} s.`,
    );
  }
  if (OUT_OF_MEMORY.test(loss.output)) return withFailure(result, "non-terminating", "Memory grows without end.");
  return withFailure(result, "inconclusive", loss.reason ?? "The worker ended.");
}

/** Returns the result that the guard's `events` call for, or `undefined` if `result` stands and its worker can continue. */
export function applyGuardEvents(result: TestRunResult, events: ReadonlyArray<GuardEvent>): TestRunResult | undefined {
  const blockedPath = findEventPath(events, "blocked-write");
  const packagePath = findEventPath(events, "package-write");
  // The run may have changed the copy before it was stopped.
  const stopped: TestRunResult = { ...result, sideEffects: [...result.sideEffects, "writes"] };
  if (blockedPath !== undefined) return withFailure(stopped, "blocked", formatBlockedWrite(blockedPath));
  if (packagePath === undefined) return undefined;
  return withFailure(
    stopped,
    "inconclusive",
    `a worker cannot reload the installed package that the tests change at ${packagePath}`,
  );
}

/** Returns true if the project's own test command would never make `request`, so that it may leave any state behind. */
export function isMutatingRequest({ mutant, tests }: TestRunRequest): boolean {
  return mutant !== NO_MUTANT || tests !== undefined;
}

function withFailure(result: TestRunResult, status: RunStatus, message: string): TestRunResult {
  return { ...result, status, failures: [{ test: OUTSIDE_TESTS, name: "", message }] };
}
