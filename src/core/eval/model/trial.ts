export const FAILURE_REASONS = [
  "runner_failed",
  "timeout",
  "cost_limit",
  "tampered",
  "grader_failed",
  "verifier_failed",
  "forbidden_path",
  "mutation_score",
  "assertion_failed",
] as const;

export const INFRASTRUCTURE_ERROR_REASONS = ["setup_failed", "command_error", "provider_error"] as const;

/** The coordinates of a trial in the matrix. `repeat` is 1-based. */
export interface Cell {
  readonly task: string;
  readonly target: string;
  readonly repeat: number;
}

/** Separates the target's `outcome` from the state of the infrastructure (`machinery`). */
export type TrialVerdict =
  | { readonly outcome: "pass"; readonly machinery: "ok"; readonly reason: null }
  | { readonly outcome: "fail"; readonly machinery: "ok"; readonly reason: (typeof FAILURE_REASONS)[number] }
  | {
      readonly outcome: "unmeasured";
      readonly machinery: "broken";
      readonly reason: (typeof INFRASTRUCTURE_ERROR_REASONS)[number];
    }
  | { readonly outcome: "unmeasured"; readonly machinery: "ok"; readonly reason: "budget_exhausted" };

/** The metric of a task that has `verify.mutation`. */
export const MUTATION_SCORE_METRIC = "mutation.score";

export const METRIC_SOURCES = ["probe", "target", "agent", "prices", "grader"] as const;

/** Metrics such as `cost.usd`, `patch.bytes`, `task.solved` and `grader.style`. Unmeasured ones are absent. */
export interface TrialMetrics {
  readonly metrics: Readonly<Record<string, number | boolean>>;
  /** The source of each metric. */
  readonly sources: Readonly<Record<string, (typeof METRIC_SOURCES)[number]>>;
}

/** The model and runtime that actually ran, as reported by the target or a grader. */
export interface ObservedIdentity {
  readonly model?: string;
  readonly runtime?: string;
}

/** The result of one attempt at a cell. Secrets are masked in all its strings. */
export type TrialAttempt = TrialVerdict &
  TrialMetrics & {
    readonly observed: ObservedIdentity;
    /** The cause of any outcome other than `pass`, in complete sentences. */
    readonly detail?: string;
    /** For `provider_error`, true if a retry may succeed. */
    readonly transient?: boolean;
  };

/** The saved result of a cell: its last attempt, with the totals of all attempts. */
export type Trial = Cell &
  TrialAttempt & {
    readonly attempts: number;
    /** The total charged to the budget for all attempts. */
    readonly chargedUsd: number;
  };

/** The patch and transcript of a trial, which are stored in separate files. */
export interface TrialArtifacts {
  readonly patch: string | undefined;
  readonly transcript: string | undefined;
}
