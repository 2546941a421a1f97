import type * as CliError from "effect/cli/CliError";
import type { FlagDoc, HelpDoc } from "effect/cli/HelpDoc";
import * as Context from "effect/Context";
import type { ErrorDetails } from "../../core/report/shared/error-details.ts";
import { formatDidYouMean, findClosestMatches } from "../../core/text/suggestions.ts";
import { OperandUsage } from "./define-command.ts";
import { formatUsage, getPlaceholder } from "./help.ts";

/**
 * Converts the parse errors of `effect/cli` to one error with a stable code and a next step. `helpDoc` describes the
 * command that was being parsed. `errors` is empty if that command needs a subcommand and got none.
 */
export function convertUsageErrors(errors: ReadonlyArray<CliError.NonShowHelpErrors>, helpDoc: HelpDoc): ErrorDetails {
  // After an unknown command every flag is unknown too, so the command is the cause.
  const error = errors.find(({ _tag }) => _tag === "UnknownSubcommand") ?? errors[0];
  switch (error?._tag) {
    case undefined:
      return createCommandError(undefined, helpDoc);
    case "UnknownSubcommand":
      return createCommandError(error.subcommand, helpDoc);
    case "UnrecognizedOption":
      return createUnknownFlagError(error.option, helpDoc);
    case "InvalidValue":
      return createFlagValueError(error, helpDoc);
    case "MissingArgument":
      return createOperandError(`the operand ${error.argument} is missing`, helpDoc);
    case "UnexpectedArgument":
      if (helpDoc.subcommands) return createCommandError(undefined, helpDoc);
      return createOperandError(`unexpected operand ${JSON.stringify(error.arguments[0])}`, helpDoc);
    default: {
      const command = formatCommandPath(helpDoc);
      const message = `Cannot run ${command}: ${error!.message}`;
      return { code: "invalid-flag", message, next: `See ${command} --help.` };
    }
  }
}

function createCommandError(name: string | undefined, helpDoc: HelpDoc): ErrorDetails {
  const parent = formatCommandPath(helpDoc);
  const names = helpDoc.subcommands?.flatMap(({ commands }) => commands.map((command) => command.name)) ?? [];
  const suggestions = name === undefined ? [] : findClosestMatches(name, names).map((match) => `${parent} ${match}`);
  return {
    code: "unknown-command",
    message:
      name === undefined
        ? `Cannot run ${parent}: no command was given`
        : `Cannot run ${parent} ${name}: there is no such command`,
    next: formatDidYouMean(suggestions) ?? `Name a command first: ${names.join(", ")}. See ${parent} --help.`,
  };
}

/** The suggestions of `effect/cli` omit the global flags, so they are computed here. */
function createUnknownFlagError(flag: string, helpDoc: HelpDoc): ErrorDetails {
  const command = formatCommandPath(helpDoc);
  const names = listFlags(helpDoc).map(({ name }) => name);
  const suggestions = findClosestMatches(flag.replace(/^-+/, ""), names).map((name) => `--${name}`);
  return {
    code: "unknown-flag",
    message: `Cannot run ${command}: there is no flag ${flag}`,
    next: formatDidYouMean(suggestions) ?? `See ${command} --help for the flags.`,
  };
}

function createFlagValueError({ option, value, expected }: CliError.InvalidValue, helpDoc: HelpDoc): ErrorDetails {
  const placeholder = getPlaceholder(listFlags(helpDoc).find(({ name }) => name === option)!);
  // `effect/cli` reports a missing value as an invalid one that expects the placeholder.
  const [cause, next] =
    expected === placeholder
      ? ["it needs a value", `Write --${option} ${placeholder}.`]
      : [`${JSON.stringify(value)} is not a valid value`, `Give it ${placeholder ? expected : "true or false"}.`];
  return { code: "invalid-flag", message: `Cannot read --${option}: ${cause}`, next };
}

function createOperandError(cause: string, helpDoc: HelpDoc): ErrorDetails {
  const usage = Context.get(helpDoc.annotations, OperandUsage);
  return {
    code: usage.operandErrorCode ?? "invalid-operands",
    message: `Cannot run ${formatCommandPath(helpDoc)}: ${cause}`,
    next: `Write ${formatUsage(helpDoc).replace(/(?<!\.)$/, ".")} ${usage.operandHint ?? "Quote an operand that contains spaces."}`,
  };
}

function listFlags({ flags, globalFlags = [] }: HelpDoc): FlagDoc[] {
  return [...flags, ...globalFlags];
}

function formatCommandPath({ commandPath = [] }: HelpDoc): string {
  return commandPath.join(" ");
}
