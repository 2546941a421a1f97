import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { maskRange, getSecretForms } from "../../../core/secrets/mask.ts";
import { writeAtomicWith } from "../../platform/atomic-write.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";

const CHUNK_BYTES = 256 * 1024;

/**
 * Atomically copies `sourceFile` to `destinationFile` in bounded memory, with `***` for each of `secrets` and all other
 * bytes unchanged. Keeps only the head and tail of a file longer than `maxBytes`.
 */
export function saveMaskedCopy(
  sourceFile: string,
  destinationFile: string,
  secrets: ReadonlyArray<string>,
  maxBytes: number = Infinity,
): Effect.Effect<void, ProbeError> {
  const action = `save ${destinationFile}`;
  return writeAtomicWith(destinationFile, (tempFile) =>
    Effect.gen(function* () {
      const source = yield* openFile(action, sourceFile, "r");
      const destination = yield* openFile(action, tempFile, "w");
      yield* runInBatches(action, copyHeadAndTail(source, destination, secrets, maxBytes));
    }).pipe(Effect.scoped),
  );
}

/** Opens `file` and returns a descriptor that is closed with the scope. */
export function openFile(
  action: string,
  file: string,
  flags: "r" | "w",
): Effect.Effect<number, ProbeError, Scope.Scope> {
  return Effect.acquireRelease(
    tryFileOperation(action, () => fs.openSync(file, flags)),
    (descriptor) => Effect.ignore(tryFileOperation(action, () => fs.closeSync(descriptor))),
  );
}

function* copyHeadAndTail(
  source: number,
  destination: number,
  secrets: ReadonlyArray<string>,
  maxBytes: number,
): Generator<void, void> {
  // Latin-1 maps each byte to one character, so invalid UTF-8 is preserved.
  const secretEncodings = getSecretForms(secrets).map((form) => Buffer.from(form).toString("latin1"));
  const { size } = fs.fstatSync(source);
  if (size <= maxBytes) return yield* copyRange(source, destination, secretEncodings, 0, size);
  const half = Math.floor(maxBytes / 2);
  yield* copyRange(source, destination, secretEncodings, 0, half);
  fs.writeFileSync(destination, `\n[${size - 2 * half} bytes left out]\n`);
  yield* copyRange(source, destination, secretEncodings, size - half, size);
}

function* copyRange(
  source: number,
  destination: number,
  secretEncodings: ReadonlyArray<string>,
  startOffset: number,
  endOffset: number,
): Generator<void, void> {
  const margin = secretEncodings.reduce((longest, form) => Math.max(longest, form.length), 0);
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, endOffset - startOffset) + 2 * margin);
  for (let offset = startOffset; offset < endOffset; offset += CHUNK_BYTES) {
    const start = Math.max(0, offset - margin);
    const text = buffer.toString("latin1", 0, fs.readSync(source, buffer, 0, buffer.length, start));
    fs.writeFileSync(
      destination,
      maskRange(text, secretEncodings, offset - start, Math.min(offset + CHUNK_BYTES, endOffset) - start),
      "latin1",
    );
    yield;
  }
}
