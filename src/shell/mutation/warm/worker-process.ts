// Starts the host and worker programs of a warm run, and exchanges messages with them.
import * as path from "node:path";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import { getAssetPath } from "../../platform/assets.ts";
import { type ProcessHandle, spawnProcess } from "../../platform/process-runner.ts";
import type { Workspace } from "../../workspace/copy.ts";
import type { WarmLauncher } from "../runners/descriptors.ts";
import { getScriptEnvironment } from "../runners/script.ts";

export interface WorkerLaunchContext {
  readonly workspace: Workspace;
  readonly runner: Runner;
  readonly launcher: WarmLauncher;
}

/** The suite cannot run warm, so the cold engine takes over. The summary gives `reason`, if there is one. */
export class WarmUnavailable extends Data.TaggedError("WarmUnavailable")<{ readonly reason?: string }> {}

const V8_FLAGS = [
  // Each test run creates the project's classes and closures anew, which discards what V8 has optimised for the old ones.
  // Delaying optimisation tenfold saves a fifth of the CPU time.
  "--invocation-count-for-turbofan=30000",
  // A full garbage collection also discards optimised code, and V8's default initial heap makes them frequent. A larger
  // heap would be slightly faster, but long runs would fill it and need twice the memory of short ones.
  "--initial-old-space-size=112",
];

const MAX_TIMER_MS = 2 ** 31 - 1;

interface ProgramOptions {
  readonly nodeArgs: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string>>;
  readonly isWorker: boolean;
}

/** Starts the bundled `program` in the copy, as the test script would start the runner. It gets `argument` as JSON. */
export function launchProgram(
  { workspace, runner }: WorkerLaunchContext,
  program: string,
  argument: object,
  { nodeArgs, env, isWorker }: ProgramOptions,
): Effect.Effect<ProcessHandle, ProbeError, Scope.Scope> {
  return spawnProcess({
    command: process.execPath,
    args: [...V8_FLAGS, ...runner.nodeArgs, ...nodeArgs, getAssetPath(program), JSON.stringify(argument)],
    cwd: path.join(workspace.root, runner.dir),
    env: { ...getScriptEnvironment(workspace, runner), ...env },
    ipc: true,
    confinement: workspace.confinement && { ...workspace.confinement, isWorker },
  });
}

/** Why no reply came. */
export interface MissingReply {
  readonly probe: "exited" | "silent";
}

/**
 * Sends `request` and waits for the first message that `isReply`. Any other message of probe's restarts `timeoutMs`.
 * Messages that tests send are ignored.
 */
export function sendRequest<Reply extends { readonly probe: string }>(
  { raw }: ProcessHandle,
  request: object,
  isReply: (message: Reply) => boolean,
  timeoutMs: number,
): Effect.Effect<Reply | MissingReply> {
  return Effect.callback<Reply | MissingReply>((resume) => {
    const stopListening = (): void => {
      clearTimeout(timer);
      raw.off("message", onMessage).off("exit", onExit);
    };
    const finish = (reply: Reply | MissingReply): void => {
      stopListening();
      resume(Effect.succeed(reply));
    };
    const onMessage = (message: Reply | null): void => {
      if (typeof message?.probe !== "string") return;
      if (isReply(message)) finish(message);
      else timer.refresh();
    };
    const onExit = (): void => finish({ probe: "exited" });
    const timer = setTimeout(() => finish({ probe: "silent" }), Math.min(timeoutMs, MAX_TIMER_MS));
    raw.on("message", onMessage).on("exit", onExit);
    if (raw.exitCode === null && raw.signalCode === null) raw.send(request);
    else onExit();
    return Effect.sync(stopListening);
  });
}
