import * as fs from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { encodeLock } from "../../core/harness/lock/lock-file.ts";
import { parseLockGlob, addGlobsToLock } from "../../core/harness/lock/lock-globs.ts";
import { EMPTY_LOCK, type FileFingerprint, LOCK_FILE } from "../../core/harness/lock/lock.ts";
import { escapeGlob } from "../../core/harness/lock/scope-matcher.ts";
import { isSafeProjectPath } from "../../core/harness/template/state.ts";
import type { HarnessLockResult } from "../../core/report/harness/check.ts";
import { runInBatches, tryFileOperation } from "../platform/file-operations.ts";
import { computeSha256 } from "../platform/hash.ts";
import { writeAtomic } from "../platform/atomic-write.ts";
import { readProjectEntry } from "./files/read-entry.ts";
import { readFingerprints, listPathsInScopes } from "./lock/scan-regions.ts";
import { readLock } from "./lock/lock.ts";
import { beginCommand } from "./upgrade/project-lock.ts";

/** Locks the current content of the files that `patterns` match. A pattern is a glob, a file or a directory. */
export const lockGlobs = Effect.fn("lockGlobs")(function* (
  root: string,
  patterns: ReadonlyArray<string>,
): Effect.fn.Return<HarnessLockResult, ProbeError, Scope.Scope> {
  const globs: string[] = [];
  for (const pattern of patterns)
    globs.push(yield* resolvePattern(root, yield* Effect.fromResult(parseLockGlob(pattern))));
  yield* beginCommand(root, "lock");
  const oldLock = (yield* readLock(root)) ?? EMPTY_LOCK;
  const fingerprints = yield* fingerprintMatchingFiles(root, globs);
  const newLock = yield* Effect.fromResult(addGlobsToLock(oldLock, globs, fingerprints));
  const text = encodeLock(newLock, computeSha256);
  const file = join(root, LOCK_FILE);
  yield* text === undefined ? tryFileOperation(`remove ${LOCK_FILE}`, () => fs.rmSync(file)) : writeAtomic(file, text);
  const paths = [...fingerprints.keys()].toSorted();
  return {
    lock: LOCK_FILE,
    files: paths.filter((path) => newLock.local.files.has(path)),
    dropped: [...oldLock.local.files.keys()].filter((path) => !newLock.local.files.has(path)),
    owned: paths.filter((path) => !newLock.local.files.has(path)),
  };
}, Effect.scoped);

/** Converts `pattern` to a glob. A pattern that is an existing path is literal, even if it contains brackets. */
function resolvePattern(root: string, pattern: string): Effect.Effect<string, ProbeError> {
  return tryFileOperation(`read ${pattern}`, () => {
    const entry = pattern.includes("*") ? "absent" : readProjectEntry(root, pattern);
    if (entry === "folder") return `${escapeGlob(pattern)}/**`;
    return typeof entry === "string" ? pattern : escapeGlob(pattern);
  });
}

function fingerprintMatchingFiles(
  root: string,
  globs: ReadonlyArray<string>,
): Effect.Effect<ReadonlyMap<string, FileFingerprint>, ProbeError> {
  return Effect.gen(function* () {
    const paths = yield* runInBatches("list the files to lock", listPathsInScopes(root, [{ globs, except: [] }]));
    const fingerprints = yield* runInBatches("read the files to lock", readFingerprints(root, paths));
    const files = new Map<string, FileFingerprint>();
    for (const path of paths) {
      const fingerprint = fingerprints.get(path);
      if (typeof fingerprint !== "object" || !isSafeProjectPath(path)) return yield* createUnlockableFileError(path);
      files.set(path, fingerprint);
    }
    return files;
  });
}

function createUnlockableFileError(path: string): ProbeError {
  return new ProbeError({
    code: "unlockable-file",
    message: `Cannot lock ${path}: it is not a file or symbolic link with a portable name in UTF-8`,
    next: "Remove it, or narrow the glob.",
  });
}
