import * as Result from "effect/Result";
import { ProbeError } from "../errors/probe-error.ts";
import {
  isValueAllowed,
  describeExpectedValue,
  type FlagDeclaration,
  type FlagDeclarations,
  type FlagValues,
} from "./flag.ts";
import { formatDidYouMean, findClosestMatches } from "../text/suggestions.ts";

/**
 * Validates the `options` of a library job, and returns those that `flags` declares. The ranges are the same as on the
 * command line, except that a list may be empty. An option that is `undefined` counts as not set.
 *
 * Fails for a key that is not in `flags`, not in `extraKeys` and not `cwd`: a job that ignored a misspelled option
 * would do more than was requested.
 */
export function checkOptions<F extends FlagDeclarations>(
  flags: F,
  options: FlagValues<F>,
  extraKeys: ReadonlyArray<string> = [],
): Result.Result<FlagValues<F>, ProbeError> {
  const knownKeys = ["cwd", ...extraKeys, ...Object.keys(flags)];
  const definedEntries = Object.entries(options).filter(([, value]) => value !== undefined);
  const unknownEntry = definedEntries.find(([key]) => !knownKeys.includes(key));
  if (unknownEntry !== undefined) {
    return failWithInvalidOption(
      `${unknownEntry[0]}: this job has no such option`,
      formatDidYouMean(findClosestMatches(unknownEntry[0], knownKeys)) ?? `Its options are ${knownKeys.join(", ")}.`,
    );
  }
  const declaredEntries = definedEntries.filter(([key]) => Object.hasOwn(flags, key));
  const invalidEntry = declaredEntries.find(([key, value]) => !isValidOptionValue(flags[key]!, value));
  if (invalidEntry === undefined) return Result.succeed(Object.fromEntries(declaredEntries) as FlagValues<F>);
  const flag = flags[invalidEntry[0]]!;
  return failWithInvalidOption(
    `${invalidEntry[0]}: its value is not valid`,
    `Give it ${flag.kind === "list" ? "a list of non-empty strings" : describeExpectedValue(flag)}.`,
  );
}

function failWithInvalidOption(cause: string, next: string): Result.Result<never, ProbeError> {
  return Result.fail(new ProbeError({ code: "invalid-option", message: `Cannot use the option ${cause}`, next }));
}

function isValidOptionValue(flag: FlagDeclaration, value: unknown): boolean {
  switch (flag.kind) {
    case "boolean":
      return typeof value === "boolean";
    case "string":
      return isNonEmptyString(value);
    case "list":
      return Array.isArray(value) && value.every(isNonEmptyString);
    default:
      return typeof value === "number" && isValueAllowed(flag, value);
  }
}

function isNonEmptyString(value: unknown): boolean {
  return typeof value === "string" && value !== "";
}
