import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { type JournalChange, type HarnessJournal, getChangeStatus } from "../../../core/harness/upgrade/journal.ts";
import { STATE_FILE } from "../../../core/harness/template/state.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { readProjectEntry } from "../files/read-entry.ts";
import { computeEntryDigest } from "./journal.ts";
import { createBackupFiles, getNextPreservedDirectory, LOCAL_PRESERVED_DIRECTORY } from "./preserve.ts";
import { removeTempFiles, removeEmptyDirectories, HarnessFileWriter } from "../files/file-writer.ts";

/** The result of reverting a journal. */
export interface JournalRevertResult {
  readonly restored: ReadonlyArray<string>;
  /** Paths that were edited after the command, and are not reverted. */
  readonly kept: ReadonlyArray<string>;
  /** Backups of earlier versions that could not be restored to their paths. */
  readonly preserved: ReadonlyArray<string>;
}

/** Fails if `journal`, stored in `file`, belongs to another state of the project, as after a pull or checkout. */
export function assertJournalIsCurrent(
  root: string,
  journal: HarnessJournal,
  file: string,
): Effect.Effect<void, ProbeError> {
  const change = journal.changes.find(({ path }) => path === STATE_FILE);
  return Effect.flatMap(
    tryFileOperation(
      `read ${STATE_FILE}`,
      () => change && getChangeStatus(change, readProjectEntry(root, STATE_FILE), computeEntryDigest),
    ),
    (status) =>
      status === "edited"
        ? new ProbeError({
            code: "journal-stale",
            message: `Cannot revert the last ${journal.command}: ${STATE_FILE} has changed since`,
            next: `Check out the commit that it ran on. Or move ${file} out of the project, and use version control.`,
          })
        : Effect.void,
  );
}

/**
 * Reverts each change in `journal` that was applied and not edited since. It reads the status of each change from disk,
 * so it handles a command that stopped at any point, and can itself be interrupted and rerun.
 */
export function revertJournal(root: string, journal: HarnessJournal): Effect.Effect<JournalRevertResult, ProbeError> {
  return Effect.flatMap(HarnessFileWriter, ({ writeEntry, removeFile }) => {
    const result = { restored: [] as string[], kept: [] as string[], preserved: [] as string[] };
    const readStatus = (change: JournalChange) =>
      getChangeStatus(change, readProjectEntry(root, change.path), computeEntryDigest);
    const revertChange = ({ path, before, mode }: JournalChange) =>
      before ? writeEntry(root, path, before, { mode }) : removeFile(root, path);

    function* revertChanges(changes: ReadonlyArray<JournalChange>): Generator<void> {
      for (const change of changes) {
        const status = readStatus(change);
        if (status === "applied" && (change.before ?? change.after) !== undefined) revertChange(change);
        if (status !== "unapplied") yield void (status === "applied" ? result.restored : result.kept).push(change.path);
      }
    }

    function* revertAll(): Generator<void, JournalRevertResult> {
      removeTempFiles(
        root,
        journal.changes.map(({ path }) => path),
      );
      const files = journal.changes.filter(({ saves }) => saves === undefined);
      yield* revertChanges(files.filter(({ before }) => before === undefined));
      removeEmptyDirectories(root, journal.directories);
      yield* revertChanges(files.filter(({ before }) => before !== undefined));

      const kept = new Set(result.kept);
      const backups = journal.changes.filter(({ saves }) => saves !== undefined);
      const keepsAnyBackup = backups.some(({ saves }) => kept.has(saves!));
      for (const backup of backups.filter((change) => readStatus(change) === "applied")) {
        if (kept.has(backup.saves!)) result.preserved.push(backup.path);
        else if (backup.saves !== "" || !keepsAnyBackup) revertChange(backup);
      }
      removeEmptyDirectories(root, journal.directories);

      const unrestoredFiles = files.flatMap(({ path, before, moved }) =>
        moved && before && kept.has(path) ? [{ path, entry: before }] : [],
      );
      if (unrestoredFiles.length === 0) return result;
      for (const { path, after, saves } of createBackupFiles(
        getNextPreservedDirectory(root, LOCAL_PRESERVED_DIRECTORY, "undo"),
        unrestoredFiles,
      )) {
        writeEntry(root, path, after, { mode: 0o600, flush: true });
        if (saves !== "") result.preserved.push(path);
      }
      return result;
    }
    return runInBatches(`revert the ${journal.command}`, revertAll());
  });
}
