import { findClosestMatches } from "../../text/suggestions.ts";
import { aggregate, type TrialSummary } from "./aggregate.ts";
import { type ComparisonSide, listSideTargets } from "./compare-sides.ts";
import { type Comparison, getComparisonExitCode } from "./compare.ts";
import { type MetricAssertion, satisfiesAssertion } from "../model/suite.ts";

const FULL_COVERAGE: MetricAssertion = { metric: "coverage", op: "gte", value: 1 };

/** The result of one threshold for one target. */
export interface ThresholdCheck extends MetricAssertion {
  readonly target: string;
  /** Null if the target has no value for `metric`, which fails the threshold. */
  readonly measured: number | null;
  readonly met: boolean;
  /** If `measured` is null, the most similar metric name. */
  readonly nearest?: string;
}

export interface GateResult {
  readonly id: string;
  readonly passed: boolean;
  readonly exitCode: number;
  readonly checks: ReadonlyArray<ThresholdCheck>;
  /** `verdict` and `comparison` are present only if a baseline was given. */
  readonly verdict?: Comparison["verdict"];
  readonly comparison?: Comparison;
}

/**
 * Checks the run's thresholds for each target of `candidate`. Every planned trial must be measured, unless a threshold
 * names `coverage`. The exit code is 2 for `incomparable`, otherwise 1 for a missed threshold or `worse`.
 */
export function evaluateGate(candidate: ComparisonSide, comparison?: Comparison): GateResult {
  const { run } = candidate;
  const hasCoverageThreshold = run.thresholds.some(({ metric }) => metric === FULL_COVERAGE.metric);
  const thresholds = hasCoverageThreshold ? run.thresholds : [...run.thresholds, FULL_COVERAGE];
  const checks = aggregate(run)
    .targets.filter(({ target }) => listSideTargets(candidate).includes(target))
    .flatMap((summary) => {
      const statistics = listStatistics(summary);
      return thresholds.map((threshold) => checkThreshold(summary.target, statistics, threshold));
    });
  const exitCode = Math.max(checks.every(({ met }) => met) ? 0 : 1, comparison ? getComparisonExitCode(comparison) : 0);
  const comparisonFields = comparison && { verdict: comparison.verdict, comparison };
  return { id: run.id, passed: exitCode === 0, exitCode, checks, ...comparisonFields };
}

function checkThreshold(
  target: string,
  statistics: ReadonlyMap<string, number>,
  threshold: MetricAssertion,
): ThresholdCheck {
  const measured = statistics.get(threshold.metric);
  // A missing `pass@K` or `pass^K` is not a typo: the run has too few repeats.
  const [suggestion] =
    measured === undefined && !/^pass[@^]\d+$/.test(threshold.metric)
      ? findClosestMatches(threshold.metric, statistics.keys())
      : [];
  const hint = suggestion === undefined ? undefined : { nearest: suggestion };
  return { target, ...threshold, measured: measured ?? null, met: satisfiesAssertion(measured, threshold), ...hint };
}

/** Returns the statistics that a threshold can refer to. A metric name without a suffix refers to its mean. */
function listStatistics(summary: TrialSummary): Map<string, number> {
  const { passRate, interval, passAtK, passHatK, metrics } = summary;
  const metricEntries = Object.entries(metrics);
  const statistics: ReadonlyArray<readonly [string, number | null | undefined]> = [
    ...metricEntries.map(([name, { mean }]) => [`${name}.mean`, mean] as const),
    ...metricEntries.map(([name, { p90 }]) => [`${name}.p90`, p90] as const),
    ...metricEntries.map(([name, { mean }]) => [name, mean] as const),
    ...(["coverage", "passed", "failed", "unmeasured"] as const).map((name) => [name, summary[name]] as const),
    ...Object.entries(passAtK).map(([k, probability]) => [`pass@${k}`, probability] as const),
    ...Object.entries(passHatK).map(([k, probability]) => [`pass^${k}`, probability] as const),
    ["passRate", passRate],
    ["passRate.low", interval?.low],
    ["passRate.high", interval?.high],
  ];
  return new Map(statistics.filter((entry): entry is [string, number] => typeof entry[1] === "number"));
}
