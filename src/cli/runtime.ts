import { constants } from "node:os";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import type { ProbeError } from "../core/errors/probe-error.ts";
import { withProgress } from "./output/progress.ts";
import { type CliResult, createErrorResult, relativizeErrorPaths } from "./output/result.ts";

const TERMINATION_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const KEEP_ALIVE_INTERVAL_MS = 2 ** 30;

/**
 * Runs `program`, and resolves with its result. Never rejects. A signal or an uncaught exception interrupts `program`,
 * and the promise resolves only after its finalizers have run, even if more signals arrive. After that, a signal exits
 * the process immediately.
 *
 * `NodeRuntime.runMain` is not used: it exits with 130 for SIGTERM too, and does not handle SIGHUP.
 */
export function runCommand(
  program: Effect.Effect<CliResult, ProbeError>,
  resumeHint = "Run it again.",
): Promise<CliResult> {
  const { promise, resolve } = Promise.withResolvers<CliResult>();
  let abortResult: CliResult | undefined;
  const abortProgram = (result: CliResult): void => {
    abortResult ??= result;
    if (fiber.pollUnsafe() === undefined) fiber.interruptUnsafe();
    else process.exit(abortResult.exitCode);
  };
  for (const signal of TERMINATION_SIGNALS) {
    process.on(signal, () => abortProgram(createSignalResult(signal, resumeHint)));
  }
  process.on("uncaughtException", (error) => abortProgram(createDefectResult(Cause.die(error))));
  // Signal handlers do not keep the event loop alive, and Node must not exit before the finalizers have run.
  const keepAliveTimer = setInterval(() => {}, KEEP_ALIVE_INTERVAL_MS);
  const fiber = Effect.runFork(withProgress(program));
  fiber.addObserver((exit) => {
    clearInterval(keepAliveTimer);
    resolve(abortResult ?? (Exit.isSuccess(exit) ? exit.value : createFailureResult(exit.cause)));
  });
  return promise;
}

/** The error appears in the JSON output only. */
function createSignalResult(signal: (typeof TERMINATION_SIGNALS)[number], next: string): CliResult {
  const error = { code: "interrupted", message: `Cannot finish the run: stopped by ${signal}`, next };
  return { ...createErrorResult(error, 128 + constants.signals[signal]), error: undefined };
}

function createFailureResult(cause: Cause.Cause<ProbeError>): CliResult {
  return Option.match(Cause.findErrorOption(cause), {
    onSome: (error) => createErrorResult(relativizeErrorPaths(error)),
    onNone: () => createDefectResult(cause),
  });
}

function createDefectResult(cause: Cause.Cause<unknown>): CliResult {
  return createErrorResult({
    code: "internal-error",
    message: `Cannot finish the run: ${Cause.pretty(cause)}`,
    next: "This is a bug in probe. Please report it with the text above.",
  });
}
