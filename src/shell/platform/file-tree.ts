// Synchronous primitives shared by the project copy and by eval workspaces.
import * as fs from "node:fs";

/** Removes the file, symlink or directory at `entryPath`, even if it is read-only. Does not follow symlinks. */
export function removeTree(entryPath: string): void {
  const stats = fs.lstatSync(entryPath, { throwIfNoEntry: false });
  if (stats === undefined) return;
  if (!stats.isDirectory()) return fs.unlinkSync(entryPath);
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(entryPath, 0o700);
  for (const child of fs.readdirSync(entryPath, { withFileTypes: true })) {
    if (child.isDirectory()) removeTree(`${entryPath}/${child.name}`);
    else fs.unlinkSync(`${entryPath}/${child.name}`);
  }
  fs.rmdirSync(entryPath);
}

/** Ensures that `directory` is a real directory that its owner can access. Replaces a file or symlink at that path. */
export function ensureDirectory(directory: string): void {
  const stats = fs.lstatSync(directory, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) {
    removeTree(directory);
    fs.mkdirSync(directory, { recursive: true });
  } else if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(directory, stats.mode | 0o700);
}

/** Copies `source` to `destination`, which must not exist. Uses a reflink if the file system supports it. */
export function cloneFile(source: string, destination: string): void {
  // Without EXCL the new file is truncated, so ext4 flushes it immediately and its removal blocks on the disk.
  fs.copyFileSync(source, destination, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
}
