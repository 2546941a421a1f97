import type { ChildProcess } from "node:child_process";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { GuardEvent } from "../../core/sandbox/protocol.ts";
import type { Confinement, GuardHandle, ProcessLaunch } from "./confinement.ts";
import { spawnNodeProcess } from "./node-process.ts";

/** How long pipes are read after exit, if a process that left the group keeps them open. */
const DRAIN_TIMEOUT_MS = 200;

export interface ProcessCommand extends ProcessLaunch {
  /** Runs it under the write guard, which implies `killsDetached`. */
  readonly confinement?: Confinement | undefined;
  /** Whether descendants that have left its process group are killed with it too. */
  readonly killsDetached?: boolean;
  /** Opens a Node IPC channel, for `raw.send` and `raw.on("message")`. */
  readonly ipc?: boolean;
  /** The complete standard input. */
  readonly input?: string;
  /** The encoding of stdout and stderr. `latin1` maps each byte to one character. */
  readonly encoding?: "utf8" | "latin1";
}

export interface ProcessExit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** The reason, if the process was killed for exceeding the memory limit. */
  readonly memoryLimitError?: string;
}

export interface ProcessHandle {
  readonly raw: ChildProcess;
  readonly guard: GuardHandle;
  /** Waits for the child's exit, not for its pipes to close. */
  readonly exited: Effect.Effect<ProcessExit>;
  /** Returns the head and tail of the interleaved stdout and stderr so far. */
  readonly output: () => string;
  /** Kills the child and its process group, and waits for its exit. */
  readonly kill: Effect.Effect<void>;
}

export interface ProcessResult extends ProcessExit {
  readonly timedOut: boolean;
  /** Present if `stop` resolved before the exit and the timeout. */
  readonly stopped?: true;
  readonly guardEvents: ReadonlyArray<GuardEvent>;
  /** The head and tail of the interleaved stdout and stderr. */
  readonly output: string;
  /** The complete stdout, or an empty string with `discardStdout`. */
  readonly stdout: string;
}

export interface RunProcessOptions extends ProcessCommand {
  readonly timeoutMs?: number | undefined;
  /** Does not buffer stdout. Use it for a program whose output is unbounded. */
  readonly discardStdout?: boolean | undefined;
  /** Kills the process when it resolves. */
  readonly stop?: Promise<void> | undefined;
  readonly onStdout?: ((chunk: string) => void) | undefined;
  readonly onStderr?: ((chunk: string) => void) | undefined;
}

/** Starts every process that a job needs. */
export interface ProcessRunner {
  /**
   * Starts a program without a shell, in a process group of its own. The group is killed when the child exits, when
   * the scope closes, when it exceeds the memory limit, and when this process dies, even by SIGKILL.
   */
  readonly spawn: (command: ProcessCommand) => Effect.Effect<ProcessHandle, ProbeError, Scope.Scope>;
}

/** The `ProcessRunner` service. Its default starts real processes, and a layer can replace or wrap it. */
export const ProcessRunner = Context.Reference<ProcessRunner>("probe/ProcessRunner", {
  defaultValue: () => ({ spawn: spawnNodeProcess }),
});

/** Starts `command` through the current `ProcessRunner`. */
export function spawnProcess(command: ProcessCommand): Effect.Effect<ProcessHandle, ProbeError, Scope.Scope> {
  return ProcessRunner.use((runner) => runner.spawn(command));
}

/** Runs `command` until it exits, or kills it after `command.timeoutMs`. Any exit code is a success. */
export function runProcess(command: RunProcessOptions): Effect.Effect<ProcessResult, ProbeError> {
  return Effect.gen(function* () {
    const child = yield* spawnProcess(command);
    let stdout = "";
    if (!command.discardStdout) child.raw.stdout?.on("data", (chunk: string) => (stdout += chunk));
    if (command.onStdout) child.raw.stdout?.on("data", command.onStdout);
    if (command.onStderr) child.raw.stderr?.on("data", command.onStderr);
    const closed = new Promise<void>((resolve) => child.raw.once("close", () => resolve()));
    const cause = yield* waitForEnd(child, command);
    yield* child.kill;
    yield* drainPipes(closed);
    const exit = yield* child.exited;
    return {
      ...exit,
      timedOut: cause === "timeout",
      ...(cause === "stop" && { stopped: true as const }),
      output: child.output(),
      stdout,
      guardEvents: child.guard.takeEvents(),
    };
  }).pipe(Effect.scoped);
}

function waitForEnd(
  child: ProcessHandle,
  { timeoutMs, stop }: RunProcessOptions,
): Effect.Effect<"exit" | "timeout" | "stop"> {
  const events: Effect.Effect<"exit" | "timeout" | "stop">[] = [Effect.as(child.exited, "exit")];
  if (timeoutMs !== undefined) events.push(Effect.as(Effect.sleep(timeoutMs), "timeout"));
  if (stop !== undefined) events.push(Effect.promise(() => stop.then(() => "stop" as const)));
  return events.length === 1 ? events[0]! : Effect.raceAll(events);
}

/** `cmd.exe` has quoting rules of its own, which Node knows. */
const CMD_LAUNCHER_SCRIPT = `process.exit(child_process.spawnSync(process.argv[1], { shell: true, stdio: "inherit" }).status ?? 1)`;

/** Returns the program and arguments that run `commandLine` in the system shell. */
export function createShellCommand(commandLine: string): Pick<ProcessCommand, "command" | "args"> {
  return process.platform === "win32"
    ? { command: process.execPath, args: ["-e", CMD_LAUNCHER_SCRIPT, commandLine] }
    : { command: "/bin/sh", args: ["-c", commandLine] };
}

/** Waits until `closed` resolves, for at most `DRAIN_TIMEOUT_MS`. */
function drainPipes(closed: Promise<void>): Effect.Effect<void> {
  return Effect.callback<void>((resume) => {
    // On a busy machine the timer can be due before the pipes were polled. An immediate comes after the poll.
    const timer = setTimeout(() => setImmediate(() => resume(Effect.void)), DRAIN_TIMEOUT_MS);
    void closed.then(() => {
      clearTimeout(timer);
      resume(Effect.void);
    });
  });
}
