import * as CliConfig from "effect/cli/CliConfig";
import * as CliOutput from "effect/cli/CliOutput";
import * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import * as GlobalFlag from "effect/cli/GlobalFlag";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { PROBE_VERSION } from "../core/api/version.ts";
import { createTerminalStyle } from "../core/text/format.ts";
import { COMPLETION_SHELLS, generateCompletions } from "./arguments/completions.ts";
import { type CliInvocation, InvocationListener } from "./arguments/define-command.ts";
import { createBooleanFlag } from "./arguments/flags.ts";
import { formatHelp } from "./arguments/help.ts";
import { normalizeArguments, splitAtTerminator } from "./arguments/normalize.ts";
import { convertUsageErrors } from "./arguments/usage-errors.ts";
import { probeCommand } from "./commands/commands.ts";
import { type CliResult, createErrorResult } from "./output/result.ts";

/** A command to run, or the finished result of a usage error, `--help`, `--version` or `--completions`. */
export type ParsedCommandLine = CliInvocation | CliResult;

/** Declared for the parser, the help and the completions. `isJsonRequested` reads it, since parsing can fail. */
const jsonFlag = GlobalFlag.Setting("json")({
  flag: createBooleanFlag("json", { description: "Print one JSON document on stdout" }),
});

const helpAction = GlobalFlag.Action({
  flag: Flag.map(createBooleanFlag("help", { alias: "h", description: "Show this help" }), Boolean),
  run: GlobalFlag.Help.run,
});

const versionAction = GlobalFlag.Action({
  flag: Flag.map(createBooleanFlag("version", { alias: "V", description: "Show the version" }), Boolean),
  run: GlobalFlag.Version.run,
});

const completionsFlag = Flag.String("completions").pipe(
  Flag.withMetavar("SHELL"),
  Flag.withDescription("Print a completion script for bash, zsh or fish"),
  Flag.filterMap(
    (name) => Option.fromUndefinedOr(COMPLETION_SHELLS.find((shell) => shell === name)),
    () => "bash, zsh or fish",
  ),
  Flag.optional,
);

/**
 * The type of `Command.runWith` requires the file system, terminal and process services, but only prompts and path or
 * file parameters use them, and probe has none. `NodeServices.layer` of `@effect/platform-node` would add about
 * 20 ms to the start-up of every command.
 */
const UNUSED_PLATFORM_SERVICES = Context.empty() as Context.Context<Command.Environment>;

const rootCommand = Command.withGlobalFlags(probeCommand, [jsonFlag]);

/** Returns true if `args` contains `--json`, even if they are otherwise invalid. */
export function isJsonRequested(args: ReadonlyArray<string>): boolean {
  return splitAtTerminator(args)[0].includes("--json");
}

/** Parses `args` with `effect/cli`. Prints nothing and runs no command. */
export function parseCommandLine(args: ReadonlyArray<string>): ParsedCommandLine {
  let parsed: ParsedCommandLine | undefined;
  const setParsed = (value: ParsedCommandLine): void => void (parsed = value);
  const completionsAction = GlobalFlag.Action({
    flag: completionsFlag,
    run: (shell, context) =>
      Effect.sync(() => {
        const completions = generateCompletions(Option.getOrThrow(shell), context);
        setParsed({ exitCode: 0, toText: () => completions, toJson: () => ({ completions }) });
      }),
  });
  Command.runWith(rootCommand, { version: PROBE_VERSION })(normalizeArguments(args, rootCommand)).pipe(
    // The presenter has already received the errors.
    Effect.catchTag("ShowHelp", () => Effect.void),
    Effect.provideService(InvocationListener, setParsed),
    Effect.provideService(CliOutput.Presenter, {
      present: (event) => Effect.sync(() => setParsed(convertEvent(event))),
    }),
    // Replaces the default built-in flags, which include `--wizard` and `--log-level`.
    Effect.provideService(CliConfig.CliConfig, { builtIns: [helpAction, versionAction, completionsAction] }),
    Effect.provideContext(UNUSED_PLATFORM_SERVICES),
    Effect.runSync,
  );
  if ("input" in parsed! && splitAtTerminator(args)[0].some((arg) => arg.startsWith("--json="))) {
    const message = "Cannot read --json: it takes no value";
    return createErrorResult({ code: "invalid-flag", message, next: "Write only --json." });
  }
  return parsed!;
}

function convertEvent(event: CliOutput.Presenter.Event): CliResult {
  if (event._tag === "Version")
    return { exitCode: 0, toText: () => `${PROBE_VERSION}\n`, toJson: () => ({ version: PROBE_VERSION }) };
  const { helpDoc } = event;
  if (event._tag === "InvalidInvocation") return createErrorResult(convertUsageErrors(event.errors, helpDoc));
  if (event.reason === "Implicit") return createErrorResult(convertUsageErrors([], helpDoc));
  return {
    exitCode: 0,
    toText: (style) => formatHelp(helpDoc, style),
    toJson: () => ({ help: formatHelp(helpDoc, createTerminalStyle(false)) }),
  };
}
