import { join } from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  type EntryDigestFunction,
  type HarnessJournal,
  serializeJournal,
  parseJournal,
} from "../../../core/harness/upgrade/journal.ts";
import { writeAtomic } from "../../platform/atomic-write.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { computeFingerprint } from "../lock/lock.ts";
import { readInternalFile } from "../lock/state.ts";
import { removeTempFiles, HarnessFileWriter } from "../files/file-writer.ts";

/** Contains the journals and the directory lock. */
export const JOURNAL_DIRECTORY = ".probe/local/harness";
/** The journal of a command that has not finished. */
export const PENDING_JOURNAL_FILE = `${JOURNAL_DIRECTORY}/pending.journal`;
/** The journal of the last upgrade, for `undo`. */
export const LAST_JOURNAL_FILE = `${JOURNAL_DIRECTORY}/last.journal`;

const GITIGNORE_FILE = ".probe/local/.gitignore";

export const computeEntryDigest: EntryDigestFunction = (entry) => Object.values(computeFingerprint(entry)).join(" ");

/** Reads the journal in `file`. Returns `undefined` if it does not exist, and fails if it is corrupt. */
export function readJournal(root: string, file: string): Effect.Effect<HarnessJournal | undefined, ProbeError> {
  return Effect.flatMap(readInternalFile(root, file), (entry) => {
    const journal = entry && parseJournal(entry.content);
    if (entry === undefined || journal !== undefined) return Effect.succeed(journal);
    return new ProbeError({
      code: "journal-corrupt",
      message: `Cannot read ${file}: it is corrupt, or another version of probe wrote it`,
      next: "Move it out of the project, and compare the project with version control.",
    });
  });
}

/** Writes `journal` to `file` and syncs it to disk. The file is git-ignored and readable only by its owner. */
export function writeJournal(root: string, file: string, journal: HarnessJournal): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    const { writeEntry } = yield* HarnessFileWriter;
    if ((yield* readInternalFile(root, GITIGNORE_FILE)) === undefined)
      yield* writeAtomic(join(root, GITIGNORE_FILE), "*\n");
    yield* tryFileOperation(`write ${file}`, () => {
      removeTempFiles(root, [file]);
      writeEntry(
        root,
        file,
        { kind: "file", content: serializeJournal(journal), executable: false },
        { mode: 0o600, flush: true },
      );
    });
  });
}

/** Closes the pending journal: `"keep"` saves it for `undo`, and `"drop"` deletes it. */
export function closeJournal(root: string, action: "keep" | "drop"): Effect.Effect<void, ProbeError> {
  return Effect.flatMap(HarnessFileWriter, ({ moveFile, removeFile }) =>
    tryFileOperation(`close ${PENDING_JOURNAL_FILE}`, () =>
      action === "keep"
        ? moveFile(root, PENDING_JOURNAL_FILE, LAST_JOURNAL_FILE)
        : removeFile(root, PENDING_JOURNAL_FILE),
    ),
  );
}
