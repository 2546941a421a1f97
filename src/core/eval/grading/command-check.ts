import { maskSecrets } from "../../secrets/mask.ts";
import type { GradingCheck } from "./verdict.ts";

/** The maximum number of trailing output characters in a trial's `detail`. */
const MAX_OUTPUT_LENGTH = 2000;

export interface ShellCommandResult {
  readonly ending: "ok" | "failed" | "timeout" | "not_started";
  readonly code: number | null;
  readonly signal: string | null;
  readonly memoryLimitError?: string;
  readonly output: string;
}

/** Describes the exit of a failed process, such as "exited with code 1". */
export function describeExit({
  code,
  signal,
  memoryLimitError,
}: Omit<ShellCommandResult, "ending" | "output">): string {
  if (memoryLimitError !== undefined) return `was terminated, because ${memoryLimitError}`;
  return signal === null ? `exited with code ${code}` : `was terminated by ${signal}`;
}

/** Converts `result` to a check. `subject` names the command in the message, such as "The grader `x`". */
export function createCommandCheck(
  subject: string,
  result: ShellCommandResult,
  timeoutMs: number,
  secrets: ReadonlyArray<string>,
): GradingCheck {
  if (result.ending === "ok") return { status: "passed" };
  const description = {
    not_started: "could not start",
    timeout: `timed out after ${timeoutMs} ms`,
    failed: describeExit(result),
  }[result.ending];
  const status = result.ending === "not_started" ? "not_started" : "failed";
  return { status, detail: appendOutputTail(`${subject} ${description}.`, result.output, secrets) };
}

/** Appends the tail of `output` to `message`. It masks `secrets` before truncating, so no partial secret remains. */
export function appendOutputTail(message: string, output: string, secrets: ReadonlyArray<string>): string {
  return `${maskSecrets(message, secrets)}\n${maskSecrets(output, secrets).trim().slice(-MAX_OUTPUT_LENGTH)}`.trim();
}

/**
 * Returns true if the last line of `stderr` is a shell error about a program at a relative path, which the target may
 * have been expected to create.
 */
export function isRelativeProgramError(stderr: string): boolean {
  return /: [^/:\n][^:\n]*\/[^:\n]*: [^:\n]+$/.test(stderr.trimEnd().split("\n").at(-1)!);
}
