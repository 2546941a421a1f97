import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";

/** Lists every entry under `root` except `.probe`, with its mode and its content's digest or its link's target. */
export function fingerprintDirectory(root: string, subdirectory = ""): string[] {
  return fs
    .readdirSync(path.join(root, subdirectory))
    .map((name) => path.join(subdirectory, name))
    .filter((entry) => entry !== ".probe")
    .toSorted()
    .flatMap((entry) => {
      const absolutePath = path.join(root, entry);
      const stats = fs.lstatSync(absolutePath);
      const prefix = `${entry} ${stats.mode.toString(8)}`;
      if (stats.isDirectory()) return [prefix, ...fingerprintDirectory(root, entry)];
      if (stats.isSymbolicLink()) return `${prefix} ${fs.readlinkSync(absolutePath)}`;
      return `${prefix} ${createHash("sha256").update(fs.readFileSync(absolutePath)).digest("hex")}`;
    });
}

/** Returns the `pids` whose processes are running. A zombie is not running. */
export function filterRunningPids(pids: ReadonlyArray<number>): number[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const runningPids = lines.filter((line) => !/\sZ/.test(line)).map((line) => Number.parseInt(line));
  return pids.filter((pid) => runningPids.includes(pid));
}
