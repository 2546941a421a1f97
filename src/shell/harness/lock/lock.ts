import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { normalizeLineEndings } from "../../../core/harness/model/content.ts";
import { decodeLock, encodeLock } from "../../../core/harness/lock/lock-file.ts";
import {
  EMPTY_LOCK,
  type FileFingerprint,
  type HarnessLock,
  LOCK_FILE,
  type TemplateRegion,
  replaceTemplateRegion,
} from "../../../core/harness/lock/lock.ts";
import { restoreDotfileName } from "../../../core/harness/template/path-validation.ts";
import type { HarnessEntry, HarnessTemplate } from "../../../core/harness/model/template.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { readProjectEntry } from "../files/read-entry.ts";

/** The error code for a corrupt lock file. */
export const CORRUPT_LOCK_CODE = "corrupt-lock";

/** Reads the lock of the project at `root`. Returns `undefined` if there is none, and fails if it is corrupt. */
export function readLock(root: string): Effect.Effect<HarnessLock | undefined, ProbeError> {
  return Effect.gen(function* () {
    const entry = yield* tryFileOperation(`read ${LOCK_FILE}`, () => readProjectEntry(root, LOCK_FILE));
    if (entry === "absent") return undefined;
    if (typeof entry === "string" || entry.kind === "link")
      return yield* createCorruptLockError("it is not a regular file");
    return yield* Effect.fromResult(
      Result.mapError(
        decodeLock(Buffer.from(entry.content, "latin1").toString(), computeSha256),
        createCorruptLockError,
      ),
    );
  });
}

/**
 * Serializes `previous` with its template region replaced by `ownedFiles`, by project path. Entries from `probe harness
 * lock` are kept. Returns `undefined` if the result has no entries.
 */
export function encodeUpdatedLock(
  previous: HarnessLock | undefined,
  template: Pick<HarnessTemplate, "manifest">,
  ownedFiles: ReadonlyMap<string, HarnessEntry>,
): string | undefined {
  return encodeLock(
    replaceTemplateRegion(previous ?? EMPTY_LOCK, createTemplateRegion(template, ownedFiles)),
    computeSha256,
  );
}

/** Creates the lock region for a template and its `ownedFiles`. */
export function createTemplateRegion(
  { manifest }: Pick<HarnessTemplate, "manifest">,
  ownedFiles: ReadonlyMap<string, HarnessEntry>,
): TemplateRegion {
  const { name, version, owned, never } = manifest;
  const files = new Map([...ownedFiles].map(([path, entry]) => [path, computeFingerprint(entry)]));
  const except = addDotfileGlobs(never).flatMap((glob) => (glob.endsWith("/**") ? [glob] : [glob, `${glob}/**`]));
  return { name, version, globs: addDotfileGlobs(owned), except, files };
}

/** Computes the lock entry of a file or symbolic link. */
export function computeFingerprint({ kind, content, executable }: HarnessEntry): FileFingerprint {
  return { kind, executable, sha256: computeSha256(Buffer.from(normalizeLineEndings(content), "latin1")) };
}

function addDotfileGlobs(globs: ReadonlyArray<string>): ReadonlyArray<string> {
  return [...new Set(globs.flatMap((glob) => [glob, restoreDotfileName(glob)]))];
}

function createCorruptLockError(reason: string): ProbeError {
  return new ProbeError({
    code: CORRUPT_LOCK_CODE,
    message: `Cannot read ${LOCK_FILE}: ${reason}`,
    next: "Restore it from version control. Or delete it, and write it again with probe harness upgrade or probe harness lock.",
  });
}
