import * as Completions from "effect/cli/Completions";
import type { HandlerContext } from "effect/cli/GlobalFlag";
import { RUNNER_NAMES } from "../../core/mutation/runners/runner.ts";

export const COMPLETION_SHELLS: ReadonlyArray<Completions.Shell> = ["bash", "zsh", "fish"];

/**
 * The flags and operands that complete to file names. They are not declared with `Flag.Path` or `Argument.Path`, which
 * would make each value absolute: a value can also be a glob, a URL or a run's id.
 */
const PATH_FLAGS = new Set(["out", "copy", "allow-write", "against", "baseline", "resume"]);
const NON_PATH_OPERANDS = new Set(["ID"]);
const PATH_TYPE = { _tag: "Path", pathType: "either" } as const;

/** Returns the script that makes `shell` complete the subcommands, flags and file operands of `command`. */
export function generateCompletions(shell: Completions.Shell, { command, builtIns }: HandlerContext): string {
  const descriptor = addValueTypes(Completions.fromCommand(command, { builtIns }));
  return `${Completions.generate(command.name, shell, descriptor)}\n`;
}

function getFlagType({ name, type }: Completions.FlagDescriptor): Completions.FlagType {
  if (PATH_FLAGS.has(name)) return PATH_TYPE;
  if (name === "runner") return { _tag: "Choice", values: RUNNER_NAMES };
  return type;
}

function addValueTypes(command: Completions.CommandDescriptor): Completions.CommandDescriptor {
  return {
    ...command,
    flags: command.flags.map((flag) => ({ ...flag, type: getFlagType(flag) })),
    arguments: command.arguments.map((operand) =>
      NON_PATH_OPERANDS.has(operand.name) ? operand : { ...operand, type: PATH_TYPE },
    ),
    subcommands: command.subcommands.map(addValueTypes),
  };
}
