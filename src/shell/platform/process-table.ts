import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { MARK_VARIABLE } from "../../core/sandbox/protocol.ts";

/** Enough for processes that start others while they are being killed. */
const MAX_SWEEP_COUNT = 10;

/** Lists the processes in `/proc`, which only Linux has. */
export function listProcessIds(): number[] {
  return fs.existsSync("/proc/self") ? fs.readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/** Reads `/proc/<pid>/<name>`. Returns an empty string if the process has ended or belongs to another user. */
export function readProcessFile(pid: number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** Kills each process whose `MARK_VARIABLE` starts with `markPrefix`, whatever group it has moved to. */
export function killMarkedProcesses(markPrefix: string, excludedPids: ReadonlyArray<number> = []): void {
  const skipped = new Set(excludedPids);
  for (let sweep = 0; sweep < MAX_SWEEP_COUNT; sweep++) {
    const found = findProcessesByEnvironment(`${MARK_VARIABLE}=${markPrefix}`, skipped);
    if (found.length === 0) return;
    for (const pid of found) {
      skipped.add(pid);
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // The process has already exited.
      }
    }
  }
}

/** Windows does not show the environment of another process. */
function findProcessesByEnvironment(text: string, skipped: ReadonlySet<number>): number[] {
  if (process.platform !== "darwin") {
    return listProcessIds().filter((pid) => !skipped.has(pid) && readProcessFile(pid, "environ").includes(text));
  }
  const { stdout } = spawnSync("/bin/ps", ["-xEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: Infinity });
  const lines = stdout.split("\n").filter((line) => line.includes(text));
  return lines.map((line) => Number.parseInt(line)).filter((pid) => !skipped.has(pid));
}

/** Returns true if no process with `pid` exists on this host. On Linux, a zombie counts as dead. */
export function isProcessDead(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform === "linux" && /\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
