import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import type { HarnessManifest, TokenValues } from "../model/template.ts";

/** Letters and digits separated by single underscores, so that `__NAME__` is unambiguous. */
export const TOKEN_NAME = /^[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)*$/;

const PARENT_TRAVERSAL = /\.\.[\\/]|(?:^|[\\/])\.\.$/;

/**
 * Parses the `NAME=VALUE` arguments of `--set`. The last value for a name wins. Errors never quote an argument, since
 * it may be a secret.
 */
export function parseTokenAssignments(assignments: ReadonlyArray<string>): Result.Result<TokenValues, ProbeError> {
  const pairs = assignments.map(
    (assignment) => [assignment.slice(0, Math.max(0, assignment.indexOf("="))), assignment] as const,
  );
  const invalidIndex = pairs.findIndex(([name]) => !TOKEN_NAME.test(name));
  if (invalidIndex === -1)
    return Result.succeed(
      Object.fromEntries(pairs.map(([name, assignment]) => [name, assignment.slice(name.length + 1)])),
    );
  return Result.fail(
    new ProbeError({
      code: "invalid-set",
      message: `Cannot read --set${assignments.length > 1 ? ` number ${invalidIndex + 1}` : ""}: it is not NAME=VALUE`,
      next: "Write it as --set APP_NAME=shop, with no underscores around the name.",
    }),
  );
}

/**
 * Resolves each token of `manifest` from `providedValues`, then `storedValues`, then its default. Only a secret may
 * remain without a value. Stored values of tokens that `manifest` no longer declares are dropped.
 */
export function resolveTokenValues(
  manifest: HarnessManifest,
  storedValues: TokenValues,
  providedValues: TokenValues,
): Result.Result<TokenValues, ProbeError> {
  const unknownName = Object.keys(providedValues).find((name) => !Object.hasOwn(manifest.tokens, name));
  if (unknownName !== undefined) return Result.fail(createUnknownTokenError(manifest, unknownName));
  const values: Record<string, string> = {};
  const missingNames: string[] = [];
  for (const [name, token] of Object.entries(manifest.tokens)) {
    const value = getOwnValue(providedValues, name) ?? getOwnValue(storedValues, name) ?? token.default;
    if (value !== undefined && PARENT_TRAVERSAL.test(value)) return Result.fail(createUnsafeValueError(name));
    if (value !== undefined) values[name] = value;
    else if (!token.secret) missingNames.push(name);
  }
  return missingNames.length > 0
    ? Result.fail(createMissingTokensError(manifest, missingNames))
    : Result.succeed(values);
}

/** Returns `values` without the secret tokens, so that the result can be committed. */
export function omitSecretValues(manifest: HarnessManifest, values: TokenValues): TokenValues {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !manifest.tokens[name]?.secret));
}

/** Returns the names of the tokens of `manifest` that occur in `text`. */
export function findTokenNames(text: string, manifest: HarnessManifest): string[] {
  return [...new Set(Array.from(text.matchAll(createTokenPattern(manifest)), (match) => match[1]!))];
}

/**
 * Replaces each token of `manifest` in `text` with `encode(value)`. It makes one pass, so tokens inside a value are not
 * replaced. Undeclared `__NAME__` sequences are kept. Fails if a token in `text` has no value.
 */
export function replaceTokens(
  text: string,
  manifest: HarnessManifest,
  values: TokenValues,
  encode: (value: string) => string = (value) => value,
): Result.Result<string, ProbeError> {
  if (!text.includes("__")) return Result.succeed(text);
  const missingNames = new Set<string>();
  const replaced = text.replace(createTokenPattern(manifest), (_, name: string) => {
    const value = getOwnValue(values, name);
    if (value === undefined) missingNames.add(name);
    return encode(value ?? "");
  });
  return missingNames.size > 0
    ? Result.fail(createMissingTokensError(manifest, [...missingNames]))
    : Result.succeed(replaced);
}

function createTokenPattern(manifest: HarnessManifest): RegExp {
  return new RegExp(`__(${Object.keys(manifest.tokens).join("|") || "(?!)"})__`, "g");
}

function getOwnValue(values: TokenValues, name: string): string | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

function createUnknownTokenError(manifest: HarnessManifest, name: string): ProbeError {
  const names = Object.keys(manifest.tokens);
  const fallbackHint =
    names.length === 0 ? "It has no tokens, so leave --set out." : `Its tokens are ${names.join(", ")}.`;
  return new ProbeError({
    code: "unknown-token",
    message: `Cannot set ${name}: the template ${manifest.name} has no such token`,
    next: formatDidYouMean(findClosestMatches(name, names)) ?? fallbackHint,
  });
}

function createUnsafeValueError(name: string): ProbeError {
  return new ProbeError({
    code: "unsafe-token",
    message: `Cannot set ${name}: a value with "../" could lead out of the project`,
    next: `Give another value with --set ${name}=VALUE.`,
  });
}

function createMissingTokensError(manifest: HarnessManifest, names: ReadonlyArray<string>): ProbeError {
  const setFlags = names.map((name) => `--set ${name}=VALUE`).join(" ");
  const hasSecret = names.some((name) => manifest.tokens[name]?.secret);
  return new ProbeError({
    code: "missing-token",
    message: `Cannot stamp the template ${manifest.name}: there is no value for ${names.join(", ")}`,
    next: `Add ${setFlags}.${hasSecret ? " The value of a secret is never stored." : ""}`,
  });
}
