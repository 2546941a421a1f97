import * as Argument from "effect/cli/Argument";
import * as Command from "effect/cli/Command";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Record from "effect/Record";
import type { ProbeError, ProbeErrorCode } from "../../core/errors/probe-error.ts";
import type { FlagDeclarations, FlagValues } from "../../core/options/flag.ts";
import type { CliResult } from "../output/result.ts";
import { createFlag } from "./flags.ts";

/** The validated arguments of a command. */
export interface CliInput<F extends FlagDeclarations = {}> {
  readonly operands: ReadonlyArray<string>;
  /** Has a key only for the flags that are on the command line. */
  readonly flags: FlagValues<F>;
}

/** The implementation of a command with the flags `F`. */
export type CliHandler<F extends FlagDeclarations = {}> = (
  input: CliInput<F>,
  output: { readonly isJson: boolean },
) => Effect.Effect<CliResult, ProbeError>;

/** What the help and the usage errors say about a command's operands. */
export interface OperandUsage {
  /** In usage notation: `SUITE` is required, `[DIR]` is optional, and `RUN...` and `[ID...]` are variadic. */
  readonly operands?: ReadonlyArray<string>;
  /** Appended to the next step of the error for a wrong number of operands. */
  readonly operandHint?: string;
  /** The code of the error for a wrong number of operands. Defaults to `invalid-operands`. */
  readonly operandErrorCode?: ProbeErrorCode;
}

/** The annotation through which a command's `HelpDoc` carries its `OperandUsage`. */
export const OperandUsage = Context.Reference<OperandUsage>("probe/OperandUsage", { defaultValue: () => ({}) });

export interface CliCommandDefinition<F extends FlagDeclarations> extends OperandUsage {
  readonly summary: string;
  /** Lines of help below the summary. */
  readonly notes: ReadonlyArray<string>;
  readonly flags?: F;
  /** The next step in the error after a signal. Defaults to running the command again. */
  readonly resumeHint?: string;
  /** Imports the handler, so that a run loads the code of one command only. */
  readonly loadHandler: () => Promise<CliHandler<F>>;
}

/** The command that a command line selects, with its arguments. */
export interface CliInvocation {
  readonly input: CliInput<FlagDeclarations>;
  readonly resumeHint: string | undefined;
  /** Imports the command's handler and applies it to `input`. */
  readonly loadProgram: (isJson: boolean) => Promise<Effect.Effect<CliResult, ProbeError>>;
}

/** Receives the selected command. An `effect/cli` handler cannot return a value, and `runCommand` owns the signals. */
export class InvocationListener extends Context.Service<InvocationListener, (invocation: CliInvocation) => void>()(
  "probe/InvocationListener",
) {}

/** Returns the `effect/cli` command for `definition`. */
export function defineCommand<F extends FlagDeclarations = {}>(name: string, definition: CliCommandDefinition<F>) {
  const { summary, notes, resumeHint, loadHandler } = definition;
  const declarations: FlagDeclarations = definition.flags ?? {};
  const config = {
    flags: Record.map(declarations, (declaration, key) => createFlag(key, declaration)),
    operands: (definition.operands ?? []).map(createArgument),
  };
  return Command.make(name, config, (values) => {
    const flags = Record.filter(values.flags, (value) => value !== undefined) as FlagValues<F>;
    const input = { operands: values.operands.flat(), flags };
    const loadProgram = async (isJson: boolean) => (await loadHandler())(input, { isJson });
    return InvocationListener.use((notify) => Effect.sync(() => notify({ input, resumeHint, loadProgram })));
  }).pipe(
    Command.withShortDescription(summary),
    Command.withDescription([`${summary}.`, ...notes].join("\n")),
    Command.annotate(OperandUsage, definition),
  );
}

/** Returns a command that only contains `subcommands`. */
export function defineCommandGroup<const Subcommands extends ReadonlyArray<Command.Command.Any>>(
  name: string,
  summary: string,
  subcommands: Subcommands,
) {
  return Command.make(name).pipe(
    Command.withShortDescription(summary),
    Command.withDescription(`${summary}.`),
    Command.withSubcommands(subcommands),
  );
}

function createArgument(notation: string): Argument.Argument<ReadonlyArray<string>> {
  const argument = Argument.String(notation.replaceAll(/[[\].]/g, ""));
  const isOptional = notation.startsWith("[");
  if (notation.includes("...")) return Argument.variadic(argument, { min: isOptional ? 0 : 1 });
  return isOptional
    ? Argument.map(Argument.optional(argument), Option.toArray)
    : Argument.map(argument, (value) => [value]);
}
