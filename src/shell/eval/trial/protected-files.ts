import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findProtectedFiles, describeTampering } from "../../../core/eval/grading/protect.ts";
import { type FileFingerprint, LOCK_FILE, type LockRegion } from "../../../core/harness/lock/lock.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { compareWithRegions, readFingerprints } from "../../harness/lock/scan-regions.ts";
import { readLock } from "../../harness/lock/lock.ts";
import type { AttemptContext } from "./workspace.ts";
import { copyFiles, overlayFiles, type FileListing, listPaths, rebaseListing } from "../files/file-listing.ts";
import { ensureDirectory, removeTree } from "../../platform/file-tree.ts";
import type { WorkspaceSnapshot } from "../snapshot/patch.ts";

/** A workspace's protected files as they were after set-up. */
export interface ProtectedFileSnapshot {
  readonly regions: ReadonlyArray<LockRegion>;
  /** Backups outside the workspace. `undefined` with `--in-place`, because probe never overwrites the user's files. */
  readonly originals: FileListing | undefined;
}

/**
 * Records the files that the task and the workspace's harness lock protect. Returns `undefined` if there is neither. It
 * records the current contents, not the lock's, so that a target is responsible only for its own changes.
 */
export function recordProtectedFiles(
  { task, workspace, scratchDirectory }: AttemptContext,
  { fileStats }: WorkspaceSnapshot,
  inPlace: boolean,
): Effect.Effect<ProtectedFileSnapshot | undefined, ProbeError> {
  return Effect.gen(function* () {
    const action = "record the protected files";
    const lock = fileStats.has(LOCK_FILE) ? yield* readLock(workspace) : undefined;
    if (lock === undefined && task.verify.protect.length === 0) return undefined;
    const { scopes, files } = findProtectedFiles([...fileStats.keys()], task.verify.protect, lock);
    const fingerprints = yield* runInBatches(action, readFingerprints(workspace, files));
    const entries = [...fingerprints].filter((entry): entry is [string, FileFingerprint] => entry[1] !== "other");
    const regions = [
      { globs: [], except: [], files: new Map(entries) },
      ...scopes.map(({ globs, except }) => ({ globs, except, files: new Map<string, FileFingerprint>() })),
    ];
    if (inPlace) return { regions, originals: undefined };

    const backupDirectory = path.join(scratchDirectory, "protected");
    const listing = yield* runInBatches(action, listPaths(workspace, files));
    yield* tryFileOperation(action, () => ensureDirectory(backupDirectory));
    yield* runInBatches(action, copyFiles(listing, backupDirectory));
    return { regions, originals: rebaseListing(listing, backupDirectory) };
  });
}

/**
 * Returns a description of the target's tampering, if any. Removes added files and restores every original, because the
 * comparison ignores line endings. Does not follow symlinks.
 */
export function undoTampering(
  { regions, originals }: ProtectedFileSnapshot,
  workspace: string,
): Effect.Effect<string | undefined, ProbeError> {
  return Effect.gen(function* () {
    const difference = yield* compareWithRegions(workspace, regions);
    if (originals !== undefined) {
      yield* runInBatches("remove the added files", removeFiles(workspace, difference.extra));
      yield* runInBatches("restore the protected files", overlayFiles(originals, workspace));
    }
    return describeTampering(difference);
  });
}

function* removeFiles(root: string, files: ReadonlyArray<string>): Generator<void, void> {
  for (const file of files) {
    const filePath = path.join(root, file);
    ensureDirectory(path.dirname(filePath));
    yield removeTree(filePath);
  }
}
