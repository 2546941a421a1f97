/** The path of the lock file, relative to the project root. */
export const LOCK_FILE = ".probe/harness.lock.json";

/** The lock entry of one file or symbolic link. */
export interface FileFingerprint {
  readonly kind: "file" | "link";
  /** The hash of the content. In text files, CRLF is normalized to LF first. */
  readonly sha256: string;
  readonly executable: boolean;
}

/** The paths that match one of `globs` and none of `except`. */
export interface PathScope {
  readonly globs: ReadonlyArray<string>;
  readonly except: ReadonlyArray<string>;
}

/** Locked `files` by project path. Any other file in the scope is reported as extra. */
export interface LockRegion extends PathScope {
  readonly files: ReadonlyMap<string, FileFingerprint>;
}

/** The region that a template owns. */
export interface TemplateRegion extends LockRegion {
  readonly name: string;
  readonly version: string;
}

/** The parsed lock file. No path has an entry in both `template` and `local`. */
export interface HarnessLock {
  readonly template: TemplateRegion | undefined;
  /** The files that `probe harness lock` recorded from disk. */
  readonly local: LockRegion;
}

export const EMPTY_LOCK: HarnessLock = { template: undefined, local: { globs: [], except: [], files: new Map() } };

/** Returns the template region, if there is one, and the local region. */
export function listLockRegions({ template, local }: HarnessLock): ReadonlyArray<LockRegion> {
  return template === undefined ? [local] : [template, local];
}

/** Returns the entries of all regions of `lock`, by path. */
export function getLockedFiles(lock: HarnessLock): ReadonlyMap<string, FileFingerprint> {
  return new Map(listLockRegions(lock).flatMap(({ files }) => [...files]));
}

/** Replaces the template region of a lock, and removes the local entries that `template` now owns. */
export function replaceTemplateRegion({ local }: HarnessLock, template: TemplateRegion): HarnessLock {
  const files = new Map([...local.files].filter(([path]) => !template.files.has(path)));
  return { template: template.files.size === 0 ? undefined : template, local: { ...local, files } };
}
