// Decides which cached results still hold.
import { isTestFile } from "../../project/source-files.ts";
import { memoize } from "../../collections/memoize.ts";
import { isPackagePath } from "../../project/path-globs.ts";
import { isScript } from "../../project/source-files.ts";
import { isConfigurationFile, findReferencedFiles } from "../../project/test-inputs.ts";
import type { Mutant } from "../model/mutant.ts";
import type { Verdict } from "../model/result.ts";
import { type CacheContents, EMPTY_CACHE, type ProjectSnapshot, UNSTABLE_DIGEST } from "./contents.ts";

const PROSE = /\.(md|txt|log)$/i;

/**
 * Returns the part of `cache` that is valid for the files in `snapshot`.
 *
 * - Final verdicts are valid while nothing has changed except prose that no test reads.
 * - A test file's record is valid while the files that it uses are unchanged, and it could notice every other change only
 *   by loading the file: an edit to a module that other tests load, or a new or deleted test file.
 */
export function selectValidEntries(
  cache: CacheContents,
  snapshot: ProjectSnapshot,
  isImplicitDependency: (file: string) => boolean,
): CacheContents {
  const usedFiles = new Set([...cache.tests.values()].flatMap(({ files }) => files));
  const isEdited = (file: string): boolean => cache.snapshot.has(file) && snapshot.has(file);
  const changedFiles = [...new Set([...cache.snapshot.keys(), ...snapshot.keys()])]
    .filter((file) => cache.snapshot.get(file) !== snapshot.get(file) || snapshot.get(file) === UNSTABLE_DIGEST)
    .filter((file) => !(cache.hasCompleteDependencies && isEdited(file) && PROSE.test(file) && !usedFiles.has(file)));
  if (changedFiles.length === 0) return { ...cache, snapshot };

  const affectsOnlyImporters = (file: string): boolean =>
    (isEdited(file) ? usedFiles.has(file) : isTestFile(file)) && !isImplicitDependency(file);
  if (!changedFiles.every(affectsOnlyImporters)) return { ...EMPTY_CACHE, snapshot };
  const changed = new Set(changedFiles);
  const tests = new Map([...cache.tests].filter(([, { files }]) => !files.some((file) => changed.has(file))));
  return { ...EMPTY_CACHE, snapshot, packages: cache.packages, tests };
}

/**
 * Returns a predicate for the files that can affect a test which does not load them: data, which a package may read once
 * for all tests; what a configuration file names or imports; and what a compiler inlines.
 */
export function createImplicitDependencyTest(
  snapshot: ProjectSnapshot,
  readText: (file: string) => string,
): (file: string) => boolean {
  const getConfigurationFiles = memoize<Set<string>, void>(() => {
    const found = new Set(
      snapshot.keys().filter((file) => !isPackagePath(file) && isConfigurationFile(file.split("/").at(-1)!)),
    );
    for (const file of found)
      for (const named of findReferencedFiles(file, readText(file), (other) => snapshot.has(other))) found.add(named);
    return found;
  });
  return (file) => {
    if (/\.snap(shot)?$/.test(file)) return false;
    if (!isScript(file) || getConfigurationFiles().has(file)) return true;
    return /\bconst\s+enum\b/.test(readText(file)) || /\bmacros?\b/.test(file);
  };
}

/** A RuntimeError may come from outside the project, so it is never reused. */
export function isCacheableVerdict({ status }: Verdict): boolean {
  return status !== "RuntimeError";
}

/**
 * Returns true if `verdicts` can be reused for `mutants`. Whether a run fails for lack of tests depends on all of its
 * mutants, so at least one cached verdict must come from a test run.
 */
export function canReuseVerdicts(verdicts: ReadonlyMap<string, Verdict>, mutants: ReadonlyArray<Mutant>): boolean {
  return mutants.some(({ id }) => (verdicts.get(id)?.engine ?? "none") !== "none");
}
