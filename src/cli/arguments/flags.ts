// Converts the declarations of core/options to `effect/cli` flags.
import * as Flag from "effect/cli/Flag";
import * as Option from "effect/Option";
import {
  describeExpectedValue,
  type FlagDeclaration,
  type FlagValue,
  isValueAllowed,
  toFlagName,
} from "../../core/options/flag.ts";

/** Returns the flag for `declaration`. Its value is `undefined` if the command line does not contain it. */
export function createFlag(key: string, declaration: FlagDeclaration): Flag.Flag<FlagValue | undefined> {
  if (declaration.kind === "boolean") return createBooleanFlag(key, declaration);
  return Flag.String(toFlagName(key)).pipe(
    withHelp(declaration),
    Flag.withMetavar(declaration.placeholder),
    // `effect/cli` rejects a second occurrence of a flag that is not variadic. In probe the last occurrence wins.
    Flag.atLeast(0),
    Flag.map((occurrences) => (declaration.kind === "list" ? occurrences : occurrences.slice(-1))),
    Flag.filterMap(
      (occurrences) => (occurrences.length === 0 ? Option.some(undefined) : parseValue(declaration, occurrences)),
      () => describeExpectedValue(declaration),
    ),
  );
}

/** Returns a flag that is written `--name` or `--name=false`. It never consumes the next argument. */
export function createBooleanFlag(key: string, help: FlagHelp): Flag.Flag<boolean | undefined> {
  return Flag.Boolean(toFlagName(key)).pipe(
    withHelp(help),
    Flag.withoutNegation,
    Flag.withOptionalValue("true"),
    Flag.atLeast(0),
    Flag.map((occurrences) => occurrences.at(-1)),
  );
}

type FlagHelp = Pick<FlagDeclaration, "description" | "alias">;

function withHelp({ description, alias }: FlagHelp) {
  return <A>(flag: Flag.Flag<A>): Flag.Flag<A> =>
    Flag.withDescription(alias === undefined ? flag : Flag.withAlias(flag, alias), description);
}

function parseValue(declaration: FlagDeclaration, occurrences: ReadonlyArray<string>): Option.Option<FlagValue> {
  const text = occurrences[0]!;
  let value: FlagValue = text;
  if (declaration.kind === "list") {
    const splitItems = (items: string) => items.split(",").map((item) => item.trim());
    value = declaration.commaSeparated ? occurrences.flatMap(splitItems) : occurrences;
  } else if ("min" in declaration) {
    value = text.trim() === "" ? Number.NaN : Number(text);
  }
  return isValueAllowed(declaration, value) ? Option.some(value) : Option.none();
}
