import { sumNumbers } from "../../collections/sum.ts";
import type { Run } from "../model/run.ts";
import {
  computeClusteredInterval,
  type ConfidenceInterval,
  computeMean,
  computeP90,
  computePassHatK,
  computePassAtK,
  computePassRate,
  roundFloatError,
  type PassCounts,
  computeWilsonInterval,
} from "./statistics.ts";
import type { Trial } from "../model/trial.ts";

/** Statistics of one metric over the measured trials that report it. `true` counts as 1. */
export interface MetricSummary {
  readonly count: number;
  readonly mean: number;
  readonly p90: number;
}

/** Statistics of a group of trials of one target. */
export interface TrialSummary extends PassCounts {
  /** The trial count of the whole matrix, even if the run is a shard or was interrupted. */
  readonly planned: number;
  readonly failed: number;
  readonly unmeasured: number;
  /** The fraction of planned trials that passed or failed. */
  readonly coverage: number;
  /** Null, like `interval`, if no trial was measured. */
  readonly passRate: number | null;
  readonly interval: ConfidenceInterval | null;
  /** pass@k keyed by k, up to the smallest measured trial count of any measured task. */
  readonly passAtK: Readonly<Record<string, number>>;
  /** pass^k for the same values of k. */
  readonly passHatK: Readonly<Record<string, number>>;
  readonly metrics: Readonly<Record<string, MetricSummary>>;
  /** The number of trials that did not pass, keyed by reason. */
  readonly reasons: Readonly<Record<string, number>>;
}

export interface TaskAggregate extends TrialSummary {
  readonly task: string;
}

export interface TargetAggregate extends TrialSummary {
  readonly target: string;
  readonly tasks: ReadonlyArray<TaskAggregate>;
}

export interface Aggregates {
  readonly targets: ReadonlyArray<TargetAggregate>;
  /** The total charged to the budget. An unknown cost is charged as `maxTrialCostUsd`. */
  readonly chargedUsd: number;
  /** The amount by which `chargedUsd` exceeds `maxCostUsd`, or 0. */
  readonly overshootUsd: number;
}

/**
 * Computes the statistics of a run. Targets are never pooled.
 *
 * @param run A run with its saved trials.
 * @returns The statistics of each target, overall and for each task, and the total cost.
 */
export function aggregate(run: Run): Aggregates {
  const getTrials = createTrialLookup(run);
  const targets = run.targets.map((target) => {
    const groups = run.tasks.map((task) => getTrials(task, target));
    const tasks = run.tasks.map((task, index) => ({
      task,
      ...summarizeTrials([groups[index]!], run.repeats, computeSingleTaskInterval),
    }));
    return { target, ...summarizeTrials(groups, run.repeats, computeClusteredInterval), tasks };
  });
  const chargedUsd = roundFloatError(sumNumbers(run.trials.map((trial) => trial.chargedUsd)));
  return { targets, chargedUsd, overshootUsd: roundFloatError(Math.max(0, chargedUsd - (run.maxCostUsd ?? Infinity))) };
}

/** Returns a function that gets the run's trials for a task and a target. */
export function createTrialLookup({ trials }: Run): (task: string, target: string) => ReadonlyArray<Trial> {
  const getKey = (task: string, target: string): string => JSON.stringify([task, target]);
  const groups = Map.groupBy(trials, ({ task, target }) => getKey(task, target));
  return (task, target) => groups.get(getKey(task, target)) ?? [];
}

export function countPasses(trials: ReadonlyArray<Trial>): PassCounts {
  return {
    passed: trials.filter(({ outcome }) => outcome === "pass").length,
    measured: trials.filter(isMeasured).length,
  };
}

function isMeasured({ outcome }: Trial): boolean {
  return outcome !== "unmeasured";
}

function computeSingleTaskInterval(tasks: ReadonlyArray<PassCounts>): ConfidenceInterval {
  return computeWilsonInterval(computePassRate(tasks), tasks[0]!.measured);
}

function summarizeTrials(
  tasks: ReadonlyArray<ReadonlyArray<Trial>>,
  repeats: number,
  computeInterval: (tasks: ReadonlyArray<PassCounts>) => ConfidenceInterval,
): TrialSummary {
  const trials = tasks.flat();
  const passCounts = tasks.map(countPasses).filter(({ measured }) => measured > 0);
  const { passed, measured } = countPasses(trials);
  const planned = tasks.length * repeats;
  const reasons = trials.flatMap(({ reason }) => reason ?? []);
  return {
    planned,
    measured,
    passed,
    failed: measured - passed,
    unmeasured: trials.length - measured,
    coverage: measured === 0 ? 0 : roundFloatError(measured / planned),
    passRate: measured === 0 ? null : computePassRate(passCounts),
    interval: measured === 0 ? null : computeInterval(passCounts),
    passAtK: averageCurves(passCounts.map(computePassAtK)),
    passHatK: averageCurves(passCounts.map(computePassHatK)),
    metrics: summarizeMetrics(trials.filter(isMeasured)),
    reasons: Object.fromEntries(Array.from(Map.groupBy(reasons, String), ([reason, group]) => [reason, group.length])),
  };
}

function averageCurves(curves: ReadonlyArray<ReadonlyArray<number>>): Record<string, number> {
  const [shortest = []] = curves.toSorted((a, b) => a.length - b.length);
  return Object.fromEntries(
    shortest.map((_, index) => [index + 1, roundFloatError(computeMean(curves.map((curve) => curve[index]!)))]),
  );
}

function summarizeMetrics(trials: ReadonlyArray<Trial>): Record<string, MetricSummary> {
  const samples = trials.flatMap(({ metrics }) => Object.entries(metrics));
  return Object.fromEntries(
    Array.from(
      Map.groupBy(samples, ([name]) => name),
      ([name, group]) => {
        const values = group.map(([, value]) => Number(value));
        return [name, { count: values.length, mean: roundFloatError(computeMean(values)), p90: computeP90(values) }];
      },
    ),
  );
}
