/** One of `count` equal parts of a run. `index` starts at 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** Returns the options of a warm run with every operator and no cache. No configuration file affects them. */
export function createDefaultRunOptions(cwd: string, targets: ReadonlyArray<string>, jobs: number): MutationRunOptions {
  const empty = { exclude: [], only: [], env: [], copy: [], allowWrite: [], runner: undefined };
  return { ...empty, cwd, targets, jobs, operators: ["all"], cold: false, verify: 0, cache: false };
}

/** The options of one run of `probe mutate`, with flags and configuration merged. */
export interface MutationRunOptions {
  /** The absolute path of the directory where probe runs. Targets and reported paths are relative to it. */
  readonly cwd: string;
  /** Files, directories, globs, `file:10-40` or `file#Class.method`. None means the project's sources. */
  readonly targets: ReadonlyArray<string>;
  /** Globs of files that are never mutated. */
  readonly exclude: ReadonlyArray<string>;
  /** Names of sets (`all`, `guards`, `stryker`) and of single operators. */
  readonly operators: ReadonlyArray<string>;
  /** StrykerJS's `mutate`, which stands for the project's sources. */
  readonly patterns?: ReadonlyArray<string> | undefined;
  /** StrykerJS's families whose mutants are Ignored. */
  readonly excludedMutations?: ReadonlyArray<string> | undefined;
  /** The configuration file, relative to `cwd`, that applies if `runner` is the one detected. */
  readonly runnerConfig?: { readonly runner: string; readonly file: string } | undefined;
  /** Ids of the only mutants to test. None means all. */
  readonly only: ReadonlyArray<string>;
  readonly jobs: number;
  readonly runner: string | undefined;
  /** A line of shell that runs the tests, in place of a runner. */
  readonly command?: string | undefined;
  readonly cold: boolean;
  /** How many warm verdicts to check against the cold engine. */
  readonly verify: number;
  /** Names of variables that tests get besides the allow-list. */
  readonly env: ReadonlyArray<string>;
  /** The only test files to run, relative to `cwd`. A command gets them as arguments. */
  readonly tests?: ReadonlyArray<string> | undefined;
  /**
   * Makes a failing baseline no error: its failing test files are left out. With `mark`, the mutants of the sources that
   * those files load get a RuntimeError.
   */
  readonly onFailingBaseline?: "mark" | "drop";
  /** Texts that the copy holds in place of the project's files, or besides them, by path from `cwd`. */
  readonly overlay?: ReadonlyMap<string, string>;
  /** A git revision. Only what has changed since its merge base with HEAD is tested. */
  readonly since?: string | undefined;
  readonly shard?: Shard | undefined;
  /** Whether to reuse and store verdicts. */
  readonly cache?: boolean;
  /** The directory for reports. No verdict depends on its files. */
  readonly out?: string | undefined;
  /** Ignored paths that the copy would otherwise leave out. */
  readonly copy: ReadonlyArray<string>;
  /** Paths outside the copy that mutants may write, relative to `cwd`. */
  readonly allowWrite: ReadonlyArray<string>;
}
