import {
  type HarnessLock,
  LOCK_FILE,
  getLockedFiles,
  listLockRegions,
  type PathScope,
} from "../../harness/lock/lock.ts";
import { escapeGlob, createScopeMatcher } from "../../harness/lock/scope-matcher.ts";
import type { RegionDifference } from "../../harness/lock/compare-regions.ts";
import { createPathMatcher, normalizePatterns, formatPathList } from "./patch.ts";

/** The files that a target must not change. */
export interface ProtectedFiles {
  /** The scopes in which adding a file is tampering. */
  readonly scopes: ReadonlyArray<PathScope>;
  readonly files: ReadonlyArray<string>;
}

/** Returns those of `files` that `patterns` or the harness `lock` protect. A lock also protects its own file. */
export function findProtectedFiles(
  files: ReadonlyArray<string>,
  patterns: ReadonlyArray<string>,
  lock: HarnessLock | undefined,
): ProtectedFiles {
  const globs = normalizePatterns(patterns).flatMap((pattern) => [pattern, escapeGlob(pattern)]);
  const scopes: PathScope[] = [{ globs: globs.flatMap((glob) => [glob, `${glob}/**`]), except: [] }];
  if (lock)
    scopes.push(...listLockRegions(lock), { globs: [...getLockedFiles(lock).keys()].map(escapeGlob), except: [] });
  const scopeMatchers = scopes.map(createScopeMatcher);
  // Scopes never match probe's own files, so those are matched by pattern.
  const matchesPattern = createPathMatcher(lock ? [...patterns, LOCK_FILE] : patterns);
  return {
    scopes,
    files: files.filter((file) => matchesPattern(file) || scopeMatchers.some(({ matchesFile }) => matchesFile(file))),
  };
}

/** Returns a sentence that lists the changes to protected files, or undefined if there are none. */
export function describeTampering({ modified, missing, extra }: RegionDifference): string | undefined {
  const changes = Object.entries({ changed: modified, deleted: missing, added: extra })
    .filter(([, paths]) => paths.length > 0)
    .map(([verb, paths]) => `${verb} ${formatPathList(paths)}`);
  return changes.length === 0 ? undefined : `The target tampered with protected files: it ${changes.join("; ")}.`;
}
