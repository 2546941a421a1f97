import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { listAncestors, isInside, getRelativePath } from "../../platform/paths.ts";
import { cloneFile, ensureDirectory, removeTree } from "../../platform/file-tree.ts";
import { isProbeTempDirectory } from "../../platform/temp-directory.ts";

const CHUNK_BYTES = 1024 * 1024;
const MAX_CACHED_FILE_BYTES = 64 * 1024;

export type FileListingEntry =
  | { readonly kind: "directory" }
  | { readonly kind: "file"; readonly source: string; readonly cached?: { data: Buffer; mode: number } }
  /** If it comes from `listFiles`, `target` is relative and stays inside the listing. */
  | { readonly kind: "link"; readonly target: string };

/** The entries of a directory tree, by relative path with `/`. A directory precedes its contents. */
export type FileListing = ReadonlyMap<string, FileListingEntry>;

export interface ListFilesOptions {
  /** Real paths to omit, even if a symlink points to them. */
  readonly excludedPaths?: ReadonlyArray<string>;
  /** Returns true to omit the entry at the relative path `file`. */
  readonly shouldSkip?: (file: string, isDirectory: boolean) => boolean;
  /** Omits symlinks that point outside the root, instead of listing their targets. */
  readonly omitExternalLinks?: boolean;
}

/** Returns true if `file` is in `.git` or `.probe/local`, which listings and snapshots always omit. */
export function isMetadataPath(file: string): boolean {
  return /(^|\/)(\.git|\.probe\/local)(\/|$)/.test(file);
}

/**
 * Lists `root`, a real path, so that a copy shares nothing with it. An internal symlink stays a symlink. An external
 * one is replaced by its target, or omitted if the target is missing or contains the symlink.
 */
export function* listFiles(root: string, options: ListFilesOptions = {}): Generator<void, FileListing> {
  const listing = new Map<string, FileListingEntry>();
  const excludedPaths = (options.excludedPaths ?? []).filter((excludedPath) => !isInside(excludedPath, root));

  /** `roots` contains `root` and each external directory that a symlink led to on the way to `directory`. */
  function* addDirectory(directory: string, prefix: string, roots: ReadonlyArray<string>): Generator<void, void> {
    const children = fs.readdirSync(directory, { withFileTypes: true });
    // TMPDIR may be inside the fixture.
    if (isProbeTempDirectory(directory, children)) return;
    for (const child of children.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const [file, source] = [prefix + child.name, path.join(directory, child.name)];
      if (isMetadataPath(file) || excludedPaths.includes(source) || options.shouldSkip?.(file, child.isDirectory()))
        continue;
      yield* child.isSymbolicLink() ? addLink(file, source, roots) : addEntry(file, source, child, roots);
    }
    yield;
  }

  function* addEntry(file: string, source: string, type: fs.Dirent | fs.Stats, roots: ReadonlyArray<string>) {
    if (type.isFile()) listing.set(file, { kind: "file", source });
    if (!type.isDirectory()) return;
    listing.set(file, { kind: "directory" });
    yield* addDirectory(source, `${file}/`, roots);
  }

  function* addLink(file: string, link: string, roots: ReadonlyArray<string>): Generator<void, void> {
    const realPath = fs.existsSync(link) ? fs.realpathSync.native(link) : undefined;
    const declaredTarget = path.resolve(path.dirname(link), fs.readlinkSync(link));
    const internalTarget = [declaredTarget, realPath].find(
      (target) => target !== undefined && isInside(roots.at(-1)!, target),
    );
    if (internalTarget !== undefined) {
      listing.set(file, { kind: "link", target: getRelativePath(path.dirname(link), internalTarget) || "." });
    } else if (
      realPath !== undefined &&
      !options.omitExternalLinks &&
      !roots.some((visitedRoot) => isInside(realPath, visitedRoot)) &&
      !listAncestors(realPath).some((ancestor) => excludedPaths.includes(ancestor)) &&
      !isMetadataPath(realPath.replaceAll(path.sep, "/"))
    ) {
      yield* addEntry(file, realPath, fs.statSync(realPath), [...roots, realPath]);
    }
  }

  yield* addDirectory(root, "", [root]);
  return listing;
}

/** Lists `files` under `root` with their parent directories. Symlink targets are kept verbatim. */
export function* listPaths(root: string, files: Iterable<string>): Generator<void, FileListing> {
  const listing = new Map<string, FileListingEntry>();
  for (const file of files) {
    for (const { index } of file.matchAll(/\//g)) listing.set(file.slice(0, index), { kind: "directory" });
    const source = `${root}/${file}`;
    const isLink = fs.lstatSync(source).isSymbolicLink();
    yield void listing.set(file, isLink ? { kind: "link", target: fs.readlinkSync(source) } : { kind: "file", source });
  }
  return listing;
}

/** Copies `listing` into the empty directory `root`. `keepTimes` preserves the modification times that `make` needs. */
export function* copyFiles(listing: FileListing, root: string, keepTimes = false): Generator<void, void> {
  for (const [file, entry] of listing) {
    createEntry(`${root}/${file}`, entry);
    if (keepTimes && entry.kind === "file") {
      const { atime, mtimeMs } = fs.statSync(entry.source);
      fs.utimesSync(`${root}/${file}`, atime, mtimeMs / 1000);
    }
    yield;
  }
}

/** Copies `listing` over `root`. Removes conflicting entries first, so that nothing is written through a symlink. */
export function* overlayFiles(listing: FileListing, root: string): Generator<void, void> {
  for (const [file, entry] of listing) {
    const destination = `${root}/${file}`;
    if (entry.kind === "directory") ensureDirectory(destination);
    else {
      removeTree(destination);
      createEntry(destination, entry);
    }
    yield;
  }
}

/** Returns the listing of the copy that `copyFiles` created at `root`. */
export function rebaseListing(listing: FileListing, root: string): FileListing {
  return new Map(
    [...listing].map(([file, entry]) => [
      file,
      entry.kind === "file" ? { ...entry, source: `${root}/${file}` } : entry,
    ]),
  );
}

/** Returns `listing` with its small files cached in memory, and deducts their sizes from `memoryBudget`. */
export function* cacheSmallFiles(listing: FileListing, memoryBudget: { bytes: number }): Generator<void, FileListing> {
  const result = new Map(listing);
  for (const [file, entry] of listing) {
    if (entry.kind !== "file") continue;
    const { size, mode } = fs.statSync(entry.source);
    if (size > Math.min(MAX_CACHED_FILE_BYTES, memoryBudget.bytes)) continue;
    memoryBudget.bytes -= size;
    yield void result.set(file, { ...entry, cached: { data: fs.readFileSync(entry.source), mode: mode & 0o777 } });
  }
  return result;
}

/** Returns a SHA-256 of what git would store of `listing`: paths, contents, symlink targets and executable bits. */
export function* digestFiles(listing: FileListing): Generator<void, string> {
  const hash = createHash("sha256");
  for (const [file, entry] of listing) {
    if (entry.kind === "link") hash.update(JSON.stringify([file, entry.target]));
    if (entry.kind !== "file") continue;
    const { size, mode } = fs.statSync(entry.source);
    hash.update(JSON.stringify([file, size, (mode & 0o100) !== 0]));
    for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
      yield void hash.update(readChunk(entry.source, offset, Math.min(CHUNK_BYTES, size - offset)));
    }
  }
  return hash.digest("hex");
}

/** Returns true if `file` contains one of `texts`. Reads it in chunks. */
export function* fileContainsAny(file: string, texts: ReadonlyArray<string>): Generator<void, boolean> {
  const overlap = Math.max(0, ...texts.map((text) => Buffer.byteLength(text)));
  for (let offset = 0, { size } = fs.statSync(file); offset < size; offset += CHUNK_BYTES) {
    const chunk = readChunk(file, offset, Math.min(CHUNK_BYTES + overlap, size - offset));
    if (texts.some((text) => chunk.includes(text))) return true;
    yield;
  }
  return false;
}

function readChunk(file: string, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = fs.openSync(file, "r");
  try {
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

function createEntry(destination: string, entry: FileListingEntry): void {
  if (entry.kind === "directory") fs.mkdirSync(destination);
  else if (entry.kind === "link") fs.symlinkSync(entry.target, destination);
  else if (entry.cached) fs.writeFileSync(destination, entry.cached.data, { mode: entry.cached.mode, flag: "wx" });
  else cloneFile(entry.source, destination);
}
