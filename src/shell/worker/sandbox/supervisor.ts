import { spawn } from "node:child_process";
import fs from "node:fs";
import { CONTROL_FD, ENV_PREFIX, type GuardConfig } from "../../../core/sandbox/protocol.ts";
import { listProcessIds, readProcessFile } from "../../platform/process-table.ts";
import { callKernel, libc, requireSuccess, setProcessOption } from "./libc.ts";
import { mountPackages } from "./mounts.ts";
import { answerSyscall, installSeccompFilter } from "./syscall-listener.ts";
import { openWriteGuard } from "./write-guard.ts";

const POLLIN = 1;
const WNOHANG = 1;
const SIGKILL = 9;
const COMMAND_NOT_FOUND = 127;

/**
 * Runs a command on Linux under the kernel's write guard, kills all of its descendants when it ends, and then exits as
 * it did. The command is also ended when `CONTROL_FD` closes, as it does when probe dies. The event loop never runs.
 */
export function supervise([configFile, cwd, command, ...args]: ReadonlyArray<string>): void {
  const config: GuardConfig = JSON.parse(fs.readFileSync(configFile!, "utf8"));
  const guard = openWriteGuard(config);
  mountPackages(config);
  // Orphans become children of this process, whatever their session, group or environment.
  setProcessOption("setChildSubreaper", 1n);
  const listener = installSeccompFilter();
  const stdio = process.channel ? [0, 1, 2, 3] : [0, 1, 2];
  const { pid } = spawn(command!, args, { cwd, env: getCommandEnvironment(), stdio });
  if (pid === undefined) {
    fs.writeSync(2, `Error: cannot start ${command} in ${cwd}\n`);
    return libc._exit(COMMAND_NOT_FOUND);
  }

  const exitDescriptor = requireSuccess("pidfd_open", callKernel("pidfd_open", BigInt(pid)));
  // An array of `struct pollfd`: the descriptor, then the requested and the returned events.
  const pollSet = new Int32Array([listener, POLLIN, CONTROL_FD, POLLIN, exitDescriptor, POLLIN]);
  const isReady = (index: number): boolean => pollSet[2 * index + 1]! >>> 16 !== 0;
  let status: number | undefined;
  while (status === undefined) {
    // SIGCHLD interrupts the wait when an orphan has ended.
    const readyCount = libc.poll(pollSet, 3n, -1);
    if (readyCount < 0 || isReady(2)) status = reapChildren(pid);
    else if (isReady(1) || !answerSyscall(listener, guard)) status = SIGKILL;
  }
  killDescendants();
  exitWithStatus(status);
}

function getCommandEnvironment(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env).filter(([name]) => name.startsWith(ENV_PREFIX));
  return {
    ...Object.fromEntries(entries.map(([name, value]) => [name.slice(ENV_PREFIX.length), value])),
    ...(process.channel && { NODE_CHANNEL_FD: "3", NODE_CHANNEL_SERIALIZATION_MODE: "json" }),
  };
}

/** Collects every child that has ended. Returns the wait status of `commandPid`, if it is among them. */
function reapChildren(commandPid: number): number | undefined {
  const status = new Int32Array(1);
  for (let pid; (pid = libc.waitpid(-1, status, WNOHANG)) > 0;) if (pid === commandPid) return status[0];
  return undefined;
}

/** Kills one generation at a time, since the children of a killed child become children of this process. */
function killDescendants(): void {
  for (let pid; (pid = libc.waitpid(-1, null, WNOHANG)) >= 0;) {
    if (pid > 0) continue;
    const children = listProcessIds().filter((id) =>
      readProcessFile(id, "status").includes(`\nPPid:\t${process.pid}\n`),
    );
    for (const child of children) process.kill(child, "SIGKILL");
    for (const child of children) libc.waitpid(child, null, 0);
  }
}

function exitWithStatus(status: number): void {
  const signal = status & 0x7f;
  if (signal !== 0) {
    setProcessOption("setDumpable", 0n);
    libc.signal(signal, null);
    process.kill(process.pid, signal);
  }
  libc._exit((status >> 8) & 0xff);
}
