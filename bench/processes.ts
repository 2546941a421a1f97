import { execFileSync } from "node:child_process";
import * as fs from "node:fs";

export const SAMPLE_INTERVAL_MS = 100;

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly residentKb: number;
  /** Peak resident memory where the system reports it, and otherwise `residentKb`. */
  readonly peakKb: number;
}

/** Returns the process `rootPid` and its descendants, in breadth-first order. */
export function listProcessTree(rootPid: number): ProcessInfo[] {
  const all = process.platform === "linux" ? readProcFileSystem() : readPsOutput();
  const tree = all.filter(({ pid }) => pid === rootPid);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

/** Reads `/proc` directly, because starting `ps` for each sample would take CPU time from the measured process. */
function readProcFileSystem(): ProcessInfo[] {
  return fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
        const readField = (name: string) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);
        return {
          pid: Number(pid),
          parent: readField("PPid"),
          residentKb: readField("VmRSS"),
          peakKb: readField("VmHWM"),
        };
      } catch {
        return []; // The process exited after `/proc` was listed.
      }
    });
}

function readPsOutput(): ProcessInfo[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const [pid = 0, parent = 0, residentKb = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, residentKb, peakKb: residentKb };
  });
}
