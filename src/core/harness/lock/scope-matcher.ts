import picomatch from "picomatch/posix.js";
import { LOCK_FILE, type PathScope } from "./lock.ts";
import { STATE_FILE } from "../template/state.ts";

/** A compiled scope for a directory traversal. Paths are relative to the project root and use `/`. */
export interface ScopeMatcher {
  /** Returns true if the file `path` is in the scope. */
  readonly matchesFile: (path: string) => boolean;
  /** Returns false only if no path under `directory` is in the scope. */
  readonly mayContainMatches: (directory: string) => boolean;
}

type PathPredicate = (text: string) => boolean;

/** Paths that probe itself rewrites, which are therefore in no scope. */
const INTERNAL_PATHS = [LOCK_FILE, STATE_FILE, ".probe/local", ".probe/preserved"].map(
  (internalPath) => `/${internalPath}/`,
);

const GLOB_SPECIAL_CHARACTER = /[*?[\]{}()\\|"]/;

/** Compiles a scope. `*` also matches a leading dot. `.git` is excluded at every depth. */
export function createScopeMatcher({ globs, except }: PathScope): ScopeMatcher {
  const isIncluded = compileGlobs(globs);
  const isExcluded = compileGlobs(except);
  const isPruned = compileGlobs(
    except.filter((glob) => glob.endsWith("/**") && !GLOB_SPECIAL_CHARACTER.test(glob.slice(0, -3))),
  );
  const directoryMatchers = globs.map(createDirectoryMatcher);
  return {
    matchesFile: (path) => !isAlwaysExcluded(path) && isIncluded(path) && !isExcluded(path),
    mayContainMatches: (directory) =>
      !isAlwaysExcluded(directory) &&
      !isPruned(directory) &&
      directoryMatchers.some((matchesDirectory) => matchesDirectory(directory.split("/"))),
  };
}

/** Returns a glob that matches exactly `path`. */
export function escapeGlob(path: string): string {
  return path.replaceAll(new RegExp(GLOB_SPECIAL_CHARACTER, "g"), "\\$&");
}

function isAlwaysExcluded(path: string): boolean {
  const delimitedPath = `/${path}/`;
  return (
    delimitedPath.includes("/.git/") || INTERNAL_PATHS.some((internalPath) => delimitedPath.startsWith(internalPath))
  );
}

/** Globs without special characters use a set lookup, since a shell can expand one glob into thousands of paths. */
function compileGlobs(globs: ReadonlyArray<string>): PathPredicate {
  const literalPaths = new Set(globs.filter((glob) => !GLOB_SPECIAL_CHARACTER.test(glob)));
  const patterns = globs.filter((glob) => !literalPaths.has(glob));
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (text) => literalPaths.has(text) || matches(text);
}

/** Returns a predicate that is true if `glob` can match under the directory with the path `segments`. */
function createDirectoryMatcher(glob: string): (segments: ReadonlyArray<string>) => boolean {
  const parts = glob.split("/");
  const multiSegmentIndex = parts.findIndex(isMultiSegment);
  const segmentMatchers = parts.slice(0, multiSegmentIndex).map((part) => compileGlobs([part]));
  return (segments) =>
    segments.every((segment, depth) => segmentMatchers[depth]?.(segment) ?? multiSegmentIndex !== -1);
}

/** Returns true if `part` can match several path segments: it contains `**`, or opens a group that closes later. */
function isMultiSegment(part: string): boolean {
  const unescaped = part.replaceAll(/\\./g, "");
  return unescaped.includes("**") || unescaped.split(/[[{(]/).length !== unescaped.split(/[\]})]/).length;
}
