import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { type FileFingerprint, type HarnessLock, getLockedFiles } from "./lock.ts";
import { createScopeMatcher } from "./scope-matcher.ts";
import { isSafeProjectPath } from "../template/state.ts";

/** Strips a leading `./` and a trailing `/` from `argument`. Fails if the glob is negated or leaves the project. */
export function parseLockGlob(argument: string): Result.Result<string, ProbeError> {
  const glob = /^\.\/*$/.test(argument) ? "**" : argument.replace(/^(?:\.\/+)+/, "").replace(/\/+$/, "");
  const failWith = (reason: string, next: string): Result.Result<never, ProbeError> =>
    Result.fail(new ProbeError({ code: "invalid-glob", message: `Cannot lock ${argument}: ${reason}`, next }));
  if (glob.startsWith("!")) return failWith("a glob cannot be negated", "Name the files to lock.");
  if (isSafeProjectPath(glob.replaceAll("\\", ""))) return Result.succeed(glob);
  return failWith(
    "it is not a path in the project",
    "Write it from the project's root, with / and without .. or .git.",
  );
}

/**
 * Returns `lock` with the files that match `globs` set to their `fingerprints` on disk. Other entries and all template
 * entries are unchanged, so locking one file approves no other. A glob whose files were all deleted is dropped. Fails
 * if a glob matches neither a file nor an entry.
 */
export function addGlobsToLock(
  lock: HarnessLock,
  globs: ReadonlyArray<string>,
  fingerprints: ReadonlyMap<string, FileFingerprint>,
): Result.Result<HarnessLock, ProbeError> {
  const { template, local } = lock;
  const matchesAnyPath = (paths: ReadonlyArray<string>) => (glob: string) =>
    paths.some(createScopeMatcher({ globs: [glob], except: [] }).matchesFile);
  const globsWithoutFiles = globs.filter(
    (glob) => !fingerprints.has(glob) && !matchesAnyPath([...fingerprints.keys()])(glob),
  );
  const unmatchedGlob = globsWithoutFiles.find(
    (glob) => !local.globs.includes(glob) && !matchesAnyPath([...getLockedFiles(lock).keys()])(glob),
  );
  if (unmatchedGlob !== undefined) {
    return Result.fail(
      new ProbeError({
        code: "no-match",
        message: `Cannot lock ${unmatchedGlob}: it matches no file`,
        next: "Run this at the project's root, and check the glob. Symbolic links are not followed.",
      }),
    );
  }
  const scopeMatcher = createScopeMatcher({ globs, except: [] });
  const files = new Map([
    ...[...local.files].filter(([path]) => !scopeMatcher.matchesFile(path)),
    ...[...fingerprints].filter(([path]) => !template?.files.has(path)),
  ]);
  const remainingGlobs = [...new Set([...local.globs, ...globs])]
    .filter((glob) => !globsWithoutFiles.includes(glob))
    .toSorted();
  return Result.succeed({ template, local: { ...local, globs: remainingGlobs, files } });
}
