import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { tryFileOperation } from "../platform/file-operations.ts";

export interface WorkingDirectoryOptions {
  /** The job's working directory, against which relative paths resolve. Defaults to `process.cwd()`. */
  readonly cwd?: string | undefined;
}

/** Returns the real path of `cwd`. Fails with `invalid-option` if it is not a readable directory. */
export function resolveWorkingDirectory({ cwd }: WorkingDirectoryOptions): Effect.Effect<string, ProbeError> {
  if (cwd === undefined) return Effect.sync(() => process.cwd());
  return tryFileOperation(`open ${cwd}`, () => {
    fs.opendirSync(cwd).closeSync();
    return fs.realpathSync.native(cwd);
  }).pipe(
    Effect.mapError(
      ({ message }) => new ProbeError({ code: "invalid-option", message, next: "Set cwd to the path of a directory." }),
    ),
  );
}

/** Resolves `file` against `directory`. If `cwd` is not set, returns `file` unchanged, so messages show it as typed. */
export function resolveInputPath({ cwd }: WorkingDirectoryOptions, directory: string, file: string): string {
  return cwd === undefined ? file : path.resolve(directory, file);
}
