import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { isMetadataPath } from "../files/file-listing.ts";
import { ensureDirectory } from "../../platform/file-tree.ts";

/** The coarsest timestamp resolution among common file systems. */
const MAX_CTIME_TICK_MS = 2000;

/** The metadata of each file and symlink in a tree, by relative path. It includes ctime, which cannot be set back. */
export type FileStats = ReadonlyMap<string, Pick<fs.Stats, "ino" | "ctimeMs" | "size" | "mode">>;

/** The paths that may differ between two `FileStats`. All other paths are unchanged. */
export interface ChangedPaths {
  readonly written: ReadonlyArray<string>;
  readonly removed: ReadonlyArray<string>;
}

/** Stats every file and symlink under `root`, without following symlinks. Makes unreadable directories accessible. */
export function readFileStats(root: string): Effect.Effect<FileStats, ProbeError> {
  function* walkTree(): Generator<void, FileStats> {
    const fileStats = new Map<string, fs.Stats>();
    const pending = [""];
    for (let prefix = pending.pop(); prefix !== undefined; prefix = pending.pop()) {
      for (const name of fs.readdirSync(`${root}/${prefix}`)) {
        const file = prefix + name;
        const stats = isMetadataPath(file) ? undefined : fs.lstatSync(`${root}/${file}`, { throwIfNoEntry: false });
        if (stats?.isDirectory()) {
          if ((stats.mode & 0o500) !== 0o500) ensureDirectory(`${root}/${file}`);
          pending.push(`${file}/`);
        } else if (stats?.isFile() || stats?.isSymbolicLink()) fileStats.set(file, stats);
      }
      yield;
    }
    return fileStats;
  }
  return runInBatches(`read ${root}`, walkTree());
}

/**
 * Waits until the file system's clock passes the newest ctime in `fileStats`, because a write within the same tick
 * would not change a ctime. Reads the clock by touching `clockDirectory`.
 */
export function waitForCtimeTick(fileStats: FileStats, clockDirectory: string): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    let newestCtimeMs = 0;
    for (const { ctimeMs } of fileStats.values()) newestCtimeMs = Math.max(newestCtimeMs, ctimeMs);
    const readCurrentCtime = tryFileOperation(`read the time of ${clockDirectory}`, () => {
      fs.chmodSync(clockDirectory, 0o700);
      return fs.statSync(clockDirectory).ctimeMs;
    });
    const deadline = performance.now() + MAX_CTIME_TICK_MS;
    while ((yield* readCurrentCtime) <= newestCtimeMs && performance.now() < deadline) yield* Effect.sleep(1);
  });
}

export function diffFileStats(before: FileStats, after: FileStats): ChangedPaths {
  const written: string[] = [];
  for (const [file, { ino, ctimeMs, size, mode }] of after) {
    const previous = before.get(file);
    if (previous?.ino !== ino || previous.ctimeMs !== ctimeMs || previous.size !== size || previous.mode !== mode)
      written.push(file);
  }
  return { written, removed: [...before.keys()].filter((file) => !after.has(file)) };
}
