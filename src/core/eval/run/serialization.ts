import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { getFirstIssue } from "../../errors/schema-issue.ts";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatJsonDocument } from "../../text/format.ts";
import type { RunHeader } from "../model/run.ts";
import { COMPARISON_OPERATORS } from "../model/suite.ts";
import {
  INFRASTRUCTURE_ERROR_REASONS,
  FAILURE_REASONS,
  METRIC_SOURCES,
  type Trial,
  type TrialVerdict,
} from "../model/trial.ts";

/** The format version of a saved run. Parsers ignore unknown keys, so adding a key needs no new version. */
const FORMAT_VERSION = 1;

const Dollars = Schema.Number.check(Schema.isGreaterThanOrEqualTo(0));
const Names = Schema.Array(Schema.String);
const PositiveInteger = Schema.Int.check(Schema.isGreaterThan(0));
const MetricValue = Schema.Union([Schema.Number, Schema.Boolean]);

const StoredHeader = Schema.Struct({
  id: Schema.String,
  suite: Schema.String,
  startedAt: Schema.String,
  identity: Schema.Record(Schema.String, Schema.String),
  tasks: Names,
  targets: Names,
  repeats: PositiveInteger,
  shard: Schema.optionalKey(Schema.Struct({ index: PositiveInteger, count: PositiveInteger })),
  selection: Schema.optionalKey(
    Schema.Struct({ tasks: Names, tags: Names, targets: Names, repeats: Schema.optionalKey(PositiveInteger) }),
  ),
  maxCostUsd: Schema.optionalKey(Dollars),
  thresholds: Schema.Array(
    Schema.Struct({ metric: Schema.String, op: Schema.Literals(COMPARISON_OPERATORS), value: MetricValue }),
  ),
});

/** The keys of every trial. The order is the key order of a parsed trial. */
const TrialFields = Schema.Struct({
  task: Schema.String,
  target: Schema.String,
  repeat: PositiveInteger,
  outcome: Schema.Literals(["pass", "fail", "unmeasured"]),
  machinery: Schema.Literals(["ok", "broken"]),
  reason: Schema.Literals([...FAILURE_REASONS, ...INFRASTRUCTURE_ERROR_REASONS, "budget_exhausted"]).pipe(
    Schema.NullOr,
  ),
  detail: Schema.optionalKey(Schema.String),
  transient: Schema.optionalKey(Schema.Boolean),
  metrics: Schema.Record(Schema.String, MetricValue),
  sources: Schema.Record(Schema.String, Schema.Literals(METRIC_SOURCES)),
  observed: Schema.Struct({ model: Schema.optionalKey(Schema.String), runtime: Schema.optionalKey(Schema.String) }),
  attempts: Schema.Natural,
  chargedUsd: Dollars,
});

const createVerdictSchema = <O extends string, M extends string, R>(
  outcome: O,
  machinery: M,
  reason: Schema.Codec<R>,
) => Schema.Struct({ outcome: Schema.Literal(outcome), machinery: Schema.Literal(machinery), reason });

const isTrialVerdict = Schema.is(
  Schema.Union([
    createVerdictSchema("pass", "ok", Schema.Null),
    createVerdictSchema("fail", "ok", Schema.Literals(FAILURE_REASONS)),
    createVerdictSchema("unmeasured", "broken", Schema.Literals(INFRASTRUCTURE_ERROR_REASONS)),
    createVerdictSchema("unmeasured", "ok", Schema.Literal("budget_exhausted")),
  ]),
);

/** Each key is checked before the union of verdicts, because the error of a union does not name a key. */
const StoredTrial = TrialFields.pipe(
  Schema.refine((trial): trial is typeof trial & TrialVerdict => isTrialVerdict(trial), {
    message: "outcome, machinery and reason are not a valid combination",
  }),
);

type RecordParser<A> = (name: string, text: string) => Result.Result<A, ProbeError>;

/** Returns the content of `run.json` or of a trial file. */
export function serializeRunRecord(value: RunHeader | Trial): string {
  return formatJsonDocument({ version: FORMAT_VERSION, ...value });
}

/** Parses the `text` of `run.json`. `name` identifies the file in error messages. */
export const parseRunHeader: RecordParser<RunHeader> = createRecordParser(
  StoredHeader,
  "Restore the file, or start a new run.",
);

/** Parses the `text` of a trial file. `name` identifies the file in error messages. */
export const parseTrial: RecordParser<Trial> = createRecordParser(
  StoredTrial,
  "Delete the file, and --resume runs that trial again.",
);

function createRecordParser<A>(schema: Schema.Codec<A, unknown>, defaultNext: string): RecordParser<A> {
  const isVersioned = Schema.is(Schema.Struct({ version: Schema.Int }));
  const decode = Schema.decodeUnknownResult(schema);
  return (name, text) => {
    const createError = (cause: string, next = defaultNext): ProbeError =>
      new ProbeError({ code: "invalid-run", message: `Cannot read ${name}: ${cause}`, next });
    const parsed = Result.try({ try: (): unknown => JSON.parse(text), catch: () => createError("it is not JSON") });
    return Result.flatMap(parsed, (value) => {
      if (!isVersioned(value)) return Result.fail(createError("it has no format version"));
      if (value.version !== FORMAT_VERSION) {
        const cause = `its format is version ${value.version}, and this probe reads version ${FORMAT_VERSION}`;
        return Result.fail(createError(cause, "Upgrade probe-kit."));
      }
      return Result.mapError(decode(value), (error) => {
        const issue = getFirstIssue(error);
        return createError(issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message);
      });
    });
  };
}
