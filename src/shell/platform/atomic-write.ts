import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { tryFileOperation } from "./file-operations.ts";

export interface AtomicWriteOptions {
  /** The exact permission bits, to which the umask does not apply. The default is 0o666 minus the umask. */
  readonly mode?: number | undefined;
}

/** Writes `file` by rename, so that no reader sees partial content. Creates missing parent directories. */
export function writeAtomic(
  file: string,
  data: string | Uint8Array,
  options: AtomicWriteOptions = {},
): Effect.Effect<void, ProbeError> {
  return tryFileOperation(`write ${file}`, () => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    writeAtomicSync(file, data, options);
  });
}

/** The synchronous part of `writeAtomic`. The parent directory must exist. A symlink at `file` is replaced. */
export function writeAtomicSync(file: string, data: string | Uint8Array, { mode }: AtomicWriteOptions = {}): void {
  const tempFile = createTempPath(file);
  try {
    fs.writeFileSync(tempFile, data, { flag: "wx", mode });
    if (mode !== undefined) fs.chmodSync(tempFile, mode);
    fs.renameSync(tempFile, file);
  } finally {
    fs.rmSync(tempFile, { force: true });
  }
}

/** Calls `write` with a temporary path, then renames that to `file`. For content that is too large to buffer. */
export function writeAtomicWith(
  file: string,
  write: (tempFile: string) => Effect.Effect<void, ProbeError>,
): Effect.Effect<void, ProbeError> {
  const action = `save ${file}`;
  const tempFile = createTempPath(file);
  return write(tempFile).pipe(
    Effect.andThen(tryFileOperation(action, () => fs.renameSync(tempFile, file))),
    Effect.onError(() => Effect.ignore(tryFileOperation(action, () => fs.rmSync(tempFile, { force: true })))),
  );
}

function createTempPath(file: string): string {
  return `${file}.${randomUUID()}.tmp`;
}

/** Creates `.probe/local` under `cwd`, with a `.gitignore` that ignores all of it, and returns its path. */
export function ensureLocalDirectory(cwd: string): Effect.Effect<string, ProbeError> {
  const directory = path.join(cwd, ".probe", "local");
  return Effect.as(writeAtomic(path.join(directory, ".gitignore"), "*\n"), directory);
}
