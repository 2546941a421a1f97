import { formatErrorDetails } from "../../core/report/shared/error-details.ts";
import {
  formatJsonDocument,
  type TerminalStyle,
  createTerminalStyle,
  escapeCiCommands,
} from "../../core/text/format.ts";
import { type CliResult, createErrorResult } from "./result.ts";

/** Returns true if `stream` is a terminal that supports cursor movement. */
export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

/**
 * Prints `result`, and resolves with the exit code once the output is flushed. `EPIPE`, as when piped to `head`, leaves
 * the exit code unchanged. Any other write error on stdout makes it 2.
 */
export async function printResult(result: CliResult, isJson: boolean): Promise<number> {
  const { stdout, stderr } = process;
  const { annotations = "", error } = result;
  const body = escapeCiCommands(isJson ? formatJsonDocument(result.toJson()) : result.toText(getStreamStyle(stdout)));
  if (isJson) await writeToStream(stderr, annotations);
  const writeError = await writeToStream(stdout, isJson ? body : annotations + body);
  if (error && !isJson)
    await writeToStream(stderr, escapeCiCommands(formatErrorDetails(error, getStreamStyle(stderr))));
  if (!writeError || writeError.code === "EPIPE" || result.exitCode >= 2) return result.exitCode;
  const message = `Cannot write to standard output: ${writeError.message}`;
  const next = "Redirect the output to a writable destination.";
  return printResult(createErrorResult({ code: "write-failed", message, next }), false);
}

/** Writes `text` to `stream`, and resolves with the write error, if any. Never rejects. */
export function writeToStream(
  stream: NodeJS.WriteStream,
  text: string,
): Promise<NodeJS.ErrnoException | null | undefined> {
  if (text === "") return Promise.resolve(undefined);
  if (!stream.listeners("error").includes(ignoreErrorEvent)) stream.on("error", ignoreErrorEvent);
  return new Promise((resolve) => stream.write(text, resolve));
}

/** An `error` event with no listener would throw. The callback of `write` receives the same error. */
function ignoreErrorEvent(): void {}

function getStreamStyle(stream: NodeJS.WriteStream): TerminalStyle {
  return createTerminalStyle(isInteractive(stream) && !process.env.NO_COLOR);
}
