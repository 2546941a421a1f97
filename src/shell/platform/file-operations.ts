import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import { decodeTextLossy } from "../../core/text/decode.ts";
import { ProbeError } from "../../core/errors/probe-error.ts";

const BATCH_DURATION_MS = 20;
const MIN_FREE_BYTES = 2 ** 20;
const DISK_FULL_HINT = "Free some space on that disk, or set TMPDIR to put temporary copies on another disk.";

/** Runs the synchronous file `operation`. If it throws, fails with "Cannot <action>: <system error>". */
export function tryFileOperation<A>(action: string, operation: () => A): Effect.Effect<A, ProbeError> {
  return Effect.try({
    try: operation,
    catch: (cause) =>
      new ProbeError({
        code: "file-system",
        cause,
        message: `Cannot ${action}: ${cause instanceof Error ? cause.message : String(cause)}`,
        next: /^(ENOSPC|EDQUOT)$/.test((cause as NodeJS.ErrnoException | undefined)?.code ?? "")
          ? DISK_FULL_HINT
          : "Check the path, its permissions and the free space on the disk.",
      }),
  });
}

/** Fails if the disk of `directory` has under `MIN_FREE_BYTES` free, because that may be why a command just failed. */
export function failIfDiskFull(directory: string): Effect.Effect<void, ProbeError> {
  const isFull = ({ blocks, bavail, bsize }: fs.StatsFs): boolean => blocks > 0 && bavail * bsize < MIN_FREE_BYTES;
  const message = `Cannot trust a failure: the disk that contains ${directory} is full`;
  return Effect.matchEffect(
    Effect.try(() => isFull(fs.statfsSync(directory))),
    {
      onFailure: () => Effect.void,
      onSuccess: (full) =>
        full ? new ProbeError({ code: "file-system", message, next: DISK_FULL_HINT }) : Effect.void,
    },
  );
}

/** Like `tryFileOperation`, for a long `operation`. It can be interrupted at each `yield`. */
export function runInBatches<A>(action: string, operation: Iterator<void, A>): Effect.Effect<A, ProbeError> {
  const runBatch = tryFileOperation(action, () => {
    const deadline = performance.now() + BATCH_DURATION_MS;
    let step = operation.next();
    while (!step.done && performance.now() < deadline) step = operation.next();
    return step;
  });
  const yieldToEventLoop = Effect.callback<void>((resume) => void setImmediate(() => resume(Effect.void)));
  const runRemainingBatches: Effect.Effect<A, ProbeError> = Effect.flatMap(runBatch, (step) =>
    step.done ? Effect.succeed(step.value) : Effect.andThen(yieldToEventLoop, runRemainingBatches),
  );
  return runRemainingBatches;
}

/** Returns the text of `file` without a byte order mark, or `undefined` if it does not exist. */
export function readTextIfExists(file: string): string | undefined {
  return fs.existsSync(file) ? decodeTextLossy(fs.readFileSync(file)) : undefined;
}
