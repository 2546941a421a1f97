import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as SchemaGetter from "effect/SchemaGetter";
import { ProbeError } from "../../errors/probe-error.ts";
import type { Position } from "../../text/spans.ts";
import type { TestedMutant, Notice, TestName } from "../../mutation/model/result.ts";
import { MAX_SHARDS } from "../../options/shard.ts";
import { REPORT_FORMAT_VERSION } from "./mutation-report.ts";
import type { MutationReportContext } from "./report-context.ts";

/** A parsed `mutation.json`, with the `path` that messages show for it. */
export interface StoredMutationRun extends Omit<MutationReportContext, "minScore"> {
  readonly path: string;
}

const Text = Schema.String;
const OptionalStrings = Schema.optional(Schema.Array(Text));
const PositiveInt = Schema.Int.check(Schema.isGreaterThan(0));
const StoredPosition = Schema.Struct({ line: PositiveInt, column: PositiveInt });

const StoredMutant = Schema.Struct({
  id: Text,
  mutatorName: Text,
  symbol: Text,
  location: Schema.Struct({ start: StoredPosition, end: StoredPosition }),
  replacement: Text,
  status: Schema.Literals(["Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError", "CompileError", "Ignored"]),
  engine: Schema.Literals(["warm", "cold", "none"]),
  reason: Schema.optional(Text),
  ignored: Schema.optional(Text),
  baseline: Schema.optional(Schema.Literals(["red", "timeout", "crashed"])),
  why: Schema.optional(Schema.Literals(["not-reached", "same-value", "not-asserted", "unknown"])),
  operands: OptionalStrings,
  killedBy: OptionalStrings,
  coveredBy: OptionalStrings,
  changedIn: OptionalStrings,
  lostBy: Schema.optional(Text),
});

const StoredShard = Schema.Struct({
  index: PositiveInt,
  count: PositiveInt.check(Schema.isLessThanOrEqualTo(MAX_SHARDS)),
  plan: Text,
}).check(Schema.makeFilter(({ index, count }) => index <= count));

const StoredTest = Schema.Struct({ id: Text, name: Text, wholeFile: Schema.optional(Schema.Boolean) });

/** Decodes a record keyed by file name as an array of entries, because a file may be named `__proto__`. */
const createFileEntriesSchema = <A, I>(value: Schema.Codec<A, I>) =>
  Schema.ObjectKeyword.pipe(
    Schema.decodeTo(Schema.Array(Schema.Tuple([Text, value])), {
      decode: SchemaGetter.transform((record) => Object.entries(record)),
      encode: SchemaGetter.transform((entries) => Object.fromEntries(entries)),
    }),
  );

const ReportHeader = Schema.Struct({ probe: Schema.Struct({ format: Schema.Number }) });

const StoredReport = Schema.Struct({
  framework: Schema.Struct({ version: Text }),
  probe: Schema.Struct({
    folder: Text,
    runner: Text,
    durationMs: Schema.Number.check(Schema.isGreaterThanOrEqualTo(0)),
    notices: Schema.Array(Schema.Struct({ kind: Text, message: Text })),
    shard: Schema.optional(StoredShard),
  }),
  files: createFileEntriesSchema(Schema.Struct({ source: Text, mutants: Schema.Array(StoredMutant) })),
  testFiles: createFileEntriesSchema(Schema.Struct({ tests: Schema.Array(StoredTest) })),
});

/** Parses `text`, the JSON of a `createMutationReport` result. `path` is used in error messages. */
export function parseMutationReport(path: string, text: string): Result.Result<StoredMutationRun, ProbeError> {
  const createError = (cause: string, next = "Pass the mutation.json that each probe mutate --shard I/N wrote.") =>
    new ProbeError({ code: "invalid-report", message: `Cannot merge ${path}: ${cause}`, next });
  return Result.gen(function* () {
    const json = yield* Result.try({
      try: (): unknown => JSON.parse(text),
      catch: () => createError("it is not JSON"),
    });
    if (!Schema.is(ReportHeader)(json)) return yield* Result.fail(createError("it is not a report of probe mutate"));
    if (json.probe.format !== REPORT_FORMAT_VERSION) {
      const cause = `it has format ${json.probe.format}, and this probe reads format ${REPORT_FORMAT_VERSION}`;
      return yield* Result.fail(createError(cause, "Merge with the version of probe that ran the shards."));
    }
    const createCorruptReportError = () => createError("the report is corrupt", "Run its shard again.");
    const report = yield* Result.mapError(Schema.decodeUnknownResult(StoredReport)(json), createCorruptReportError);
    const mutants = yield* Result.try({ try: () => restoreMutants(report), catch: createCorruptReportError });
    const { folder: directory, notices, ...rest } = report.probe;
    const sources = new Map(report.files.map(([file, { source }]) => [file, source]));
    const result = { ...rest, sources, mutants, notices: notices as ReadonlyArray<Notice> };
    const storedRun: StoredMutationRun = { path, directory, version: report.framework.version, result };
    return storedRun;
  });
}

/** Throws a `RangeError` if a mutant references a test id or a line that the report does not contain. */
function restoreMutants({ files, testFiles }: typeof StoredReport.Type): TestedMutant[] {
  const tests = new Map(
    testFiles.flatMap(([file, testFile]) =>
      testFile.tests.map(({ id, name, wholeFile }) => [id, { file, name: wholeFile ? "" : name }] as const),
    ),
  );
  const getTest = (id: string): TestName => requireDefined(tests.get(id), `test ${id}`);
  return files.flatMap(([file, { source, mutants }]) => {
    const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
    const getOffset = ({ line, column }: Position): number =>
      requireDefined(lineStarts[line - 1], `line ${line} of ${file}`) + column - 1;
    return mutants.map(({ mutatorName, killedBy, coveredBy, changedIn, lostBy, ...rest }) => ({
      ...rest,
      file,
      operator: mutatorName,
      start: getOffset(rest.location.start),
      end: getOffset(rest.location.end),
      killedBy: killedBy?.map(getTest)[0],
      coveredBy: coveredBy?.map(getTest),
      changedIn: changedIn?.map(getTest),
      lostBy: lostBy === undefined ? undefined : getTest(lostBy),
    }));
  });
}

function requireDefined<A>(value: A | undefined, description: string): A {
  if (value === undefined) throw new RangeError(`The report does not contain ${description}`);
  return value;
}
