// The live implementation of `ProcessRunner`, on `node:child_process`.
import { type ChildProcess, spawn } from "node:child_process";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { CONTROL_FD } from "../../core/sandbox/protocol.ts";
import { EMPTY_EXCERPT, appendToExcerpt, formatExcerpt } from "../../core/text/excerpt.ts";
import { confineLaunch, type GuardHandle } from "./confinement.ts";
import { createProcessMark, DETACHED, killGroup, sendKill, watchGroup } from "./process-group.ts";
import { watchMemory } from "./process-memory.ts";
import type { ProcessHandle, ProcessCommand, ProcessExit } from "./process-runner.ts";

/** How many characters are kept from each end of a child's output. */
export const MAX_OUTPUT_LENGTH = 16_384;

/** How long a supervisor may take to kill its command before it is killed itself. */
const SUPERVISOR_TIMEOUT_MS = 10_000;

const NO_GUARD: GuardHandle = { takeEvents: () => [], markMutated: () => {} };

export function spawnNodeProcess(command: ProcessCommand): Effect.Effect<ProcessHandle, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const { confinement } = command;
    const isSupervised = confinement?.guard === "kernel";
    // A supervisor finds every descendant, with or without a mark.
    const mark = (command.killsDetached || confinement) && !isSupervised ? createProcessMark() : undefined;
    const markedCommand = { ...command, env: { ...command.env, ...mark?.env } };
    const { launch, handle } = confinement
      ? yield* confineLaunch(markedCommand, confinement)
      : { launch: markedCommand, handle: NO_GUARD };
    const supervision = { isSupervised, guard: handle, onExit: mark?.killAll };
    return yield* Effect.acquireRelease(startProcess({ ...command, ...launch }, supervision), (child) =>
      Effect.map(child.kill, () => {
        child.raw.stdout?.destroy();
        child.raw.stderr?.destroy();
      }),
    );
  });
}

interface Supervision {
  /** Whether the started program is a supervisor, which kills its descendants when `CONTROL_FD` closes. */
  readonly isSupervised: boolean;
  readonly guard: GuardHandle;
  readonly onExit: (() => void) | undefined;
}

function startProcess(
  { command, args, cwd, env, ipc, input, encoding = "utf8" }: ProcessCommand,
  supervision: Supervision,
): Effect.Effect<ProcessHandle, ProbeError> {
  const createSpawnError = (cause: unknown) =>
    new ProbeError({
      code: "spawn-failed",
      cause,
      message: `Cannot start ${command}: ${cause instanceof Error ? cause.message : String(cause)}`,
      next: `Check that ${command} is installed and on the PATH, and that ${cwd} exists.`,
    });
  const spawned = Effect.try({
    try: () =>
      spawn(command, args, {
        cwd,
        env,
        detached: DETACHED,
        windowsHide: true,
        stdio: [
          input === undefined ? "ignore" : "pipe",
          "pipe",
          "pipe",
          ipc ? "ipc" : "ignore",
          supervision.isSupervised ? "pipe" : "ignore",
        ],
      }),
    catch: createSpawnError,
  });
  return Effect.flatMap(spawned, (raw) =>
    Effect.callback<ProcessHandle, ProbeError>((resume) => {
      if (raw.pid === undefined) raw.once("error", (cause) => resume(Effect.fail(createSpawnError(cause))));
      else resume(Effect.succeed(createProcessHandle(raw, raw.pid, input, encoding, supervision)));
    }),
  );
}

function createProcessHandle(
  raw: ChildProcess,
  pid: number,
  input: string | undefined,
  encoding: BufferEncoding,
  { isSupervised, guard, onExit }: Supervision,
): ProcessHandle {
  let supervisorTimer: NodeJS.Timeout | undefined;
  const requestKill = (): void => {
    if (!isSupervised) return killGroup(pid);
    if (raw.exitCode !== null || raw.signalCode !== null) return;
    raw.stdio[CONTROL_FD]?.destroy();
    supervisorTimer ??= setTimeout(() => sendKill(pid), SUPERVISOR_TIMEOUT_MS);
  };
  // The watchdog would kill a supervisor before it has killed its descendants.
  if (isSupervised) raw.stdio[CONTROL_FD]?.on("error", () => {});
  else watchGroup(pid);
  let outputExcerpt = EMPTY_EXCERPT;
  for (const stream of [raw.stdout, raw.stderr]) {
    stream?.setEncoding(encoding).on("data", (chunk: string) => {
      outputExcerpt = appendToExcerpt(outputExcerpt, chunk, MAX_OUTPUT_LENGTH);
    });
  }
  // Writing to a dead child emits an error event. The exit event already reports that.
  raw.on("error", () => {});
  raw.stdin?.on("error", () => {}).end(input);
  let memoryLimitError: string | undefined;
  const stopWatchingMemory = watchMemory(pid, (reason) => {
    memoryLimitError = reason;
    requestKill();
  });
  const exitPromise = new Promise<ProcessExit>((resolve) => {
    raw.once("exit", (code, signal) => {
      stopWatchingMemory();
      clearTimeout(supervisorTimer);
      if (isSupervised) sendKill(pid);
      else killGroup(pid);
      onExit?.();
      resolve({ code, signal, ...(memoryLimitError && { memoryLimitError }) });
    });
  });
  const exited = Effect.promise(() => exitPromise);
  const kill = Effect.suspend(() => {
    requestKill();
    return Effect.asVoid(exited);
  });
  return { raw, guard, exited, kill, output: () => formatExcerpt(outputExcerpt) };
}
