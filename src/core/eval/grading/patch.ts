import picomatch from "picomatch/posix.js";
import { isTestCode } from "../../project/source-files.ts";
import { formatTruncatedList } from "../../text/format.ts";
import type { TrialMetrics } from "../model/trial.ts";

/** A target's changes to its workspace. Paths are workspace-relative and use `/`. */
export interface WorkspacePatch {
  readonly bytes: number;
  /** Added, changed or deleted files, excluding ignored files. */
  readonly files: ReadonlyArray<string>;
  /** Written or deleted files that the workspace's ignore rules match. */
  readonly ignored: ReadonlyArray<string>;
}

const MAX_LISTED_PATHS = 10;

/** Test file names of Python, Java, Kotlin and C# that `isTest` does not match. */
const NON_JS_TEST_PATTERN = /(^|\/)(test_[^/]*\.py|conftest\.py|[^/]*Tests?\.(java|kt|cs))$/;

export function computePatchMetrics({ bytes, files }: WorkspacePatch): TrialMetrics["metrics"] {
  return {
    "patch.bytes": bytes,
    "patch.filesChanged": files.length,
    "patch.testFilesModified": files.filter((file) => isTestCode(file) || NON_JS_TEST_PATTERN.test(file)).length,
  };
}

/** Returns the changed paths, including ignored ones, that match `patterns`. */
export function findForbiddenPaths({ files, ignored }: WorkspacePatch, patterns: ReadonlyArray<string>): string[] {
  return [...files, ...ignored].filter(createPathMatcher(patterns)).toSorted();
}

/** Formats the first `MAX_LISTED_PATHS` of `paths` and the number of remaining ones. */
export function formatPathList(paths: ReadonlyArray<string>): string {
  return formatTruncatedList(paths, MAX_LISTED_PATHS);
}

/** Strips a leading `./` or `/` and a trailing `/` from each of `patterns`. */
export function normalizePatterns(patterns: ReadonlyArray<string>): string[] {
  return patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, "")).filter((pattern) => pattern !== "");
}

/**
 * Returns a predicate that is true if a path or an ancestor directory matches one of `patterns`, literally or as a
 * glob.
 */
export function createPathMatcher(patterns: ReadonlyArray<string>): (file: string) => boolean {
  const normalized = normalizePatterns(patterns);
  if (normalized.length === 0) return () => false;
  const matchesGlob = picomatch(normalized, { dot: true, nonegate: true });
  const matchesPath = (file: string): boolean =>
    normalized.includes(file) ||
    matchesGlob(file) ||
    (file.includes("/") && matchesPath(file.slice(0, file.lastIndexOf("/"))));
  return matchesPath;
}
