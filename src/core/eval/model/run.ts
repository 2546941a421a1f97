import type { Shard } from "../../mutation/model/options.ts";
import type { MetricAssertion } from "./suite.ts";
import type { Trial } from "./trial.ts";

/**
 * The fields that must match for two runs to be compared, merged or resumed: `probe.version`, `platform`, the digests
 * `tasks.ID.prompt`, `.fixture`, `.grader` and `.settings`, and `targets.ID.agent`, `.version`, `.model`, `.args`,
 * `.command` and `.files`. Observed values are stored in each trial.
 */
export type RunIdentity = Readonly<Record<string, string>>;

/** The flags that filter a suite's matrix. An empty list selects everything. */
export interface MatrixSelection {
  readonly tasks: ReadonlyArray<string>;
  readonly tags: ReadonlyArray<string>;
  readonly targets: ReadonlyArray<string>;
  readonly repeats?: number;
}

/** The metadata of a run, written before its first trial. */
export interface RunHeader {
  readonly id: string;
  /** The suite's id. */
  readonly suite: string;
  /** In ISO 8601. */
  readonly startedAt: string;
  readonly identity: RunIdentity;
  /** `tasks`, `targets` and `repeats` describe the whole matrix, even for a shard. */
  readonly tasks: ReadonlyArray<string>;
  readonly targets: ReadonlyArray<string>;
  readonly repeats: number;
  readonly shard?: Shard;
  /** The selection that `--resume` reapplies. */
  readonly selection?: MatrixSelection;
  /** The budget. For a shard, its portion of the suite's budget. */
  readonly maxCostUsd?: number;
  readonly thresholds: ReadonlyArray<MetricAssertion>;
}

/** A run with its saved trials in matrix order. All aggregates are derived from `trials`. */
export interface Run extends RunHeader {
  readonly trials: ReadonlyArray<Trial>;
}
