import type { FlagDoc, HelpDoc } from "effect/cli/HelpDoc";
import * as Context from "effect/Context";
import * as Option from "effect/Option";
import { joinParagraphs, type TerminalStyle } from "../../core/text/format.ts";
import { OperandUsage } from "./define-command.ts";

const EXIT_CODES = "Exit code: 0 success, 1 a finding, 2 could not run.";

/** Formats `helpDoc` for a screen of 80 columns and 25 rows, which the default formatter of `effect/cli` exceeds. */
export function formatHelp(helpDoc: HelpDoc, style: TerminalStyle): string {
  const { description, flags, globalFlags = [], commandPath = [] } = helpDoc;
  const heading = [`${style.bold("Usage:")} ${formatUsage(helpDoc)} [FLAG...]`, ...description.split("\n")];
  const subcommands = helpDoc.subcommands?.flatMap((group) => group.commands);
  if (subcommands === undefined) {
    const jsonFlag = globalFlags.filter(({ name }) => name === "json");
    return joinParagraphs([heading, formatFlagTable([...flags, ...jsonFlag]), [EXIT_CODES]]);
  }
  const commandRows = subcommands.map(({ name, shortDescription = "" }) => [name, shortDescription] as const);
  return joinParagraphs([
    heading,
    [style.bold("Commands:"), ...formatTable(commandRows)],
    [style.bold("Flags:"), ...formatFlagTable(globalFlags)],
    [`\`${commandPath.join(" ")} COMMAND --help\` lists the flags of a command.`, EXIT_CODES],
  ]);
}

/** Returns the command's path and operands, such as `probe eval run SUITE`. */
export function formatUsage({ commandPath = [], subcommands, annotations }: HelpDoc): string {
  const { operands = [] } = Context.get(annotations, OperandUsage);
  return [...commandPath, ...(subcommands ? ["COMMAND"] : operands)].join(" ");
}

/** Returns the name of a flag's value, such as `DIR`, or `undefined` for a boolean flag. */
export function getPlaceholder({ type }: FlagDoc): string | undefined {
  return type.startsWith("[=") ? undefined : type;
}

function formatFlagTable(flags: ReadonlyArray<FlagDoc>): string[] {
  return formatTable(
    flags.map((flag) => {
      const alias = flag.aliases[0] === undefined ? "    " : `${flag.aliases[0]}, `;
      const syntax = `${alias}--${flag.name} ${getPlaceholder(flag) ?? ""}`.trimEnd();
      return [syntax, Option.getOrElse(flag.description, () => "")];
    }),
  );
}

function formatTable(rows: ReadonlyArray<readonly [term: string, description: string]>): string[] {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, description]) => `  ${term.padEnd(width)}  ${description}`);
}
