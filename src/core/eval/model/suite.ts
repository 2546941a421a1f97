export const AGENT_NAMES = ["claude-code", "codex", "gemini", "opencode"] as const;
export const COMPARISON_OPERATORS = ["lt", "lte", "gt", "gte", "eq", "neq"] as const;

/** The maximum of tasks x targets x repeats in one run. */
export const MAX_TRIALS = 100_000;

/** A validated suite with its defaults filled in. Its paths are relative to the suite file. */
export interface Suite {
  readonly id: string;
  readonly matrix: EvalMatrix;
  readonly tasks: ReadonlyArray<EvalTask>;
  /** The assertions that `probe eval gate` checks on each target's aggregates. */
  readonly thresholds: ReadonlyArray<MetricAssertion>;
}

export interface EvalMatrix {
  readonly targets: ReadonlyArray<EvalTarget>;
  readonly repeats: number;
  /** The budget of the whole run. */
  readonly maxCostUsd?: number;
  /** Reserved before each trial. Also the trial's cost limit, if the target reports cost while it runs. */
  readonly maxTrialCostUsd?: number;
}

/** The system under evaluation. It has either `agent` or `command`. */
export interface EvalTarget {
  readonly id: string;
  readonly agent?: (typeof AGENT_NAMES)[number];
  /** A shell command. */
  readonly command?: string;
  readonly model?: string;
  /** Additional arguments for `agent`. */
  readonly args: ReadonlyArray<string>;
  /** Names of the user's environment variables to forward. */
  readonly env: ReadonlyArray<string>;
  /** Files to copy from the user's home directory to the trial's, as relative paths. */
  readonly home: ReadonlyArray<string>;
  /** A directory that is copied over the workspace before the snapshot. */
  readonly files?: string;
  readonly prices?: TokenPrices;
}

/** US dollars per million tokens. */
export interface TokenPrices {
  readonly input: number;
  readonly output: number;
  readonly cachedInput?: number;
}

export interface EvalTask {
  readonly id: string;
  readonly tags: ReadonlyArray<string>;
  readonly prompt: string;
  /** The timeout of the target, and of each grader and command. */
  readonly timeoutMs: number;
  readonly workspace: WorkspaceSource;
  /** A directory of files that solve the task. It is hidden from every trial. */
  readonly solution?: string;
  readonly verify: TaskVerification;
}

export type WorkspaceSource = {
  readonly excludes: ReadonlyArray<string>;
  /** Shell commands that run with the user's environment. */
  readonly setup: ReadonlyArray<string>;
} & (
  | { readonly kind: "temp-copy" | "local"; readonly path: string }
  | { readonly kind: "git"; readonly url: string; readonly commit: string }
);

export interface TaskVerification {
  /** Files, directories and globs in which any change is tampering. */
  readonly protect: ReadonlyArray<string>;
  /** A directory that is copied over the workspace after the target exits. */
  readonly hidden?: string;
  /** The shell commands of the graders. */
  readonly measure: ReadonlyArray<string>;
  readonly commands: ReadonlyArray<string>;
  readonly forbidPaths: ReadonlyArray<string>;
  readonly mutation?: MutationGrade;
  readonly assertions: ReadonlyArray<MetricAssertion>;
}

/** The mutation score that a target's tests must reach. */
export interface MutationGrade {
  /** The sources to mutate, as arguments of `probe mutate` in the workspace. */
  readonly targets: ReadonlyArray<string>;
  /** A percentage. */
  readonly minScore: number;
}

export interface MetricAssertion {
  readonly metric: string;
  readonly op: (typeof COMPARISON_OPERATORS)[number];
  readonly value: number | boolean;
}

/** Returns true if `measured` satisfies the assertion. An undefined value satisfies none. */
export function satisfiesAssertion(measured: number | boolean | undefined, { op, value }: MetricAssertion): boolean {
  if (measured === undefined) return false;
  const [actual, expected] = [Number(measured), Number(value)];
  return {
    lt: actual < expected,
    lte: actual <= expected,
    gt: actual > expected,
    gte: actual >= expected,
    eq: actual === expected,
    neq: actual !== expected,
  }[op];
}

/** A suite with the absolute real paths of its file and directory. */
export interface LoadedSuite {
  readonly suite: Suite;
  readonly file: string;
  readonly directory: string;
}
