import { isUtf8 } from "node:buffer";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  parseState,
  type ContentCodec,
  STATE_FILE,
  serializeState,
  type HarnessStateSummary,
} from "../../../core/harness/template/state.ts";
import type { ByteString, HarnessEntry, HarnessState } from "../../../core/harness/model/template.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { readProjectEntry } from "../files/read-entry.ts";

const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;
const toBytes = (text: string): ByteString => (isAscii(text) ? text : Buffer.from(text).toString("latin1"));
const toText = (bytes: ByteString): string => (isAscii(bytes) ? bytes : Buffer.from(bytes, "latin1").toString());

const contentCodec: ContentCodec = {
  encode: (content) =>
    isAscii(content) || isUtf8(Buffer.from(content, "latin1"))
      ? { text: toText(content) }
      : { base64: Buffer.from(content, "latin1").toString("base64") },
  decode: ({ text, base64 = "" }) =>
    text === undefined ? Buffer.from(base64, "base64").toString("latin1") : toBytes(text),
};

/** Creates a regular file entry that contains `text` as UTF-8. */
export function createTextEntry(text: string): HarnessEntry {
  return { kind: "file", content: toBytes(text), executable: false };
}

/** Returns the state file entry for `state`. */
export function encodeStateFile(state: HarnessState): HarnessEntry {
  return createTextEntry(serializeState(state, contentCodec));
}

/** Parses `stateFile`. If `extent` is `"no-bases"`, the bases are skipped. */
export function decodeStateFile(
  stateFile: HarnessEntry,
  extent: "all" | "no-bases" = "all",
): Effect.Effect<HarnessState, ProbeError> {
  return Effect.fromResult(parseState(toText(stateFile.content), contentCodec, extent));
}

/** Reads one of probe's own files, if it exists. Fails if `file` or one of its ancestors is a symbolic link. */
export function readInternalFile(root: string, file: string): Effect.Effect<HarnessEntry | undefined, ProbeError> {
  return Effect.flatMap(
    tryFileOperation(`read ${file}`, () => readProjectEntry(root, file)),
    (pathState) => {
      if (pathState === "absent") return Effect.succeed(undefined);
      if (typeof pathState === "object" && pathState.kind === "file") return Effect.succeed(pathState);
      return new ProbeError({
        code: "not-a-plain-file",
        message: `Cannot use ${file}: it is not a regular file, or its path contains a symbolic link`,
        next: "Make .probe and its subdirectories real directories, not symbolic links.",
      });
    },
  );
}

function readStateFile(root: string, extent: "all" | "no-bases"): Effect.Effect<HarnessState | undefined, ProbeError> {
  return Effect.flatMap(readInternalFile(root, STATE_FILE), (stateFile) =>
    stateFile === undefined ? Effect.succeed(undefined) : decodeStateFile(stateFile, extent),
  );
}

/** Reads the state of the project at `root`. Returns `undefined` if it has no template. */
export function readHarnessState(root: string): Effect.Effect<HarnessState | undefined, ProbeError> {
  return readStateFile(root, "all");
}

/** Like `readHarnessState`, but does not parse the bases. */
export function readStateSummary(root: string): Effect.Effect<HarnessStateSummary | undefined, ProbeError> {
  return Effect.map(
    readStateFile(root, "no-bases"),
    (state) => state && { source: state.source, resolved: state.resolved, conflicts: [...state.conflicts.keys()] },
  );
}
