import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { tryFileOperation } from "./file-operations.ts";
import { removeTree } from "./file-tree.ts";
import { isProcessDead } from "./process-table.ts";

/** The file that marks a directory as probe's. It contains the owner's PID and host name. */
const OWNER_FILE_NAME = "probe-owner";

/**
 * Creates a temporary directory that is removed when the scope closes, and returns its real path. First removes the
 * temporary directories of probe processes that have died.
 */
export const scopedTempDirectory: Effect.Effect<string, ProbeError, Scope.Scope> = Effect.gen(function* () {
  const action = `create a temporary directory in ${os.tmpdir()}`;
  const tempRoot = yield* tryFileOperation(action, () => fs.realpathSync.native(os.tmpdir()));
  yield* removeStaleDirectories(tempRoot);
  const directory = yield* Effect.acquireRelease(
    tryFileOperation(action, () => fs.mkdtempSync(path.join(tempRoot, "probe-"))),
    (created) => Effect.ignore(tryFileOperation(`remove ${created}`, () => removeTempDirectory(created))),
  );
  yield* tryFileOperation(action, () =>
    fs.writeFileSync(path.join(directory, OWNER_FILE_NAME), `${process.pid} ${os.hostname()}`),
  );
  return directory;
});

/** Removes the temporary directories that killed runs have left. */
export const sweepTempDirectories: Effect.Effect<void> = Effect.suspend(() =>
  Effect.ignore(removeStaleDirectories(os.tmpdir())),
);

/** Removes the owner file last, so that the next run retries if the removal fails. */
function removeTempDirectory(directory: string): void {
  for (const name of fs.readdirSync(directory)) if (name !== OWNER_FILE_NAME) removeTree(path.join(directory, name));
  removeTree(directory);
}

/** Skips a directory that has no owner file, belongs to another user, or is being removed by another run. */
function removeStaleDirectories(tempRoot: string): Effect.Effect<void, ProbeError> {
  const removeIfStale = (directory: string) =>
    tryFileOperation(`remove ${directory}`, () => {
      const [pid, host] = fs.readFileSync(path.join(directory, OWNER_FILE_NAME), "utf8").split(" ");
      // Containers can share a temporary directory without sharing a PID namespace.
      if (host === os.hostname() && isProcessDead(Number(pid))) removeTempDirectory(directory);
    });
  return Effect.flatMap(
    tryFileOperation(`list ${tempRoot}`, () => fs.readdirSync(tempRoot, { withFileTypes: true })),
    (entries) =>
      Effect.forEach(
        entries.filter((entry) => entry.isDirectory() && /^probe-\w{6}$/.test(entry.name)),
        (entry) => Effect.ignore(removeIfStale(path.join(tempRoot, entry.name))),
        { discard: true },
      ),
  );
}

/** Returns true if `directory`, whose entries are `children`, is a temporary directory of any probe process. */
export function isProbeTempDirectory(directory: string, children: ReadonlyArray<fs.Dirent>): boolean {
  return path.basename(directory).startsWith("probe-") && children.some(({ name }) => name === OWNER_FILE_NAME);
}
