/** Where a confined process may write. All paths are absolute and contain no symbolic link. */
export interface WritePolicy {
  /** Writes at or below these paths are allowed. */
  readonly writablePaths: ReadonlyArray<string>;
  /** Writes at or below these paths are blocked, unless a longer entry of `writablePaths` contains them. */
  readonly protectedPaths: ReadonlyArray<string>;
  /** Directories that cannot be removed or renamed, because a file system is mounted on them. */
  readonly mountPoints: ReadonlyArray<string>;
}

export type WriteOperation =
  /** Adds a directory entry, and fails if it exists: `mkdir`, `symlink`. */
  | "create"
  /** Opens a file for writing, and may create it. */
  | "write"
  /** Changes the mode, owner, timestamps or attributes. */
  | "metadata"
  /** Removes one directory entry: `unlink`, `rmdir`. */
  | "remove"
  /** Moves or removes an entry with everything below it: the source of `rename`, a recursive `rm`. */
  | "remove-tree"
  /** Overwrites an entry with everything below it: the destination of `rename` or of a recursive `cp`. */
  | "write-tree";

/** What is at a path. `unreachable` means that its parent directory is missing. A `stream` is a terminal, pipe or socket. */
export type EntryType = "unreachable" | "missing" | "file" | "stream" | "empty-directory" | "directory";

export interface WriteRequest {
  readonly operation: WriteOperation;
  readonly path: string;
  readonly entryType: EntryType;
}

/** A path outside `writablePaths` that the unmutated tests wrote, and that mutants may therefore write. */
export interface WriteGrant {
  readonly path: string;
  /** Whether the grant includes everything below `path`. */
  readonly recursive: boolean;
}

export type WriteDecision = { readonly action: "allow"; readonly grant?: WriteGrant } | { readonly action: "block" };

const ALLOW: WriteDecision = { action: "allow" };
const BLOCK: WriteDecision = { action: "block" };

/** The length of the random suffix that `mkdtemp` and `mkstemp` append. */
const TEMP_SUFFIX_LENGTH = 6;
/** Two names of one length, at least this long, are taken to be generated identifiers. */
const MIN_IDENTIFIER_LENGTH = 16;

/** Returns true if `path` is `directory` or lies below it. Accepts `/` and `\` as separators. */
export function containsPath(directory: string, path: string): boolean {
  if (!path.startsWith(directory)) return false;
  return path.length === directory.length || isSeparator(path[directory.length]) || isSeparator(directory.at(-1));
}

function isSeparator(character: string | undefined): boolean {
  return character === "/" || character === "\\";
}

function getLongestMatchLength(directories: ReadonlyArray<string>, path: string): number {
  return directories.reduce(
    (max, directory) => (containsPath(directory, path) ? Math.max(max, directory.length) : max),
    0,
  );
}

/** Returns true if the most specific entry of `policy` that contains `path` is a writable one. */
export function isWritablePath({ writablePaths, protectedPaths }: WritePolicy, path: string): boolean {
  return getLongestMatchLength(writablePaths, path) > getLongestMatchLength(protectedPaths, path);
}

/**
 * Decides one write. Unmutated code may write anywhere outside `policy.protectedPaths`, and each such write becomes a
 * grant. Mutated code may write only in `policy.writablePaths` and where `grants` allow it.
 */
export function decideWrite(
  policy: WritePolicy,
  grants: ReadonlyArray<WriteGrant>,
  request: WriteRequest,
  mutated: boolean,
): WriteDecision {
  const { operation, path, entryType } = request;
  const affectsTree = operation === "remove-tree" || operation === "write-tree";
  if (affectsTree && [...policy.protectedPaths, ...policy.mountPoints].some((inner) => containsPath(path, inner))) {
    return BLOCK;
  }
  if (operation === "remove" && policy.mountPoints.includes(path)) return BLOCK;
  if (isWritablePath(policy, path) || isNoOpWrite(request)) return ALLOW;
  if (policy.protectedPaths.some((directory) => containsPath(directory, path))) return BLOCK;

  // A `chmod` or a failing `rmdir` of a populated directory does not make its content the tests' own.
  const grant: WriteGrant = { path, recursive: affectsTree || entryType !== "directory" };
  const isCoveredBy = (existingGrant: WriteGrant): boolean =>
    existingGrant.recursive ? containsPath(existingGrant.path, path) : existingGrant.path === path && !grant.recursive;
  if (grants.some(isCoveredBy)) return ALLOW;
  const isGeneratedName =
    entryType === "missing" && grants.some((existingGrant) => isGeneratedSibling(existingGrant.path, path));
  return !mutated || isGeneratedName ? { action: "allow", grant } : BLOCK;
}

/** Returns true for a write to a stream, and for a call that fails by itself, such as the removal of a missing file. */
function isNoOpWrite({ operation, entryType }: WriteRequest): boolean {
  if (entryType === "unreachable") return true;
  if (entryType === "missing") return operation === "metadata" || operation === "remove" || operation === "remove-tree";
  return operation === "create" || (operation === "write" && entryType === "stream");
}

/** Returns true if two paths share a directory, and their names differ only in what looks random or like a counter. */
function isGeneratedSibling(first: string, second: string): boolean {
  const [firstName, secondName] = [getBaseName(first), getBaseName(second)];
  if (first.slice(0, -firstName.length) !== second.slice(0, -secondName.length)) return false;
  if (maskVariableParts(firstName) === maskVariableParts(secondName)) return true;
  if (firstName.length !== secondName.length || firstName.length <= TEMP_SUFFIX_LENGTH) return false;
  return firstName.length >= MIN_IDENTIFIER_LENGTH || secondName.startsWith(firstName.slice(0, -TEMP_SUFFIX_LENGTH));
}

function getBaseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

function maskVariableParts(name: string): string {
  return name.replace(/[a-z\d]+/gi, (word) => (/\d|^[a-f]{4,}$/i.test(word) ? "*" : word));
}
