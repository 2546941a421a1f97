import * as fs from "node:fs";
import type { HarnessEntry } from "../../../core/harness/model/template.ts";
import { getParentPaths } from "../../../core/project/parent-paths.ts";

/**
 * Reads the `/`-separated `path` under `root` without following symbolic links. Returns `"blocked"` if an ancestor is a
 * link or a file, or if `path` is a pipe, socket or device. Throws on every error except `ENOENT`.
 *
 * A caller that reads many paths and writes none can share one `knownDirectories` set, to stat each ancestor once.
 */
export function readProjectEntry(
  root: string,
  path: string,
  knownDirectories = new Set<string>(),
): HarnessEntry | "absent" | "folder" | "blocked" {
  for (const ancestor of getParentPaths(path)) {
    const directory = `${root}/${ancestor}`;
    if (knownDirectories.has(directory)) continue;
    const parentStats = lstatIfExists(directory);
    if (parentStats === undefined) return "absent";
    if (!parentStats.isDirectory()) return "blocked";
    knownDirectories.add(directory);
  }
  const file = `${root}/${path}`;
  const stats = lstatIfExists(file);
  if (stats === undefined) return "absent";
  if (stats.isDirectory()) return "folder";
  if (stats.isSymbolicLink()) return { kind: "link", content: fs.readlinkSync(file, "latin1"), executable: false };
  if (!stats.isFile()) return "blocked";
  return { kind: "file", content: fs.readFileSync(file, "latin1"), executable: (stats.mode & 0o100) !== 0 };
}

function lstatIfExists(file: string): fs.Stats | undefined {
  return fs.lstatSync(file, { throwIfNoEntry: false });
}
