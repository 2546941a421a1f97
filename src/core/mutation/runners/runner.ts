import type { ShellWord } from "../../posix-shell/words.ts";

export type KnownRunner = "vitest" | "jest" | "node" | "mocha";

/** `command` is an arbitrary shell command, of which probe observes only the exit code. */
export type RunnerName = KnownRunner | "command";

/** A shell command from a script, with the environment variables that the script has set before it. */
export interface ShellStep {
  readonly line: string;
  readonly env: Readonly<Record<string, string>>;
}

/** How a test script starts a runner. */
export interface RunnerInvocation {
  readonly name: KnownRunner;
  /** The runner's arguments, without the subcommand and flags for coverage, watching, reporting or snapshot updates. */
  readonly words: ReadonlyArray<ShellWord>;
  /** Flags for Node itself. */
  readonly nodeArgs: ReadonlyArray<string>;
  /** Environment variables that the script sets. */
  readonly env: Readonly<Record<string, string>>;
}

/** A resolved test runner, started as `node ...nodeArgs entry ...args`, or through `command` if that is set. */
export interface Runner extends Omit<RunnerInvocation, "name"> {
  readonly name: RunnerName;
  /** `words` after shell expansion, with globs matched in the runner's directory. */
  readonly args: ReadonlyArray<string>;
  /** Empty if `name` is `command`. */
  readonly version: string;
  /** The working directory, relative to the project root, with `/` separators. Empty for the root itself. */
  readonly dir: string;
  /** The real path of the runner's package. */
  readonly packageDir: string;
  /** The absolute path of the runner's executable script. */
  readonly entry: string;
  /** The shell command, if `name` is `command`. */
  readonly command?: string;
  /** The build steps that the test script runs before the runner. */
  readonly build: ReadonlyArray<ShellStep>;
  /** The commands of the test script that probe skips although they may affect a verdict. */
  readonly skippedCommands: ReadonlyArray<string>;
}

/** Describes a supported runner. The flag patterns match the part of an argument before any `=`. */
export interface RunnerDescriptor {
  readonly title: string;
  /** The npm package, which is also the name of the executable. Absent for the runner built into Node. */
  readonly package?: string;
  readonly configFile?: RegExp;
  readonly subcommands: ReadonlyArray<string>;
  /** Boolean flags to remove, together with a following `true` or `false`. */
  readonly droppedSwitches: RegExp;
  /** Flags to remove together with their value. */
  readonly droppedOptions: RegExp;
}

export const RUNNERS: Readonly<Record<KnownRunner, RunnerDescriptor>> = {
  vitest: {
    title: "Vitest",
    package: "vitest",
    configFile: /^vitest\.(config|workspace)\.\w+$/,
    subcommands: ["run", "watch", "dev"],
    droppedSwitches:
      /^(-w|-u|--(no-)?(run|watch|ui|open|update|standalone|coverage(\..+)?|typecheck(\..+)?|pass-?with-?no-?tests))$/i,
    droppedOptions:
      /^--(reporters?|output-?file(\..+)?|bail|changed|coverage\.(provider|reporter|reports-?directory|include|exclude|extension|thresholds\.(lines|functions|branches|statements))|typecheck\.(checker|tsconfig|include|exclude))$/i,
  },
  jest: {
    title: "Jest",
    package: "jest",
    configFile: /^jest\.config\.\w+$/,
    subcommands: [],
    droppedSwitches: /^(-u|--(no-)?(watch|watch-?all|coverage|collect-?coverage|update-?snapshot|json))$/i,
    droppedOptions: /^--(reporters|output-?file|coverage-?\w+|collect-?coverage-?from)$/i,
  },
  node: {
    title: "node:test",
    subcommands: [],
    droppedSwitches: /^--(test|watch|experimental-test-coverage|test-update-snapshots)$/,
    droppedOptions: /^--(test-reporter(-destination)?|test-coverage-\w+|watch-path)$/,
  },
  mocha: {
    title: "Mocha",
    package: "mocha",
    configFile: /^\.mocharc\.\w+$/,
    subcommands: [],
    droppedSwitches: /^(-w|--watch)$/,
    droppedOptions: /^(-R|-O|--reporter(-options?)?|--watch-(files|ignore))$/,
  },
};

export const RUNNER_NAMES = Object.keys(RUNNERS) as ReadonlyArray<KnownRunner>;

/** Returns `args` without the runner's subcommand and the flags that probe controls. */
export function filterRunnerArgs(name: KnownRunner, args: ReadonlyArray<string>): string[] {
  const { subcommands, droppedSwitches, droppedOptions } = RUNNERS[name];
  const retainedArgs: string[] = [];
  let hadSubcommand = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index]!;
    const flag = arg.split("=")[0]!;
    const nextArg = flag === arg ? args[index + 1] : undefined;
    if (droppedOptions.test(flag)) {
      if (nextArg !== undefined && !nextArg.startsWith("-")) index++;
    } else if (droppedSwitches.test(flag)) {
      if (nextArg === "true" || nextArg === "false") index++;
    } else if (!hadSubcommand && subcommands.includes(arg) && !isFlagWithValue(retainedArgs.at(-1))) {
      hadSubcommand = true;
    } else if (arg !== "--") retainedArgs.push(arg);
  }
  return retainedArgs;
}

/** Returns true if `flag` takes a value that could be mistaken for a subcommand, as in `--mode dev`. */
function isFlagWithValue(flag: string | undefined): boolean {
  return /^(-t|-r|--(mode|project|dir|root|testNamePattern))$/.test(flag ?? "");
}
