import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import type { Suite, EvalTask } from "../model/suite.ts";
import { MUTATION_SCORE_METRIC } from "../model/trial.ts";

/** The metrics that a trial can have without a grader. */
export const BUILT_IN_METRICS: ReadonlyArray<string> = [
  "task.solved",
  "duration.ms",
  "cost.usd",
  "tokens.input",
  "tokens.cachedInput",
  "tokens.output",
  "tokens.total",
  "tools.calls",
  "tools.denied",
  "patch.bytes",
  "patch.filesChanged",
  "patch.testFilesModified",
];

/** Returns warnings about settings of a valid suite that are probably unintended. */
export function listSuiteWarnings({ matrix: { maxCostUsd = Infinity, maxTrialCostUsd = 0 }, tasks }: Suite): string[] {
  const budgetWarnings =
    maxTrialCostUsd > maxCostUsd ? ["maxTrialCostUsd is above maxCostUsd, so no trial starts."] : [];
  return [...budgetWarnings, ...tasks.flatMap(listTaskWarnings)];
}

function listTaskWarnings({ id, verify }: EvalTask): string[] {
  const { protect, measure, commands, forbidPaths, mutation, assertions } = verify;
  if (
    mutation === undefined &&
    [protect, measure, commands, forbidPaths, assertions].every((list) => list.length === 0)
  ) {
    return [`The task ${id} checks nothing, so a target passes it by exiting 0.`];
  }
  const availableMetrics = mutation === undefined ? BUILT_IN_METRICS : [...BUILT_IN_METRICS, MUTATION_SCORE_METRIC];
  return assertions
    .filter(({ metric }) => !availableMetrics.includes(metric) && !(measure.length > 0 && metric.startsWith("grader.")))
    .map(({ metric }) => {
      const suggestions = findClosestMatches(metric, availableMetrics).map((name) => `"${name}"`);
      const hint = formatDidYouMean(suggestions) ?? `Metrics printed by a "measure" command are named grader.NAME.`;
      return `No trial of ${id} can pass, since nothing measures "${metric}". ${hint}`;
    });
}
