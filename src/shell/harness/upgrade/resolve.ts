import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { mergeJournals, getChangeStatus } from "../../../core/harness/upgrade/journal.ts";
import { planResolve } from "../../../core/harness/upgrade/conflicts.ts";
import type { ConflictSide } from "../../../core/harness/upgrade/types.ts";
import { STATE_FILE } from "../../../core/harness/template/state.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { applyTransaction, runPlanner, createMetadataSteps } from "./apply.ts";
import { closeJournal, computeEntryDigest, LAST_JOURNAL_FILE, readJournal, writeJournal } from "./journal.ts";
import { beginCommand } from "./project-lock.ts";
import {
  createBackupFiles,
  getNextPreservedDirectory,
  PRESERVED_DIRECTORY,
  LOCAL_PRESERVED_DIRECTORY,
} from "./preserve.ts";
import { encodeStateFile } from "../lock/state.ts";
import { requireState } from "./upgrade.ts";

export interface HarnessResolveResult {
  readonly resolved: ReadonlyArray<string>;
  /** The conflicts that are still unresolved. */
  readonly conflicts: ReadonlyArray<string>;
  /** The backups of the user's files that were overwritten. */
  readonly preserved: ReadonlyArray<string>;
}

/** Resolves the conflicts at the project `paths`. An undo reverts this together with the preceding upgrade. */
export const resolveConflicts = Effect.fn("resolveConflicts")(function* (
  root: string,
  paths: ReadonlyArray<string>,
  side: ConflictSide,
): Effect.fn.Return<HarnessResolveResult, ProbeError, Scope.Scope> {
  yield* beginCommand(root, "resolve");
  const state = yield* requireState(root, "resolve");
  const lastJournal = yield* readJournal(root, LAST_JOURNAL_FILE);
  const { steps, preserved, tracked } = yield* runPlanner(root, (readPath) =>
    planResolve(state.tracked, paths, side, readPath),
  );
  const hasSecrets = Object.values(tracked.manifest.tokens).some(({ secret }) => secret);
  const directory = yield* tryFileOperation("preserve your files", () =>
    getNextPreservedDirectory(root, hasSecrets ? LOCAL_PRESERVED_DIRECTORY : PRESERVED_DIRECTORY, "resolve"),
  );
  const backups = createBackupFiles(directory, preserved);
  const metadataSteps = createMetadataSteps(STATE_FILE, state.file, encodeStateFile(tracked));
  const journal = yield* applyTransaction(root, { command: "resolve", backups, steps, metadataSteps });
  if (journal !== undefined) {
    const followsLastJournal = lastJournal?.changes.some(
      (change) => change.path === STATE_FILE && getChangeStatus(change, state.file, computeEntryDigest) === "applied",
    );
    if (lastJournal && followsLastJournal)
      yield* writeJournal(root, LAST_JOURNAL_FILE, mergeJournals(lastJournal, journal, computeEntryDigest));
    yield* closeJournal(root, "drop");
  }
  return {
    resolved: [...state.tracked.conflicts.keys()].filter((path) => !tracked.conflicts.has(path)),
    conflicts: [...tracked.conflicts.keys()],
    preserved: backups.filter(({ saves }) => saves !== "").map(({ path }) => path),
  };
}, Effect.scoped);
