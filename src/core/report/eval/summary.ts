import type { Aggregates, TrialSummary, TargetAggregate } from "../../eval/analysis/aggregate.ts";
import { listCells } from "../../eval/run/matrix.ts";
import type { Run } from "../../eval/model/run.ts";
import { type PassCounts } from "../../eval/analysis/statistics.ts";
import type { Trial } from "../../eval/model/trial.ts";
import { formatShard } from "../../options/shard.ts";
import { sumNumbers } from "../../collections/sum.ts";
import { formatCount } from "../../text/format.ts";
import { MISSING_VALUE, formatDollars, formatMetricValue, formatFraction, formatInterval } from "./numbers.ts";

/** A header row followed by data rows, unescaped. The first column contains names from the suite. */
export type ReportTable = ReadonlyArray<ReadonlyArray<string>>;

/** Builds one row for each target. pass@k and pass^k use the largest k available for every measured target. */
export function buildTargetTable({ targets }: Aggregates): ReportTable {
  const maxKs = targets.map(({ passAtK }) => Object.keys(passAtK).length).filter((maxK) => maxK > 0);
  const k = maxKs.length > 0 ? Math.min(...maxKs) : 0;
  const columns: Array<readonly [heading: string, formatCell: (target: TargetAggregate) => string, shown?: boolean]> = [
    ["Target", ({ target }) => target],
    ["Passed", formatPassCounts],
    ["Pass rate", ({ passRate }) => formatFraction(passRate)],
    ["95% interval", ({ interval }) => formatInterval(interval)],
    [`pass@${k}`, ({ passAtK }) => formatFraction(passAtK[k]), k > 1],
    [`pass^${k}`, ({ passHatK }) => formatFraction(passHatK[k]), k > 1],
    ["Coverage", ({ coverage }) => formatFraction(coverage)],
    ["Cost per trial", formatMeanCost, targets.some((target) => getMeanCost(target) !== undefined)],
  ];
  const visibleColumns = columns.filter(([, , shown = true]) => shown);
  return [
    visibleColumns.map(([heading]) => heading),
    ...targets.map((target) => visibleColumns.map(([, formatCell]) => formatCell(target))),
  ];
}

/**
 * Builds the pass counts by task and target. Above `maxRows` tasks, it keeps those with the most non-passing trials.
 */
export function buildTaskTable(run: Run, { targets }: Aggregates, maxRows: number): ReportTable {
  const rows = run.tasks.map((task, index) => ({ task, totals: targets.map(({ tasks }) => tasks[index]!) }));
  const countNonPassing = ({ totals }: (typeof rows)[number]): number =>
    sumNumbers(totals.map((summary) => summary.failed + summary.unmeasured));
  const shown =
    rows.length > maxRows ? rows.toSorted((a, b) => countNonPassing(b) - countNonPassing(a)).slice(0, maxRows) : rows;
  return [["Task", ...run.targets], ...shown.map(({ task, totals }) => [task, ...totals.map(formatPassCounts)])];
}

/** Builds the mean and 90th percentile of each metric for each target. */
export function buildMetricTable({ targets }: Aggregates): ReportTable {
  const names = [...new Set(targets.flatMap(({ metrics }) => Object.keys(metrics)))].toSorted();
  const formatCell = ({ metrics }: TrialSummary, name: string): string =>
    Object.hasOwn(metrics, name)
      ? `${formatMetricValue(metrics[name]!.mean)} / ${formatMetricValue(metrics[name]!.p90)}`
      : MISSING_VALUE;
  return [
    ["Mean / p90", ...targets.map(({ target }) => target)],
    ...names.map((name) => [name, ...targets.map((target) => formatCell(target, name))]),
  ];
}

/** Formats `passed` and `measured` as `2/3`. */
export function formatPassCounts({ passed, measured }: PassCounts): string {
  return measured === 0 ? MISSING_VALUE : `${passed}/${measured}`;
}

/** Returns the mean cost of the trials whose cost is known. */
export function getMeanCost({ metrics }: TrialSummary): number | undefined {
  return metrics["cost.usd"]?.mean;
}

function formatMeanCost(summary: TrialSummary): string {
  const cost = summary.metrics["cost.usd"];
  if (cost === undefined) return MISSING_VALUE;
  return `${formatDollars(cost.mean)}${cost.count < summary.measured ? ` (${cost.count} known)` : ""}`;
}

/** Groups the non-passing trials by task, target and reason. Infrastructure errors come first. */
export function groupNonPassingTrials({ trials }: Run): Trial[][] {
  const nonPassing = trials.filter(({ outcome, reason }) => outcome !== "pass" && reason !== "budget_exhausted");
  const getPriority = ([trial]: ReadonlyArray<Trial>): number => Number(trial!.machinery === "broken");
  const groups = Map.groupBy(nonPassing, ({ task, target, reason }) => JSON.stringify([task, target, reason]));
  return [...groups.values()].toSorted((a, b) => getPriority(b) - getPriority(a));
}

/** Returns sentences on the counts, missing trials and cost of `run`. They contain no user text. */
export function summarizeRun(run: Run, { targets, chargedUsd, overshootUsd }: Aggregates): string[] {
  const sumOverTargets = (getCount: (target: TrialSummary) => number | undefined): number =>
    sumNumbers(targets.map((target) => getCount(target) ?? 0));
  const planned = sumOverTargets((target) => target.planned);
  const [savedCount, expectedCount] = [run.trials.length, listCells(run).length];
  const uncoveredCount = sumOverTargets(({ reasons }) => reasons.budget_exhausted);
  const deniedCount = sumNumbers(run.trials.map(({ metrics }) => Number(metrics["tools.denied"] ?? 0)));
  const outcomes = (["passed", "failed", "unmeasured"] as const).map(
    (key) => `${sumOverTargets((target) => target[key])} ${key}`,
  );
  const budget = run.maxCostUsd === undefined ? "" : ` of a budget of ${formatDollars(run.maxCostUsd)}`;
  const overshoot = overshootUsd > 0 ? `, an overshoot of ${formatDollars(overshootUsd)}` : "";
  return [
    `${formatCount(savedCount, "trial")}: ${outcomes.join(", ")}.`,
    run.shard && `This is shard ${formatShard(run.shard)}. Coverage counts all ${planned} trials of the matrix.`,
    savedCount < expectedCount &&
      `${expectedCount - savedCount} of ${formatCount(expectedCount, "trial")} did not run.`,
    uncoveredCount > 0 && `The budget did not cover ${formatCount(uncoveredCount, "trial")}.`,
    deniedCount > 0 &&
      `The agents were denied ${formatCount(deniedCount, "tool call")}, which may have cost them passes.`,
    (chargedUsd > 0 || budget !== "") && `Charged ${formatDollars(chargedUsd)}${budget}${overshoot}.`,
  ].filter((sentence) => typeof sentence === "string");
}
