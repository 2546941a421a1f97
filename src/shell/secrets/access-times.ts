import * as fs from "node:fs";
import * as path from "node:path";

// A copied file starts with an access time older than its modification time, so the first read by any process updates
// it, also under `relatime`. That covers the runner's configuration, global set-up, child processes and cold runs.

/** Returns true if reading a file in `directory` updates its access time, which a `noatime` mount does not. */
export function recordsAccessTimes(directory: string): boolean {
  const file = path.join(directory, "access-time-check");
  try {
    fs.writeFileSync(file, "check");
    fs.utimesSync(file, 1, 2);
    fs.readFileSync(file);
    const { atimeMs, ctimeMs } = fs.statSync(file);
    return atimeMs >= ctimeMs;
  } catch {
    return false;
  }
}

/**
 * Returns true if `file`, which was copied before `copiedAtMs`, has been read since. One that was changed, restored or
 * removed counts as read, because its access time is lost.
 */
export function wasAccessed(file: string, copiedAtMs: number): boolean {
  try {
    const { atimeMs, ctimeMs } = fs.lstatSync(file);
    return atimeMs >= ctimeMs || Math.floor(ctimeMs) > copiedAtMs;
  } catch {
    return true;
  }
}
