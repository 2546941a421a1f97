import fs from "node:fs";
import path from "node:path";
import type { EntryType } from "../../core/sandbox/write-policy.ts";

// Captured at load time, because tests may replace the functions of `node:fs`.
const { lstatSync, opendirSync, readlinkSync } = fs;
const realpathSync = fs.realpathSync.native;

/** The kernel's limit on nested symbolic links. */
const MAX_LINK_DEPTH = 40;

export interface ResolvedTarget {
  /** The real path. If a parent directory is missing, the first component that is. */
  readonly path: string;
  readonly parentExists: boolean;
}

/** Resolves the absolute path `file` as the kernel does, although it need not exist. */
export function resolveTarget(file: string, followsLink: boolean, depth = 0): ResolvedTarget {
  const name = path.basename(file);
  const parent = path.dirname(file);
  if (parent === file) return { path: file, parentExists: true };
  const realParent = tryRealpath(parent);
  if (realParent === undefined) return { path: resolveTarget(parent, true, depth).path, parentExists: false };
  const entry = path.join(realParent, name);
  // A trailing separator makes every call follow the link.
  const follows = (followsLink || /[\\/]$/.test(file)) && depth < MAX_LINK_DEPTH;
  if (!follows || !tryLstat(entry)?.isSymbolicLink()) return { path: entry, parentExists: true };
  const target = readlinkSync(entry);
  return resolveTarget(path.isAbsolute(target) ? target : realParent + path.sep + target, true, depth + 1);
}

export function getEntryType(target: ResolvedTarget): EntryType {
  // A name that is not UTF-8 cannot be looked up, and may exist.
  if (target.path.includes("\uFFFD")) return "file";
  if (!target.parentExists) return "unreachable";
  const stats = tryLstat(target.path);
  if (stats === undefined) return "missing";
  if (stats.isDirectory()) return isEmptyDirectory(target.path) ? "empty-directory" : "directory";
  return stats.isCharacterDevice() || stats.isFIFO() || stats.isSocket() ? "stream" : "file";
}

function isEmptyDirectory(directory: string): boolean {
  try {
    const entries = opendirSync(directory, { bufferSize: 1 });
    const isEmpty = entries.readSync() === null;
    entries.closeSync();
    return isEmpty;
  } catch {
    return false;
  }
}

function tryRealpath(file: string): string | undefined {
  try {
    return realpathSync(file);
  } catch {
    return undefined;
  }
}

function tryLstat(file: string): fs.Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
