import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { decodeTextLossy } from "../../core/text/decode.ts";
import { getUserEnvironment } from "../platform/git.ts";
import { getRelativePath } from "../platform/paths.ts";
import type { Project } from "../project/project.ts";

const MAX_TRACKED_FILE_BYTES = 2 ** 20;
const MAX_TOTAL_BYTES = 2 ** 26;

/** Returns the text of `file`, or an empty string if it is not a readable regular file. */
export function readText(file: string): string {
  try {
    return getFileSize(file) > 0 ? decodeTextLossy(fs.readFileSync(file)) : "";
  } catch {
    return "";
  }
}

/** Returns the smallest of `files` that fit in the total size limit, less those above `maxFileBytes`. */
export function limitTotalSize(files: ReadonlyArray<string>, maxFileBytes = MAX_TOTAL_BYTES): string[] {
  let totalBytes = 0;
  return files
    .map((file) => ({ file, size: getFileSize(file) }))
    .toSorted((a, b) => a.size - b.size)
    .filter(({ size }) => size <= maxFileBytes && (totalBytes += size) <= MAX_TOTAL_BYTES)
    .map(({ file }) => file);
}

/**
 * Returns the paths and contents of the project's tracked text files. Outside git, every file for which `isPrivate`
 * is false counts as tracked. A file that is left out can only cause more masking.
 */
export function readTrackedText(project: Project, isPrivate: (file: string) => boolean): string {
  const { root, cwd, ignored, files } = project;
  const tracked =
    ignored === undefined
      ? files.map((file) => getRelativePath(root, path.join(cwd, file))).filter((file) => !isPrivate(file))
      : listTrackedFiles(root);
  // A tracked link may point to a private file.
  const regularFiles = tracked.map((file) => path.join(root, file)).filter((file) => !isLink(file));
  const texts = limitTotalSize(regularFiles, MAX_TRACKED_FILE_BYTES).map(readText);
  return [...tracked, ...texts.filter((text) => !text.includes("\0"))].join("\0");
}

/** Bypasses the `Git` service: the synchronous redactor calls this lazily, and most runs never need it. */
function listTrackedFiles(root: string): string[] {
  const { status, stdout } = spawnSync("git", ["ls-files", "-z", "--cached"], {
    cwd: root,
    env: { ...getUserEnvironment(), GIT_OPTIONAL_LOCKS: "0" },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return status === 0 ? stdout.split("\0").slice(0, -1) : [];
}

function isLink(file: string): boolean {
  try {
    return fs.lstatSync(file).isSymbolicLink();
  } catch {
    return false;
  }
}

function getFileSize(file: string): number {
  try {
    const stats = fs.statSync(file);
    return stats.isFile() ? stats.size : 0;
  } catch {
    return 0;
  }
}
