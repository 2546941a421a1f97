import * as fs from "node:fs";
import { join } from "node:path";
import { getNextPreservedName } from "../../../core/harness/upgrade/journal.ts";
import type { ByteString, HarnessEntry } from "../../../core/harness/model/template.ts";
import { readProjectEntry } from "../files/read-entry.ts";
import { createTextEntry } from "../lock/state.ts";

/** The directory for preserved files that are committed. */
export const PRESERVED_DIRECTORY = ".probe/preserved";
/** The git-ignored directory for preserved files that may contain a secret. */
export const LOCAL_PRESERVED_DIRECTORY = ".probe/local/preserved";

/** A file to write in a preserved directory. `saves` is the project path that it backs up, or empty for metadata. */
export interface BackupFile {
  readonly path: string;
  readonly after: HarnessEntry;
  readonly saves: string;
}

/** Returns the path of a new subdirectory of `parent`. Throws if `parent` is a symbolic link or a file. */
export function getNextPreservedDirectory(root: string, parent: string, label: string): string {
  const pathState = readProjectEntry(root, parent);
  if (pathState !== "absent" && pathState !== "folder") throw new Error(`${parent} is not a regular directory`);
  return `${parent}/${getNextPreservedName(pathState === "folder" ? fs.readdirSync(join(root, parent)) : [], label)}`;
}

/**
 * Returns the backups of `files` in `directory`. The `.yours` and `.patch` extensions hide them from test runners and
 * linters, and the `.gitattributes` stops git from converting their line endings.
 */
export function createBackupFiles(
  directory: string,
  files: ReadonlyArray<{ readonly path: string; readonly entry: HarnessEntry; readonly patch?: ByteString }>,
): BackupFile[] {
  if (files.length === 0) return [];
  return [
    { path: `${directory}/.gitattributes`, after: createTextEntry("* -text\n"), saves: "" },
    ...files.flatMap(({ path, entry, patch }): BackupFile[] => {
      const fullCopy = { path: `${directory}/${path}.yours`, after: entry, saves: path };
      if (!patch) return [fullCopy];
      return [
        fullCopy,
        { path: `${directory}/${path}.patch`, after: { kind: "file", content: patch, executable: false }, saves: path },
      ];
    }),
  ];
}
