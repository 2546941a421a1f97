import type * as Command from "effect/cli/Command";

/** Splits `args` into those before `--`, and the rest including `--`. */
export function splitAtTerminator(args: ReadonlyArray<string>): [leading: string[], trailing: string[]] {
  const index = args.includes("--") ? args.indexOf("--") : args.length;
  return [args.slice(0, index), args.slice(index)];
}

/**
 * Rewrites the forms that probe accepts and `effect/cli` does not:
 *
 * - no arguments, and `help COMMAND`, become `--help`;
 * - `-j4` becomes `-j=4`;
 * - the command's name moves before any flags, so `--cold mutate` becomes `mutate --cold`.
 */
export function normalizeArguments(args: ReadonlyArray<string>, root: Command.Command.Any): string[] {
  if (args.length === 0) return ["--help"];
  const [leading, trailing] = splitAtTerminator(args);
  const findFirstWordIndex = () => leading.findIndex((arg) => !arg.startsWith("-"));
  if (leading[findFirstWordIndex()] === "help") leading[findFirstWordIndex()] = "--help";

  const commandPath: string[] = [];
  for (let command: Command.Command.Any | undefined = root; command !== undefined;) {
    const index = findFirstWordIndex();
    command = command.subcommands.flatMap((group) => group.commands).find(({ name }) => name === leading[index]);
    if (command !== undefined) commandPath.push(...leading.splice(index, 1));
  }
  return [...commandPath, ...leading.map((arg) => arg.replace(/^(-[a-z])(?=\d[^\s=]*$)/i, "$1=")), ...trailing];
}
