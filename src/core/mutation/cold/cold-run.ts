import type { TestName, Verdict } from "../model/result.ts";

/** A failed test. A failed load or hook, or an unhandled error, has an empty name, and may have an empty file. */
export interface ColdRunFailure extends TestName {
  /** The first line of the error. */
  readonly message: string;
}

/** Test files relative to `cwd`, or `undefined` for the whole suite. */
export type TestFileSelection = ReadonlyArray<string> | undefined;

/** The result of one start of the runner. Paths are relative to `cwd`, and secrets are masked. */
export interface ColdRun {
  /**
   * `crashed` if the runner ended without a report, `unbuilt` if the build before it failed, and `blocked` if mutated code
   * tried to write outside the copy. A run that found no tests has `passed`.
   */
  readonly outcome: "passed" | "failed" | "timed-out" | "crashed" | "unbuilt" | "blocked";
  /** At least one if `outcome` is `failed`, and otherwise none. */
  readonly failures: ReadonlyArray<ColdRunFailure>;
  /** How many tests passed or failed. */
  readonly ran: number;
  readonly skipped: number;
  /** The test files that the runner selected. */
  readonly files: ReadonlyArray<string>;
  /** The files that it loaded, if `files` is only `WHOLE_SUITE`. */
  readonly specs?: ReadonlyArray<string> | undefined;
  /** Whether the project's settings ask for one test file at a time. */
  readonly serial: boolean;
  /** The line of output that best explains a crash or a failed build. */
  readonly errorSummary: string;
  readonly exceededMemoryLimit?: boolean;
  readonly durationMs: number;
}

/** The variables and files that tests in the copy do not get. */
export interface WithheldInputs {
  /** The names of those variables that the project's files mention. */
  readonly env: ReadonlyArray<string>;
  /** How many other variables there are. */
  readonly otherEnv: number;
  readonly files: ReadonlyArray<string>;
}

const TRANSFORM_ERROR = /^(Transform failed|Parse failure|Parse failed|\[PARSE_ERROR\]|Failed to parse source)/;

const CONTENTION =
  /EADDRINUSE|ECONNREFUSED|ECONNRESET|EEXIST|EBUSY|EMFILE|EAGAIN|ENOMEM|ENOSPC|already in use|\block|time(d )?out|worker/i;

/** Returns a string that is equal only for the same test. */
export function getTestKey({ file, name }: TestName): string {
  return `${file}\0${name}`;
}

/** Returns a string that is equal only for the same set of files. */
export function getSelectionKey(files: TestFileSelection): string {
  return JSON.stringify(files?.toSorted() ?? null);
}

export function formatTestName({ file, name }: TestName): string {
  return [file, name].filter((part) => part !== "").join(" > ") || "Code outside the test files";
}

/** Returns true if `run` passed and executed at least one test, so that it can serve as a baseline. */
export function isPassingRun(run: ColdRun): boolean {
  return run.outcome === "passed" && run.ran > 0;
}

/**
 * Returns the verdict that one mutated run suggests, given a passing baseline.
 *
 * @param ignoredTestKeys Tests whose failures do not count. If there are any, `run` must not have stopped at its first failure.
 */
export function getColdVerdict(run: ColdRun, ignoredTestKeys: ReadonlySet<string>): Verdict {
  const engine = "cold";
  switch (run.outcome) {
    case "blocked":
      return { status: "Ignored", engine, reason: run.errorSummary };
    case "timed-out":
      return { status: "Timeout", engine, reason: `The tests were stopped after ${formatSeconds(run.durationMs)}` };
    case "crashed":
      return { status: "RuntimeError", engine, reason: `The runner crashed: ${run.errorSummary}` };
    case "unbuilt":
      return { status: "CompileError", engine, reason: `The build failed: ${run.errorSummary}` };
  }
  const failures = run.failures.filter((failure) => !ignoredTestKeys.has(getTestKey(failure)));
  const transformError = failures.find(({ name, message }) => name === "" && TRANSFORM_ERROR.test(message));
  if (transformError !== undefined) return { status: "CompileError", engine, reason: transformError.message };
  const killer = failures.find(({ name }) => name !== "") ?? failures[0];
  if (killer?.name === "" && /\bSIGKILL\b/.test(killer.message)) {
    return { status: "RuntimeError", engine, reason: killer.message };
  }
  if (killer !== undefined) {
    return { status: "Killed", engine, reason: killer.message, killedBy: { file: killer.file, name: killer.name } };
  }
  if (run.ran > 0 && !isIncompleteRun(run)) return { status: "Survived", engine };
  const reason = run.outcome === "failed" ? "Only flaky tests failed" : "No test ran";
  return { status: "RuntimeError", engine, reason };
}

/** Returns true if `message` reports a runner's own test timeout. */
export function isTimeoutMessage(message: string): boolean {
  return /timed out (in|after) \d+ ?ms|timeout of \d+ ?ms/i.test(message);
}

/** Returns true if `message` suggests a conflict with a concurrent run, or an overloaded machine. */
export function isContentionMessage(message: string): boolean {
  return CONTENTION.test(message);
}

/** Returns true if a failure is the death of a test's process, which something outside the tests may have caused. */
export function isWorkerCrash({ name, message }: Pick<ColdRunFailure, "name" | "message">): boolean {
  return (
    name === "" && /\bSIGKILL\b|worker of the runner died|Worker (\w+ emitted error|exited unexpectedly)/.test(message)
  );
}

/** Returns true if a crash may have kept some tests of the run from executing. */
export function isIncompleteRun({ outcome, failures }: ColdRun): boolean {
  return outcome === "crashed" || failures.some(isWorkerCrash);
}

/** Returns the first error line in a runner's `output`, or else its last line. */
export function findErrorSummary(output: string): string | undefined {
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "");
  return (
    lines.find((line) => /^((.*: )?\w*Error\b.*:|FATAL ERROR|not ok \d)|\berror TS\d+:/.test(line)) ?? lines.at(-1)
  );
}

export function formatSeconds(ms: number): string {
  return `${Math.round(ms / 1000)} s`;
}
