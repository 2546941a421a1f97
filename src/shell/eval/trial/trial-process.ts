import * as Effect from "effect/Effect";
import { createJsonLineSplitter } from "../../../core/eval/model/metric-lines.ts";
import { type Excerpt, EMPTY_EXCERPT, appendToExcerpt, formatExcerpt } from "../../../core/text/excerpt.ts";
import type { GuardEvent } from "../../../core/sandbox/protocol.ts";
import { MAX_OUTPUT_LENGTH } from "../../platform/node-process.ts";
import { type ProcessCommand, type ProcessExit, runProcess } from "../../platform/process-runner.ts";

export interface TrialProcessOptions extends ProcessCommand {
  readonly timeoutMs: number;
  /** Kills the process when it resolves. */
  readonly stop?: Promise<void>;
  readonly onGuardEvents?: ((events: ReadonlyArray<GuardEvent>) => void) | undefined;
  readonly onStdout?: (chunk: string) => void;
  /** Called with each line of stdout that may contain a JSON object. */
  readonly onLine?: ((line: string) => void) | undefined;
}

export interface TrialProcessResult extends ProcessExit {
  readonly cause: "exit" | "timeout" | "stop" | "not_started";
  /** The first and last lines of the interleaved stdout and stderr, or the spawn error. Not masked. */
  readonly output: string;
  /** Like `output`, for stderr only. */
  readonly stderr: string;
}

/**
 * `runProcess` for trials: it uses bounded memory, also kills detached descendants, keeps only complete lines of
 * output, and returns a spawn error as a result.
 */
export function runTrialProcess(options: TrialProcessOptions): Effect.Effect<TrialProcessResult> {
  const { onStdout, onLine, onGuardEvents, ...command } = options;
  return Effect.gen(function* () {
    const splitLines = createJsonLineSplitter();
    let [output, stderr] = [EMPTY_EXCERPT, EMPTY_EXCERPT];
    const result = yield* runProcess({
      ...command,
      killsDetached: true,
      discardStdout: true,
      onStdout: (chunk) => {
        output = appendToExcerpt(output, chunk, MAX_OUTPUT_LENGTH);
        onStdout?.(chunk);
        if (onLine) for (const line of splitLines(chunk)) onLine(line);
      },
      onStderr: (chunk) => {
        output = appendToExcerpt(output, chunk, MAX_OUTPUT_LENGTH);
        stderr = appendToExcerpt(stderr, chunk, MAX_OUTPUT_LENGTH);
      },
    });
    const { timedOut, stopped, guardEvents, stdout: _, ...exit } = result;
    if (onLine) for (const line of splitLines("\n")) onLine(line);
    onGuardEvents?.(guardEvents);
    const cause: TrialProcessResult["cause"] = timedOut ? "timeout" : stopped ? "stop" : "exit";
    return { ...exit, cause, output: formatCompleteLines(output), stderr: formatCompleteLines(stderr) };
  }).pipe(
    Effect.catch(({ message }) =>
      Effect.succeed<TrialProcessResult>({
        cause: "not_started",
        code: null,
        signal: null,
        output: message,
        stderr: message,
      }),
    ),
  );
}

/** Drops truncated lines, because masking cannot recognize a partial secret. */
function formatCompleteLines(excerpt: Excerpt): string {
  if (excerpt.omittedCount === 0) return formatExcerpt(excerpt);
  const head = excerpt.head.slice(0, Math.max(0, excerpt.head.lastIndexOf("\n")));
  const tail = excerpt.tail.replace(/^[^\n]*\n?/, "");
  const removedLength = excerpt.head.length - head.length + excerpt.tail.length - tail.length;
  return formatExcerpt({ head, tail, omittedCount: excerpt.omittedCount + removedLength });
}
