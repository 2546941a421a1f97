/**
 * Declares a flag as plain data. The `effect/cli` flag, the key in `probe.config.json`, its JSON Schema and the
 * validation of the library's option are all derived from it.
 */
export type FlagDeclaration = {
  /** One line of help. */
  readonly description: string;
  /** The one-letter form, without the dash. */
  readonly alias?: string;
  /** True if `probe.config.json` has a key for the flag. */
  readonly configurable?: true;
} & (
  | { readonly kind: "boolean" }
  | { readonly kind: "string"; readonly placeholder: string }
  /** Repeatable. With `commaSeparated`, `a,b` is two values. */
  | { readonly kind: "list"; readonly placeholder: string; readonly commaSeparated?: true }
  | { readonly kind: "integer" | "number"; readonly placeholder: string; readonly min: number; readonly max?: number }
);

/** Flag declarations by camel-case key, in the order of the help. */
export type FlagDeclarations = Readonly<Record<string, FlagDeclaration>>;

interface ValueByKind {
  boolean: boolean;
  string: string;
  list: ReadonlyArray<string>;
  integer: number;
  number: number;
}

export type FlagValue = ValueByKind[FlagDeclaration["kind"]];

/** The values of the flags `F`. A flag that is not set has no key. */
export type FlagValues<F extends FlagDeclarations> = { readonly [K in keyof F]?: ValueByKind[F[K]["kind"]] };

/** The values of the flags in `F` that are `configurable`. */
export type ConfigurableFlagValues<F extends FlagDeclarations> = FlagValues<{
  [K in keyof F as F[K] extends { configurable: true } ? K : never]: F[K];
}>;

/** Converts `key` to the flag's name without leading dashes: `minScore` to `min-score`. */
export function toFlagName(key: string): string {
  return key.replaceAll(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

/** Describes a valid value of `flag`, or of one item if it is a list, such as `a number from 0 to 100`. */
export function describeExpectedValue(flag: FlagDeclaration): string {
  if (flag.kind === "boolean") return "true or false";
  if (!("min" in flag)) return "a non-empty string";
  const range = flag.max === undefined ? `of at least ${flag.min}` : `from ${flag.min} to ${flag.max}`;
  return `${flag.kind === "integer" ? "an integer" : "a number"} ${range}`;
}

/** Returns true if `value`, which has the type of `flag`, is within its range and is not empty. */
export function isValueAllowed(flag: FlagDeclaration, value: FlagValue): boolean {
  if (typeof value === "boolean") return true;
  if (typeof value === "string") return value !== "";
  if (typeof value !== "number") return value.length > 0 && !value.includes("");
  if (flag.kind === "integer" && !Number.isInteger(value)) return false;
  return "min" in flag && value >= flag.min && value <= (flag.max ?? Infinity);
}
