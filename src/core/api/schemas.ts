import * as Exit from "effect/Exit";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as EffectSchema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";
import { withTrials } from "../eval/run/matrix.ts";
import type { Run } from "../eval/model/run.ts";
import { parseRunHeader, parseTrial, serializeRunRecord } from "../eval/run/serialization.ts";
import { createInvalidSuiteError, parseSuite } from "../eval/suite/parse-suite.ts";
import type { Suite } from "../eval/model/suite.ts";
import { parseManifest } from "../harness/template/manifest.ts";
import type { HarnessManifest } from "../harness/model/template.ts";

/**
 * A Standard Schema, version 1, whose `validate` is synchronous and never throws. The type is declared here so that
 * the declarations of `probe-kit/core` import no package.
 */
export interface Schema<A> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (
      value: unknown,
    ) =>
      | { readonly value: A; readonly issues?: undefined }
      | { readonly issues: ReadonlyArray<{ readonly message: string }> };
    readonly types?: { readonly input: unknown; readonly output: A } | undefined;
  };
}

/** Validates the content of a suite file and fills in the defaults. It does not check that directories exist. */
export const suiteSchema: Schema<Suite> = createStandardSchema((json) =>
  Result.mapError(
    parseSuite(json, () => undefined),
    (problems) => createInvalidSuiteError("suite", problems),
  ),
);

/** Validates a run with its trials, as printed by `probe eval run --json`. */
export const runSchema: Schema<Run> = createStandardSchema((json) =>
  Result.gen(function* () {
    const { trials, ...fields } = JSON.parse(json) as Run;
    const header = yield* parseRunHeader("the run", serializeRunRecord(fields));
    if (!Array.isArray(trials)) return yield* Result.fail({ message: "Cannot read the run: trials is not an array" });
    const results = trials.map((trial, index) => parseTrial(`trials.${index}`, serializeRunRecord(trial)));
    return withTrials(header, yield* Result.all(results));
  }),
);

/** Validates the content of a template's `probe.template.json` and fills in the defaults. */
export const manifestSchema: Schema<HarnessManifest> = createStandardSchema((content) =>
  parseManifest({ kind: "file", content, executable: false }, "manifest"),
);

/** Creates a schema that accepts an object if `parseJson` accepts its JSON, so values and files follow the same rules. */
function createStandardSchema<A>(
  parseJson: (json: string) => Result.Result<A, { readonly message: string }>,
): Schema<A> {
  const schema = EffectSchema.declareConstructor<A, unknown>()(
    [],
    () => (value) =>
      Result.match(Result.flatMap(serializeObject(value), parseJson), {
        onSuccess: (parsed) => Exit.succeed(parsed),
        onFailure: ({ message }) => Exit.fail(new SchemaIssue.InvalidValue({ message })),
      }),
  );
  // The adapter returns a promise only for an asynchronous decoder. Its result is also an Effect schema, which must not
  // become public: the bundled copy of Effect may differ from the caller's.
  return { "~standard": EffectSchema.toStandardSchemaV1(schema)["~standard"] as Schema<A>["~standard"] };
}

/** Serializes `value`. Fails if it is not an object, or `JSON.stringify` does not produce an object from it. */
function serializeObject(value: unknown): Result.Result<string, { readonly message: string }> {
  const json = Result.getOrUndefined(Result.try(() => toAsciiJson(value)));
  return Predicate.isObject(value) && json?.startsWith("{")
    ? Result.succeed(json)
    : Result.fail({ message: "Cannot read the value: it is not a JSON-serializable object" });
}

/** Serializes `value` with non-ASCII characters escaped, so that the result is the same as text and as bytes. */
function toAsciiJson(value: unknown): string {
  return JSON.stringify(value, undefined, 2).replaceAll(
    /[\u007f-\uffff]/g,
    (codeUnit) => `\\u${codeUnit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
