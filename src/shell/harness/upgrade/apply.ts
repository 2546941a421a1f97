import * as fs from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { isSameEntry } from "../../../core/harness/model/content.ts";
import type { JournalChange, HarnessJournal } from "../../../core/harness/upgrade/journal.ts";
import type { PathState, PathReader, UpgradeStep } from "../../../core/harness/upgrade/types.ts";
import { isSafeProjectPath } from "../../../core/harness/template/state.ts";
import type { HarnessEntry } from "../../../core/harness/model/template.ts";
import { getParentPaths } from "../../../core/project/parent-paths.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { readProjectEntry } from "../files/read-entry.ts";
import { computeEntryDigest, PENDING_JOURNAL_FILE, writeJournal } from "./journal.ts";
import type { BackupFile } from "./preserve.ts";
import { revertJournal } from "./revert.ts";
import { listDescendants, isRealDirectory, removeEmptyDirectories, HarnessFileWriter } from "../files/file-writer.ts";

/** Everything that a command writes. It is applied in the order of these fields. */
export interface HarnessTransaction {
  readonly command: HarnessJournal["command"];
  readonly backups: ReadonlyArray<BackupFile>;
  readonly steps: ReadonlyArray<UpgradeStep>;
  /** The state file, then the lock file. */
  readonly metadataSteps: ReadonlyArray<UpgradeStep>;
  /** Maps the new path of each renamed file to its old path. */
  readonly origins?: ReadonlyMap<string, string>;
}

type PlannedWrite = UpgradeStep & Pick<JournalChange, "saves">;

const MAX_FILE_NAME_BYTES = 255;
const RESERVED_PATH = /^\.probe($|\/(harness\.|(local|preserved)($|\/)))|(^|\/)\.probe-draft($|\/)/i;

/** Runs `plan` on the project at `root`. Fails if a file cannot be read. */
export function runPlanner<A>(
  root: string,
  plan: (readPath: PathReader) => Result.Result<A, ProbeError>,
): Effect.Effect<A, ProbeError> {
  return Effect.flatMap(
    tryFileOperation("read the project", () => plan((path) => readProjectEntry(root, path))),
    Effect.fromResult,
  );
}

/** Returns the step that changes the state or lock file at `path` to `after`, or no step if it is up to date. */
export function createMetadataSteps(
  path: string,
  before: HarnessEntry | undefined,
  after: HarnessEntry | undefined,
): UpgradeStep[] {
  return (before && after ? isSameEntry(before, after) : before === after) ? [] : [{ path, before, after }];
}

/** Fails if a step leaves the project or writes a path that is reserved for probe. */
export function validateStepPaths(steps: ReadonlyArray<UpgradeStep>): Result.Result<void, ProbeError> {
  const unsafeStep = steps.find(({ path }) => !isSafeProjectPath(path) || RESERVED_PATH.test(path));
  if (unsafeStep === undefined) return Result.void;
  return Result.fail(
    new ProbeError({
      code: "unsafe-path",
      message: `Cannot write ${unsafeStep.path}: it is not a path that a template may have`,
      next: "Give the file another path in the template.",
    }),
  );
}

/**
 * Writes a pending journal, then applies `transaction`. Returns the journal for the caller to close, or `undefined` if
 * there is nothing to write. Rolls back on failure, on interruption, or if a file has changed since planning.
 */
export const applyTransaction = Effect.fn("applyTransaction")(function* (
  root: string,
  transaction: HarnessTransaction,
): Effect.fn.Return<HarnessJournal | undefined, ProbeError> {
  yield* Effect.fromResult(validateStepPaths(transaction.steps));
  const writes: PlannedWrite[] = [
    ...transaction.backups.map((backup) => ({ ...backup, before: undefined })),
    ...transaction.steps,
    ...transaction.metadataSteps,
  ];
  if (writes.length === 0) return undefined;
  // `lstat` fails on such a path, so a journal that contained it could not be reverted.
  const overlongWrite = writes.find(({ path }) =>
    path.split("/").some((name) => Buffer.byteLength(name) > MAX_FILE_NAME_BYTES),
  );
  if (overlongWrite !== undefined) return yield* createNameTooLongError(overlongWrite.path);
  const journal = yield* tryFileOperation("read the project", () => createJournal(root, transaction, writes));
  const { writeEntry, removeFile } = yield* HarnessFileWriter;
  const modes = new Map(journal.changes.map(({ path, mode }) => [path, mode]));
  let startedCount = 0;

  /** Stops at the first file that has changed since planning, and returns its path. */
  function* applyWrites(): Generator<void, string | undefined> {
    for (const { path, before, after, saves } of writes) {
      if (!preparePath(root, path, before)) return path;
      startedCount++;
      const mode = modes.get(transaction.origins?.get(path) ?? path);
      if (after !== undefined) writeEntry(root, path, after, { mode, flush: saves !== undefined });
      else if (before !== undefined) removeFile(root, path);
      yield;
    }
    removeEmptyDirectories(root, new Set(writes.flatMap(({ path, after }) => (after ? [] : getParentPaths(path)))));
    return undefined;
  }

  const rollBack = Effect.suspend(() =>
    revertJournal(root, { ...journal, changes: journal.changes.slice(0, startedCount) }),
  );
  // An empty journal remains, so that an undo after the failure does not revert the previous upgrade.
  const clearJournal = writeJournal(root, PENDING_JOURNAL_FILE, { ...journal, changes: [], directories: [] });
  yield* writeJournal(root, PENDING_JOURNAL_FILE, journal);
  yield* runInBatches(`finish the ${transaction.command}`, applyWrites()).pipe(
    Effect.flatMap((path) =>
      path === undefined ? Effect.void : createConcurrentChangeError(path, transaction.command),
    ),
    Effect.onError(() => Effect.ignore(Effect.andThen(rollBack, clearJournal))),
  );
  return journal;
});

function createJournal(
  root: string,
  { command, origins }: HarnessTransaction,
  writes: ReadonlyArray<PlannedWrite>,
): HarnessJournal {
  const movedPaths = origins && new Set(origins.values());
  const changes = writes.map(({ path, before, after, saves }): JournalChange => {
    const stats = before?.kind === "file" ? fs.lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
    return {
      path,
      before,
      mode: stats && stats.mode & 0o7777,
      after: after && computeEntryDigest(after),
      saves,
      moved: movedPaths?.has(path),
    };
  });
  const ancestors = new Set(writes.flatMap(({ path }) => getParentPaths(path)));
  return { command, changes, directories: [...ancestors].filter((directory) => !isRealDirectory(root, directory)) };
}

/** Returns true if `path` still contains `before`. For a new file, first removes a tree of empty directories there. */
function preparePath(root: string, path: string, before: HarnessEntry | undefined): boolean {
  const pathState: PathState = readProjectEntry(root, path);
  if (before !== undefined)
    return typeof pathState === "object" && pathState.content === before.content && isSameEntry(pathState, before);
  if (pathState !== "folder") return pathState === "absent";
  const { files, directories } = listDescendants(root, path);
  if (files.length === 0) removeEmptyDirectories(root, directories);
  return files.length === 0;
}

function createConcurrentChangeError(path: string, command: string): ProbeError {
  return new ProbeError({
    code: "changed-meanwhile",
    message: `Cannot write ${path}: it changed while probe harness ${command} ran`,
    next: "probe did not overwrite it. Run the command again.",
  });
}

function createNameTooLongError(path: string): ProbeError {
  return new ProbeError({
    code: "name-too-long",
    message: `Cannot write ${path}: a name in it is longer than ${MAX_FILE_NAME_BYTES} bytes`,
    next: "Shorten the name, or the value of a token in it.",
  });
}
