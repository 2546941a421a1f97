import * as Schema from "effect/Schema";
import type { PathState } from "./types.ts";
import { tryParseJson, isSafeProjectPath } from "../template/state.ts";
import type { ByteString, HarnessEntry } from "../model/template.ts";

const FORMAT_VERSION = 1;

/** One path that a command changes, with the data to revert it. The member names are part of the file format. */
export interface JournalChange {
  readonly path: string;
  readonly before: HarnessEntry | undefined;
  /** The permissions of `before`. */
  readonly mode?: number | undefined;
  /** The digest of the written entry, whose content may contain a secret. `undefined` for a deletion. */
  readonly after: string | undefined;
  /** For a backup file, the path whose `before` it preserves. */
  readonly saves?: string | undefined;
  /** True if the file was renamed, so that `before` exists only under a path that an undo deletes. */
  readonly moved?: boolean | undefined;
}

/** The ordered changes that a command is about to apply, or has applied. */
export interface HarnessJournal {
  readonly command: "stamp" | "adopt" | "upgrade" | "resolve";
  /** At most one for each path. */
  readonly changes: ReadonlyArray<JournalChange>;
  /** The directories that the command creates. Stored under the key `folders`. */
  readonly directories: ReadonlyArray<string>;
}

/** Returns equal digests only for entries that are equal, ignoring line endings. */
export type EntryDigestFunction = (entry: HarnessEntry) => string;

const Path = Schema.String.check(Schema.makeFilter(isSafeProjectPath));
const isHeader = Schema.is(
  Schema.Struct({
    format: Schema.Literal(FORMAT_VERSION),
    command: Schema.Literals(["stamp", "adopt", "upgrade", "resolve"]),
    folders: Schema.Array(Path),
    changes: Schema.Array(
      Schema.Struct({
        path: Path,
        before: Schema.optional(
          Schema.Struct({
            kind: Schema.Literals(["file", "link"]),
            executable: Schema.Boolean,
            size: Schema.Natural,
          }),
        ),
        mode: Schema.optional(Schema.Natural),
        after: Schema.optional(Schema.String),
        saves: Schema.optional(Schema.String),
        moved: Schema.optional(Schema.Boolean),
      }),
    ),
  }),
);

/** Serializes a journal: one line of ASCII JSON, followed by the bytes of each `before`. */
export function serializeJournal({ command, directories, changes }: HarnessJournal): ByteString {
  const storedChanges = changes.map(({ before, ...change }) => ({
    ...change,
    before: before && { kind: before.kind, executable: before.executable, size: before.content.length },
  }));
  const header = JSON.stringify({
    format: FORMAT_VERSION,
    command,
    folders: directories,
    changes: storedChanges,
  }).replaceAll(/[\u0080-\uFFFF]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `${header}\n${changes.map(({ before }) => before?.content ?? "").join("")}`;
}

/** Parses a journal file. Returns `undefined` if `bytes` is corrupt or has another format version. */
export function parseJournal(bytes: ByteString): HarnessJournal | undefined {
  let offset = bytes.indexOf("\n") + 1;
  const header = tryParseJson(bytes.slice(0, offset));
  if (!isHeader(header)) return undefined;
  const changes = header.changes.map(({ before, after, ...change }): JournalChange => {
    if (before === undefined) return { ...change, before, after };
    const content = bytes.slice(offset, offset + before.size);
    offset += before.size;
    return { ...change, before: { kind: before.kind, executable: before.executable, content }, after };
  });
  return offset === bytes.length ? { command: header.command, directories: header.folders, changes } : undefined;
}

/** Compares a change with `pathState`: it is `applied`, `unapplied` (or reverted), or `edited` by someone else. */
export function getChangeStatus(
  { before, after }: JournalChange,
  pathState: PathState,
  computeDigest: EntryDigestFunction,
): "unapplied" | "applied" | "edited" {
  if (typeof pathState === "string") {
    if (before === undefined) return "unapplied";
    return pathState === "absent" && after === undefined ? "applied" : "edited";
  }
  const currentDigest = computeDigest(pathState);
  if (currentDigest === after) return "applied";
  return before !== undefined && currentDigest === computeDigest(before) ? "unapplied" : "edited";
}

/** Returns one journal that reverts both `first` and `second`. A file edited between them reverts to that edit. */
export function mergeJournals(
  first: HarnessJournal,
  second: HarnessJournal,
  computeDigest: EntryDigestFunction,
): HarnessJournal {
  const changes = new Map(first.changes.map((change) => [change.path, change]));
  const editedPaths = new Set<string | undefined>();
  for (const change of second.changes) {
    const earlier = changes.get(change.path);
    const isConsecutive =
      earlier !== undefined && getChangeStatus(earlier, change.before ?? "absent", computeDigest) === "applied";
    if (earlier !== undefined && !isConsecutive) editedPaths.add(change.path);
    changes.set(change.path, isConsecutive ? { ...earlier, after: change.after } : change);
  }
  // The backup that `first` made of such a file is the only copy of that version, so it is not reverted.
  const retainedBackups = new Set(first.changes.filter(({ saves }) => editedPaths.has(saves)));
  return {
    command: first.command,
    changes: [...changes.values()].filter((change) => !retainedBackups.has(change)),
    directories: [...new Set([...first.directories, ...second.directories])],
  };
}

/** Returns a name for a new directory of preserved files that sorts after `existingNames`. */
export function getNextPreservedName(existingNames: ReadonlyArray<string>, label: string): string {
  const lastNumber = existingNames.reduce((max, name) => Math.max(max, Number(/^(\d{1,9})-/.exec(name)?.[1] ?? 0)), 0);
  return `${String(lastNumber + 1).padStart(3, "0")}-${label.replaceAll(/[^\w.]|\.$/g, "-").slice(0, 60)}`;
}
