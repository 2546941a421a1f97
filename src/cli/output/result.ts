import { sep } from "node:path";
import { type ErrorDetails, createErrorJson } from "../../core/report/shared/error-details.ts";
import type { TerminalStyle } from "../../core/text/format.ts";

/** The exit code and output of a command. Only one of `toText` and `toJson` is called, depending on `--json`. */
export interface CliResult {
  readonly exitCode: number;
  readonly toText: (style: TerminalStyle) => string;
  readonly toJson: () => unknown;
  /** Workflow commands for a CI runner. Printed before the text, or on stderr if stdout is JSON. */
  readonly annotations?: string | undefined;
  /** Printed on stderr after the text. */
  readonly error?: ErrorDetails | undefined;
}

/** Returns the result of a command that failed with `error`. */
export function createErrorResult(error: ErrorDetails, exitCode = 2): CliResult {
  return { exitCode, toText: () => "", toJson: () => createErrorJson(error), error };
}

/** Makes the absolute paths in the message of a `file-system` error relative to the working directory. */
export function relativizeErrorPaths({ code, message, next }: ErrorDetails): ErrorDetails {
  if (code !== "file-system") return { code, message, next };
  const removeCwd = (text: string, delimiter: string) => text.replaceAll(delimiter + process.cwd() + sep, delimiter);
  return { code, message: [" ", "'"].reduce(removeCwd, message), next };
}
