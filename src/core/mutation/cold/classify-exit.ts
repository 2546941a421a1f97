// Turns the exit of a build, a command or a runner into the result of a cold run.
import type { ColdRun } from "./cold-run.ts";

export type ColdRunResult = Omit<ColdRun, "durationMs">;

/** How a process in the copy ended. Its texts are already fit for a report. */
export interface ProcessExitFacts {
  readonly code: number | null;
  readonly signal: string | null;
  readonly timedOut: boolean;
  readonly exceededMemoryLimit: boolean;
  readonly errorSummary: string;
  /** The reason for Ignored, if the write guard blocked it. */
  readonly blockedReason: string | undefined;
  /** Whether its output says that a process of the runner died. */
  readonly reportsWorkerDeath: boolean;
}

type RunnerReport = Pick<ColdRun, "failures" | "ran" | "skipped" | "files" | "specs" | "serial">;

/** The exit code with which a shell, or npm, reports that SIGKILL ended its program. */
const SIGKILL_EXIT_CODE = 137;

const EMPTY_REPORT: RunnerReport = { failures: [], ran: 0, skipped: 0, files: [], serial: false };

export function classifyFailedBuild(exit: ProcessExitFacts): ColdRunResult {
  return classifyInterruption(exit) ?? { ...EMPTY_REPORT, outcome: "unbuilt", errorSummary: exit.errorSummary };
}

/** A command counts as one test. If it fails it counts as not run, so that a flaky failure never proves a survivor. */
export function classifyCommandExit(exit: ProcessExitFacts): ColdRunResult {
  const interruption = classifyInterruption(exit);
  if (interruption !== undefined) return interruption;
  if (exit.code === 0) return { ...EMPTY_REPORT, outcome: "passed", ran: 1, errorSummary: exit.errorSummary };
  if (exit.signal === "SIGKILL" || exit.code === SIGKILL_EXIT_CODE) return createCrash(exit);
  return createFailure(exit, "The test command", exit.errorSummary);
}

/** @param report What the runner's reporter wrote, if it wrote anything. */
export function classifyRunnerExit(exit: ProcessExitFacts, report: RunnerReport | undefined): ColdRunResult {
  const interruption = classifyInterruption(exit);
  if (interruption !== undefined) return interruption;
  const { errorSummary } = exit;
  if (report === undefined) {
    if (exit.signal !== null || !exit.reportsWorkerDeath) return createCrash(exit);
    return createFailure(exit, "", `A worker of the runner died: ${errorSummary}`);
  }
  // The exit code decides, since settings can make the runner overlook an error that it reports.
  if (exit.code === 0 || report.files.length === 0) return { ...report, outcome: "passed", failures: [], errorSummary };
  // The failure of a global set-up or teardown is only printed.
  const failures = report.failures.length > 0 ? report.failures : [{ file: "", name: "", message: errorSummary }];
  return { ...report, outcome: "failed", failures, errorSummary };
}

function classifyInterruption({ blockedReason, timedOut, errorSummary }: ProcessExitFacts): ColdRunResult | undefined {
  if (blockedReason !== undefined) return { ...EMPTY_REPORT, outcome: "blocked", errorSummary: blockedReason };
  return timedOut ? { ...EMPTY_REPORT, outcome: "timed-out", errorSummary } : undefined;
}

function createCrash({ errorSummary, exceededMemoryLimit }: ProcessExitFacts): ColdRunResult {
  return { ...EMPTY_REPORT, outcome: "crashed", errorSummary, exceededMemoryLimit };
}

function createFailure({ errorSummary }: ProcessExitFacts, name: string, message: string): ColdRunResult {
  return { ...EMPTY_REPORT, outcome: "failed", failures: [{ file: "", name, message }], errorSummary };
}
