import * as fs from "node:fs";
import { dirname, join } from "node:path";
import * as Context from "effect/Context";
import type { HarnessEntry } from "../../../core/harness/model/template.ts";
import { getParentPaths } from "../../../core/project/parent-paths.ts";

/** The name of the temporary file in the destination directory. It is fixed, so that recovery can find it. */
const TEMP_FILE_NAME = ".probe-draft";

export interface WriteEntryOptions {
  /** The permissions to keep, except for the executable bits. By default the umask applies. */
  readonly mode?: number | undefined;
  /** If true, the content is synced to disk before the rename. */
  readonly flush?: boolean;
}

/** The file operations of a journaled command. Paths are relative to `root`, and no ancestor is a symbolic link. */
export const HarnessFileWriter = Context.Reference("probe/harness/Writes", {
  defaultValue: () => ({
    writeEntry,
    moveFile: (root: string, from: string, to: string): void => fs.renameSync(join(root, from), join(root, to)),
    removeFile: (root: string, path: string): void => fs.unlinkSync(join(root, path)),
  }),
});

/**
 * Writes `entry` by rename, so that an existing symbolic link is replaced and not followed. Creates missing
 * directories.
 *
 * `writeAtomic` does not fit here: it cannot write a link or sync to disk, and after a crash its randomly named
 * temporary file would stay in the project, where no journal records it.
 */
function writeEntry(
  root: string,
  path: string,
  entry: HarnessEntry,
  { mode, flush = false }: WriteEntryOptions = {},
): void {
  const file = join(root, path);
  const tempFile = join(dirname(file), TEMP_FILE_NAME);
  fs.mkdirSync(dirname(file), { recursive: true });
  if (entry.kind === "link") fs.symlinkSync(Buffer.from(entry.content, "latin1"), tempFile);
  else {
    const descriptor = fs.openSync(tempFile, "wx", mode ?? (entry.executable ? 0o777 : 0o666));
    try {
      if (mode !== undefined) fs.fchmodSync(descriptor, setExecutableBits(mode, entry.executable));
      fs.writeFileSync(descriptor, entry.content, "latin1");
      if (flush) fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }
  fs.renameSync(tempFile, file);
}

function setExecutableBits(mode: number, executable: boolean): number {
  if (executable === ((mode & 0o100) !== 0)) return mode;
  return executable ? mode | 0o100 | ((mode & 0o044) >> 2) : mode & ~0o111;
}

/** Returns true if `path` and all its ancestors under `root` are directories and not symbolic links. */
export function isRealDirectory(root: string, path: string): boolean {
  return [...getParentPaths(path), path].every(
    (directory) => fs.lstatSync(join(root, directory), { throwIfNoEntry: false })?.isDirectory() === true,
  );
}

/** Removes each of `directories` that is empty, deepest first, so that nested empty ones are all removed. */
export function removeEmptyDirectories(root: string, directories: Iterable<string>): void {
  for (const directory of [...directories].toSorted((a, b) => b.length - a.length)) {
    if (isRealDirectory(root, directory) && fs.readdirSync(join(root, directory)).length === 0)
      fs.rmdirSync(join(root, directory));
  }
}

/** Lists the paths under `directory` recursively, without following links. `directories` includes `directory`. */
export function listDescendants(root: string, directory: string): { files: string[]; directories: string[] } {
  const descendants = { files: [] as string[], directories: [directory] };
  for (const parent of descendants.directories) {
    for (const child of fs.readdirSync(join(root, parent), { withFileTypes: true })) {
      (child.isDirectory() ? descendants.directories : descendants.files).push(`${parent}/${child.name}`);
    }
  }
  return descendants;
}

/** Removes the temporary files that a killed process left in the parent directories of `paths`. */
export function removeTempFiles(root: string, paths: ReadonlyArray<string>): void {
  for (const directory of new Set(paths.map((path) => dirname(path)))) {
    if (directory === "." || isRealDirectory(root, directory))
      fs.rmSync(join(root, directory, TEMP_FILE_NAME), { force: true });
  }
}
