import * as fs from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { HarnessJournal } from "../../../core/harness/upgrade/journal.ts";
import { lockDirectory } from "../../platform/directory-lock.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { listAncestors } from "../../platform/paths.ts";
import { closeJournal, JOURNAL_DIRECTORY, PENDING_JOURNAL_FILE, readJournal } from "./journal.ts";
import { assertJournalIsCurrent, revertJournal } from "./revert.ts";
import { readInternalFile } from "../lock/state.ts";

/** Acquires the exclusive right to change the harness at `root`. On release, removes its directories if empty. */
export function acquireProjectLock(root: string): Effect.Effect<void, ProbeError, Scope.Scope> {
  const directory = join(root, JOURNAL_DIRECTORY);
  return Effect.gen(function* () {
    yield* readInternalFile(root, PENDING_JOURNAL_FILE);
    const missingDirectories = listAncestors(directory).filter((ancestor) => !fs.existsSync(ancestor));
    yield* Effect.addFinalizer(() =>
      Effect.ignore(
        tryFileOperation(`remove ${JOURNAL_DIRECTORY}`, () =>
          missingDirectories.forEach((created) => fs.rmdirSync(created)),
        ),
      ),
    );
    yield* lockDirectory({
      directory,
      action: `write in ${JOURNAL_DIRECTORY}`,
      prepare: () => void fs.mkdirSync(directory, { recursive: true }),
      createLockedError: (pid, name) =>
        new ProbeError({
          code: "harness-busy",
          message: `Cannot change the harness: process ${pid} is changing it`,
          next: `Wait for it to exit. If that process is not probe, delete ${JOURNAL_DIRECTORY}/${name}.`,
        }),
    });
  });
}

/**
 * Prepares the project for `command`. Unless `dryRun` is set, it acquires the project lock and reverts an unfinished
 * run of the same command, so that planning sees consistent files and any later edits. Fails if any other command is
 * unfinished.
 */
export const beginCommand = Effect.fn("beginCommand")(function* (
  root: string,
  command: HarnessJournal["command"] | "lock",
  dryRun = false,
): Effect.fn.Return<void, ProbeError, Scope.Scope> {
  if (!dryRun) yield* acquireProjectLock(root);
  const pending = yield* readJournal(root, PENDING_JOURNAL_FILE);
  if (pending === undefined || pending.changes.length === 0) return;
  if (dryRun || pending.command !== command) {
    yield* new ProbeError({
      code: "unfinished",
      message: `Cannot ${dryRun ? "plan" : command}: probe harness ${pending.command} has not finished`,
      next: "Run it again to finish it, or probe harness undo to revert it.",
    });
  }
  yield* assertJournalIsCurrent(root, pending, PENDING_JOURNAL_FILE);
  yield* revertJournal(root, pending);
  yield* closeJournal(root, "drop");
});
