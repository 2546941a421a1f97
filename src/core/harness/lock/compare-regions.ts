import type { FileFingerprint, LockRegion } from "./lock.ts";
import { createScopeMatcher } from "./scope-matcher.ts";

/** How files differ from the locked ones. Each list is sorted, and no path is in two. */
export interface RegionDifference {
  readonly modified: ReadonlyArray<string>;
  readonly missing: ReadonlyArray<string>;
  readonly extra: ReadonlyArray<string>;
}

export const NO_DIFFERENCE: RegionDifference = { modified: [], missing: [], extra: [] };

/** The result of scanning a project's files. */
export interface RegionScan {
  /** The fingerprint of each locked path that exists. `other` is a directory, a special file or a blocked path. */
  readonly fingerprints: ReadonlyMap<string, FileFingerprint | "other">;
  /** Paths of files and symbolic links. Includes every path in the scope of a region. */
  readonly paths: ReadonlyArray<string>;
  /** True if the file system stores executable bits. */
  readonly hasExecutableBits: boolean;
}

/** Compares a scan with `regions`. A file in the scope of a region is extra unless some region has an entry for it. */
export function compareRegions(
  regions: ReadonlyArray<LockRegion>,
  { fingerprints, paths, hasExecutableBits }: RegionScan,
): RegionDifference {
  const entries = regions.flatMap(({ files }) => [...files]);
  const lockedPaths = new Set(entries.map(([path]) => path));
  const matchers = regions.map(createScopeMatcher);
  const isModified = ([path, { kind, sha256, executable }]: readonly [string, FileFingerprint]): boolean => {
    const actual = fingerprints.get(path);
    if (actual === undefined) return false;
    return (
      actual === "other" ||
      actual.kind !== kind ||
      actual.sha256 !== sha256 ||
      (hasExecutableBits && actual.executable !== executable)
    );
  };
  return {
    modified: sortUnique(entries.filter(isModified).map(([path]) => path)),
    missing: sortUnique([...lockedPaths].filter((path) => !fingerprints.has(path))),
    extra: sortUnique(
      paths.filter((path) => !lockedPaths.has(path) && matchers.some((matcher) => matcher.matchesFile(path))),
    ),
  };
}

/** Returns the union of `a` and `b`. A path that is modified in one and extra in the other counts as modified. */
export function mergeDifferences(a: RegionDifference, b: RegionDifference): RegionDifference {
  const modified = new Set([...a.modified, ...b.modified]);
  return {
    modified: sortUnique(modified),
    missing: sortUnique([...a.missing, ...b.missing]),
    extra: sortUnique([...a.extra, ...b.extra].filter((path) => !modified.has(path))),
  };
}

export type HarnessStatus = "intact" | "modified" | "unlocked" | "conflicted" | "corrupt";

/** Returns the status of a project whose lock is not corrupt. `difference` is `undefined` if it has no lock. */
export function getHarnessStatus(
  difference: RegionDifference | undefined,
  conflicts: ReadonlyArray<string>,
): HarnessStatus {
  if (conflicts.length > 0) return "conflicted";
  if (difference === undefined) return "unlocked";
  const { modified, missing, extra } = difference;
  return modified.length + missing.length + extra.length > 0 ? "modified" : "intact";
}

function sortUnique(paths: Iterable<string>): ReadonlyArray<string> {
  return [...new Set(paths)].toSorted();
}
