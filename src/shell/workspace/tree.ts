import * as fs from "node:fs";
import * as path from "node:path";
import { listAncestors } from "../platform/paths.ts";
import { cloneFile, removeTree } from "../platform/file-tree.ts";
import type { LayoutEntry } from "./layout.ts";

/** The entries of a copy on disk. */
export interface CopiedTree {
  readonly entries: Map<string, LayoutEntry>;
  /** The `readSignature` result of each entry when it was created. */
  readonly signatures: Map<string, string>;
  /** Paths that `restoreTree` skips. */
  readonly preservedPaths: Set<string>;
  /** The initial entry, if any, of each path that `writeTreeFile` has changed. */
  readonly originalEntries: Map<string, LayoutEntry | undefined>;
}

/** Creates `entries` on disk. */
export function* createTree(entries: Map<string, LayoutEntry>): Generator<void, CopiedTree> {
  const tree: CopiedTree = { entries, signatures: new Map(), preservedPaths: new Set(), originalEntries: new Map() };
  for (const [entryPath, entry] of entries) yield createEntry(tree, entryPath, entry);
  return tree;
}

/** Sets the content of `file` to `text`, now and after each `restoreTree`. Never writes through a symlink. */
export function writeTreeFile(tree: CopiedTree, file: string, text: string, executable = false): void {
  const directories = listAncestors(path.dirname(file));
  const existingIndex = directories.findIndex((directory) => tree.entries.has(directory));
  if (existingIndex === -1 || tree.entries.get(directories[existingIndex]!)?.kind !== "directory") {
    throw new Error("it is not inside a directory of the copy");
  }
  const mode = fs.lstatSync(file, { throwIfNoEntry: false })?.mode;
  for (const entryPath of [file, ...directories.slice(0, existingIndex)]) {
    if (!tree.originalEntries.has(entryPath)) tree.originalEntries.set(entryPath, tree.entries.get(entryPath));
  }
  for (const directory of directories.slice(0, existingIndex).toReversed())
    replaceEntry(tree, directory, { kind: "directory" });
  replaceEntry(tree, file, {
    kind: "text",
    text,
    executable: executable || (tree.entries.get(file)?.kind !== "link" && ((mode ?? 0) & 0o100) !== 0),
  });
}

/** Removes added paths from `tree`, and recreates changed or removed entries. */
export function restoreTree(tree: CopiedTree): Generator<void, void> {
  return forEachChange(tree, (entryPath, entry) =>
    entry === undefined ? removeTree(entryPath) : replaceEntry(tree, entryPath, entry),
  );
}

/** Reverts `tree` to its initial entries, discarding written files and preserved changes. */
export function resetTree(tree: CopiedTree): Generator<void, void> {
  for (const [entryPath, entry] of tree.originalEntries) {
    tree.signatures.delete(entryPath);
    if (entry === undefined) tree.entries.delete(entryPath);
    else tree.entries.set(entryPath, entry);
  }
  tree.originalEntries.clear();
  tree.preservedPaths.clear();
  return restoreTree(tree);
}

/** Makes `restoreTree` skip each path that currently differs from its entry. */
export function preserveCurrentChanges(tree: CopiedTree): Generator<void, void> {
  return forEachChange(tree, (entryPath) => void tree.preservedPaths.add(entryPath));
}

/** Calls `visit` for each changed or removed path with its entry, and for each added path without one. */
function* forEachChange(
  tree: CopiedTree,
  visit: (entryPath: string, entry?: LayoutEntry) => void,
): Generator<void, void> {
  for (const [entryPath, entry] of tree.entries) {
    if (tree.preservedPaths.has(entryPath)) continue;
    if (readSignature(entryPath) !== tree.signatures.get(entryPath)) visit(entryPath, entry);
    else if (entry.kind === "directory") {
      for (const child of fs.readdirSync(entryPath).map((name) => entryPath + path.sep + name)) {
        if (!tree.entries.has(child) && !tree.preservedPaths.has(child)) visit(child);
      }
    }
    yield;
  }
}

function replaceEntry(tree: CopiedTree, entryPath: string, entry: LayoutEntry): void {
  removeTree(entryPath);
  tree.entries.set(entryPath, entry);
  createEntry(tree, entryPath, entry);
}

function createEntry(tree: CopiedTree, entryPath: string, entry: LayoutEntry): void {
  switch (entry.kind) {
    case "directory":
      fs.mkdirSync(entryPath);
      break;
    case "file":
      copyFileWithTimes(entry.source, entryPath);
      break;
    case "text":
      fs.writeFileSync(entryPath, entry.text, { mode: entry.executable ? 0o777 : 0o666 });
      break;
    case "link":
      fs.symlinkSync(entry.target, entryPath, getLinkType(entry.target));
  }
  tree.signatures.set(entryPath, readSignature(entryPath));
}

/** Preserves the modification time of `source`, which `make` and `tsc -b` use to decide what to rebuild. */
function copyFileWithTimes(source: string, entryPath: string): void {
  // An editor or a build may have removed `source` since the layout was computed.
  const stats = fs.statSync(source, { throwIfNoEntry: false });
  if (stats === undefined) return;
  cloneFile(source, entryPath);
  const modifiedSeconds = Math.min(stats.mtimeMs, Date.now()) / 1000;
  // `wasAccessed` needs an access time that is older than the modification time.
  fs.utimesSync(entryPath, Math.max(0, modifiedSeconds - 1), modifiedSeconds);
}

/** Windows lets any user create a junction, but only to a directory. */
function getLinkType(target: string): fs.symlink.Type {
  const isFileLink = process.platform === "win32" && fs.statSync(target, { throwIfNoEntry: false })?.isFile();
  return isFileLink ? "file" : "junction";
}

/** Omits the times of a directory, which change with its contents. Its children are compared by name instead. */
function readSignature(entryPath: string): string {
  const stats = fs.lstatSync(entryPath, { throwIfNoEntry: false });
  if (stats === undefined) return "";
  return stats.isDirectory()
    ? `${stats.mode} ${stats.ino}`
    : `${stats.mode} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}
