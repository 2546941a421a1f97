import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { stripBom } from "../../text/bom.ts";
import { ProbeError } from "../../errors/probe-error.ts";
import type { BaseFile, ByteString, HarnessState } from "../model/template.ts";

/**
 * The path of the state file. Its format is JSON Lines: a header, then one line per conflict and per base. A single
 * file is replaced by a single rename, no test runner or linter treats it as source, and its line endings carry no
 * data.
 */
export const STATE_FILE = ".probe/harness.state.jsonl";

const FORMAT_VERSION = 1;

/** The part of the state that can be read without the bases. */
export interface HarnessStateSummary {
  readonly source: string;
  readonly resolved: string;
  readonly conflicts: string[];
}

/** Represents file content in JSON: as `text` if it is valid UTF-8, and otherwise as `base64`. */
export interface ContentCodec {
  readonly encode: (content: ByteString) => { readonly text: string } | { readonly base64: string };
  readonly decode: (encoded: {
    readonly text?: string | undefined;
    readonly base64?: string | undefined;
  }) => ByteString;
}

/** Returns true if the `/`-separated `path` stays inside the project and outside `.git`. */
export function isSafeProjectPath(path: string): boolean {
  return !/(^|[/\\])(\.{0,2}|\.git)([/\\]|$)|^[a-z]:|\0/i.test(path);
}

const Strings = Schema.Array(Schema.String);
const Values = Schema.Record(Schema.String, Schema.String);
const Token = Schema.Struct({
  default: Schema.optionalKey(Schema.String),
  secret: Schema.optionalKey(Schema.Boolean),
});
const isHeader = Schema.is(
  Schema.Struct({
    format: Schema.Literal(FORMAT_VERSION),
    source: Schema.String,
    resolved: Schema.String,
    values: Values,
    manifest: Schema.Struct({
      name: Schema.String,
      version: Schema.String,
      tokens: Schema.Record(Schema.String, Token),
      owned: Strings,
      once: Strings,
      never: Strings,
      renames: Values,
    }),
  }),
);
const isRecord = Schema.is(
  Schema.Struct({
    is: Schema.Literals(["base", "conflict"]),
    path: Schema.String,
    from: Schema.String,
    role: Schema.Literals(["owned", "shared", "once"]),
    kind: Schema.Literals(["file", "executable", "link"]),
    values: Schema.optionalKey(Values),
    text: Schema.optionalKey(Schema.String),
    base64: Schema.optionalKey(Schema.String),
  }),
);

/** Serializes `state` deterministically. Omits the values and defaults of secret tokens. */
export function serializeState(state: HarnessState, { encode }: ContentCodec): string {
  const { name, version, tokens, owned, once, never, renames } = state.manifest;
  const omitSecrets = (values: HarnessState["values"]) =>
    Object.fromEntries(sortByKey(Object.entries(values)).filter(([token]) => tokens[token]?.secret !== true));
  const tokenDeclarations = Object.entries(tokens).map(
    ([token, options]) => [token, options.secret ? { secret: true } : options] as const,
  );
  const header = {
    format: FORMAT_VERSION,
    source: state.source,
    resolved: state.resolved,
    values: omitSecrets(state.values),
    manifest: { name, version, tokens: Object.fromEntries(tokenDeclarations), owned, once, never, renames },
  };
  const createRecords = (recordType: string, bases: HarnessState["bases"]) =>
    sortByKey([...bases]).map(([path, { from, role, entry, values }]) => {
      const kind = entry.kind === "file" && entry.executable ? "executable" : entry.kind;
      return {
        is: recordType,
        path,
        from,
        role,
        kind,
        values: values && omitSecrets(values),
        ...encode(entry.content),
      };
    });
  return [header, ...createRecords("conflict", state.conflicts), ...createRecords("base", state.bases)]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");
}

/** Parses the `text` of a state file. If `extent` is `"no-bases"`, the bases are skipped and returned empty. */
export function parseState(
  text: string,
  { decode }: ContentCodec,
  extent: "all" | "no-bases" = "all",
): Result.Result<HarnessState, ProbeError> {
  const lines = stripBom(text).split("\n");
  const markerIndex = lines.findIndex((line) => /^(<{7}|={7}|>{7})/.test(line));
  if (markerIndex >= 0) return failAsCorrupt(markerIndex, "it contains merge markers");
  const header = tryParseJson(lines[0]!);
  if (!isHeader(header))
    return failAsCorrupt(0, `it is not in format ${FORMAT_VERSION}, the one that this probe reads`);
  const recordsByType = { base: new Map<string, BaseFile>(), conflict: new Map<string, BaseFile>() };
  for (const [index, rawLine] of lines.entries()) {
    if (index === 0 || rawLine.trim() === "" || (extent === "no-bases" && rawLine.startsWith('{"is":"base"'))) continue;
    const line = tryParseJson(rawLine);
    if (!isRecord(line) || (line.text ?? line.base64) === undefined)
      return failAsCorrupt(index, "the line is malformed");
    const { is, path, from, role, kind, values } = line;
    if (!isSafeProjectPath(path)) return failAsCorrupt(index, `${JSON.stringify(path)} is not a path in the project`);
    if (recordsByType[is].has(path)) return failAsCorrupt(index, `${JSON.stringify(path)} is listed twice`);
    const entry = {
      kind: kind === "link" ? kind : "file",
      content: decode(line),
      executable: kind === "executable",
    } as const;
    recordsByType[is].set(path, { from, role, entry, ...(values && { values }) });
  }
  const { manifest, source, resolved, values } = header;
  return Result.succeed({
    manifest,
    source,
    resolved,
    values,
    bases: recordsByType.base,
    conflicts: recordsByType.conflict,
  });
}

/** Parses `text` as JSON. Returns `undefined` if it is invalid. */
export function tryParseJson(text: string): unknown {
  return Result.getOrUndefined(Result.try((): unknown => JSON.parse(text)));
}

function sortByKey<A>(entries: Array<[string, A]>): Array<[string, A]> {
  return entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
}

function failAsCorrupt(lineIndex: number, reason: string): Result.Result<never, ProbeError> {
  return Result.fail(
    new ProbeError({
      code: "state-corrupt",
      message: `Cannot read ${STATE_FILE}:${lineIndex + 1}: ${reason}`,
      next: "Restore the file from version control, taking one side's complete file after a merge. If a newer probe wrote it, update probe.",
    }),
  );
}
