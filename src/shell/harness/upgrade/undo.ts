import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { EMPTY_LOCK, LOCK_FILE } from "../../../core/harness/lock/lock.ts";
import { encodeLock } from "../../../core/harness/lock/lock-file.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { closeJournal, LAST_JOURNAL_FILE, PENDING_JOURNAL_FILE, readJournal } from "./journal.ts";
import { encodeUpdatedLock, readLock } from "../lock/lock.ts";
import { acquireProjectLock } from "./project-lock.ts";
import { assertJournalIsCurrent, revertJournal, type JournalRevertResult } from "./revert.ts";
import { readHarnessState, createTextEntry } from "../lock/state.ts";
import { HarnessFileWriter } from "../files/file-writer.ts";

export interface HarnessUndoResult extends JournalRevertResult {
  readonly command: string;
}

/** Reverts the unfinished command, or else the last upgrade or adoption that changed a file. */
export const undoLastCommand = Effect.fn("undoLastCommand")(function* (
  root: string,
): Effect.fn.Return<HarnessUndoResult, ProbeError, Scope.Scope> {
  yield* acquireProjectLock(root);
  const pending = yield* readJournal(root, PENDING_JOURNAL_FILE);
  const journal = pending ?? (yield* readJournal(root, LAST_JOURNAL_FILE));
  if (journal === undefined) {
    return yield* new ProbeError({
      code: "nothing-to-undo",
      message: "Cannot undo: no upgrade is recorded in this directory",
      next: "Only the last upgrade can be undone, in the checkout where it ran. Use version control for any other.",
    });
  }
  yield* assertJournalIsCurrent(root, journal, pending ? PENDING_JOURNAL_FILE : LAST_JOURNAL_FILE);
  yield* readLock(root);
  const { moveFile } = yield* HarnessFileWriter;
  if (pending === undefined)
    yield* tryFileOperation(`open ${LAST_JOURNAL_FILE}`, () => moveFile(root, LAST_JOURNAL_FILE, PENDING_JOURNAL_FILE));
  const { restored, kept, preserved } = yield* revertJournal(root, journal);
  if (kept.includes(LOCK_FILE)) yield* rebuildLock(root);
  yield* closeJournal(root, "drop");
  const isUserFile = (path: string) => !path.startsWith(".probe/harness.");
  return {
    command: journal.command,
    restored: restored.filter(isUserFile).toSorted(),
    kept: kept.filter(isUserFile).toSorted(),
    preserved,
  };
}, Effect.scoped);

/** Rebuilds the template region from the restored state, and keeps the entries that `probe harness lock` added. */
function rebuildLock(root: string): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    const lock = (yield* readLock(root)) ?? EMPTY_LOCK;
    const state = yield* readHarnessState(root);
    const owned = [...(state?.bases ?? [])].filter(([, { role }]) => role === "owned");
    const text = state
      ? encodeUpdatedLock(lock, state, new Map(owned.map(([path, { entry }]) => [path, entry])))
      : encodeLock({ ...lock, template: undefined }, computeSha256);
    const { writeEntry, removeFile } = yield* HarnessFileWriter;
    if (text === undefined && lock === EMPTY_LOCK) return;
    yield* tryFileOperation(`write ${LOCK_FILE}`, () =>
      text === undefined ? removeFile(root, LOCK_FILE) : writeEntry(root, LOCK_FILE, createTextEntry(text)),
    );
  });
}
