import type { FlagDeclarations } from "./flag.ts";

/** The default value of `--out`. */
export const DEFAULT_REPORT_DIRECTORY = ".probe/local/mutation";

/** The flags of `probe mutate`. */
export const mutateFlags = {
  since: { kind: "string", placeholder: "REF", description: "Only mutants affected by changes since REF" },
  operators: {
    kind: "list",
    commaSeparated: true,
    placeholder: "NAMES",
    configurable: true,
    description: "all (default), guards, stryker, or operator names",
  },
  jobs: {
    kind: "integer",
    min: 1,
    alias: "j",
    placeholder: "N",
    configurable: true,
    description: "Number of workers (default: one for each core)",
  },
  minScore: {
    kind: "number",
    min: 0,
    max: 100,
    placeholder: "N",
    configurable: true,
    description: "Fail below this score, not on every uncaught mutant",
  },
  runner: {
    kind: "string",
    placeholder: "NAME",
    configurable: true,
    description: "The test runner: vitest, jest, node or mocha",
  },
  command: {
    kind: "string",
    placeholder: "CMD",
    configurable: true,
    description: "Run the tests with this shell command instead (slow)",
  },
  cold: { kind: "boolean", configurable: true, description: "Start a new runner process for every mutant (slow)" },
  verify: {
    kind: "integer",
    min: 0,
    placeholder: "N",
    configurable: true,
    description: "Check N warm verdicts against cold runs",
  },
  env: {
    kind: "list",
    commaSeparated: true,
    placeholder: "NAME",
    configurable: true,
    description: "Pass an environment variable on to the tests",
  },
  copy: {
    kind: "list",
    placeholder: "PATH",
    configurable: true,
    description: "Also copy an ignored .env file or entry over 50 MB",
  },
  allowWrite: {
    kind: "list",
    placeholder: "PATH",
    configurable: true,
    description: "Let mutants write in this path outside the copy",
  },
  shard: { kind: "string", placeholder: "I/N", description: "Test shard I of N, for probe merge" },
  noCache: { kind: "boolean", configurable: true, description: "Do not read or write the verdict cache" },
  timings: { kind: "boolean", description: "Show the time of each phase, and fallbacks by file" },
  list: { kind: "boolean", description: "List the mutants and run no tests" },
  only: {
    kind: "list",
    commaSeparated: true,
    placeholder: "ID",
    description: "Test only this mutant, in detail, with no reports",
  },
  out: {
    kind: "string",
    placeholder: "DIR",
    configurable: true,
    description: `Report directory (default: ${DEFAULT_REPORT_DIRECTORY})`,
  },
  format: {
    kind: "list",
    commaSeparated: true,
    placeholder: "NAMES",
    configurable: true,
    description: "Also report as markdown, sarif, junit or github",
  },
} as const satisfies FlagDeclarations;

/** The flags of `probe merge`. */
export const mergeFlags = {
  minScore: mutateFlags.minScore,
  out: mutateFlags.out,
  format: mutateFlags.format,
} as const satisfies FlagDeclarations;

interface RunnerSelection {
  readonly runner?: string;
  readonly command?: string;
}

/** Merges `overrides` into `base`. `runner` and `command` are alternatives, so either in `overrides` replaces both. */
export function mergeSettings<Base extends RunnerSelection, Overrides extends RunnerSelection>(
  base: Base,
  overrides: Overrides,
): Omit<Base, keyof RunnerSelection> & Overrides {
  const { runner: _runner, command: _command, ...rest } = base;
  return { ...(overrides.runner === undefined && overrides.command === undefined ? base : rest), ...overrides };
}
