import type { JsonSchema } from "effect/JsonSchema";
import * as Schema from "effect/Schema";

/** The keys and array indexes that lead to a value in a suite. */
export type KeyPath = ReadonlyArray<PropertyKey>;

/** An error in the value at `path`. `message` is a predicate that follows the path, such as `is missing`. */
export interface SuiteIssue {
  readonly path: KeyPath;
  readonly message: string;
}

/**
 * The annotation that describes the valid values, to follow "must be". It is separate from Effect's `expected`, which
 * built-in checks set too.
 */
export const EXPECTED_ANNOTATION = "probeExpected";

/** The maximum length of an id in UTF-8 bytes. Two ids must fit in one file name. */
const MAX_ID_BYTES = 100;

/**
 * Returns the annotations that add `keywords` to the JSON Schema of a custom filter. Effect omits a filter that has no
 * `representation`.
 */
function createJsonSchemaAnnotations(keywords: JsonSchema) {
  return { toJsonSchema: () => keywords, representation: { id: "probe/keywords", payload: JSON.stringify(keywords) } };
}

/** Creates a string schema. `validate` returns true, false for the message `must be <expected>`, or its own message. */
function createStringSchema(
  validate: (text: string) => boolean | string,
  keywords: JsonSchema,
  expected: string,
): Schema.Codec<string> {
  return Schema.String.check(
    Schema.makeFilter(validate, { ...createJsonSchemaAnnotations(keywords), [EXPECTED_ANNOTATION]: expected }),
  );
}

/** Creates a schema for strings that match `pattern`. `expected` describes them in error messages. */
export function createPatternSchema(pattern: RegExp, expected: string): Schema.Codec<string> {
  return createStringSchema((text) => pattern.test(text), { pattern: pattern.source }, expected);
}

export const NonBlankString = createPatternSchema(/\S/u, "text that is not empty");

const ID_PATTERN = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}._-]*[\p{L}\p{M}\p{N}_-])?$/u;
const WINDOWS_DEVICE_PATTERN = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** An id that is a valid directory name on every platform, and contains no comma. */
export const Identifier = createStringSchema(
  (id) => {
    if (new TextEncoder().encode(id).length > MAX_ID_BYTES) return `is longer than ${MAX_ID_BYTES} bytes`;
    return WINDOWS_DEVICE_PATTERN.test(id) ? "is a reserved file name on Windows" : ID_PATTERN.test(id);
  },
  { pattern: ID_PATTERN.source, maxLength: MAX_ID_BYTES },
  'a name of letters, digits, ".", "_" and "-" that starts with a letter or digit and does not end with a dot',
);

export function createIntegerSchema(minimum: number, maximum: number): Schema.Codec<number> {
  return Schema.Int.check(
    Schema.isBetween({ minimum, maximum }, { [EXPECTED_ANNOTATION]: `an integer from ${minimum} to ${maximum}` }),
  );
}

export const Dollars = Schema.Finite.check(
  Schema.isGreaterThanOrEqualTo(0, { [EXPECTED_ANNOTATION]: "a number of at least 0" }),
);

export function createEnumSchema<const Values extends readonly [string, ...string[]]>(
  values: Values,
): Schema.Codec<Values[number]> {
  return Schema.Literals(values).annotate({ [EXPECTED_ANNOTATION]: `one of ${values.join(", ")}` });
}

export function requiredKey<A>(schema: Schema.Codec<A>, description: string) {
  return schema.annotate({ description });
}

export function optionalKey<A>(schema: Schema.Codec<A>, description: string) {
  return Schema.optionalKey(schema.annotate({ description }));
}

/**
 * Adds `keywords` to the published JSON Schema, without affecting decoding. They mirror, for editors, the rules that
 * `findRuleViolations` enforces.
 */
export function withJsonSchema<A>(schema: Schema.Codec<A>, keywords: JsonSchema): Schema.Codec<A> {
  return schema.check(Schema.makeFilter(() => true, createJsonSchemaAnnotations(keywords)));
}

/** Returns the value at `path` in unvalidated `data`, or undefined. */
export function getValueAtPath(data: unknown, ...path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    data,
  );
}

/** Returns the array at `path` in unvalidated `data`, or `[]`. */
export function getArrayAtPath(data: unknown, ...path: KeyPath): ReadonlyArray<unknown> {
  const value = getValueAtPath(data, ...path);
  return Array.isArray(value) ? value : [];
}
