import type { Comparison, IdentityDifference, TargetComparison } from "../../eval/analysis/compare.ts";
import type { ThresholdCheck, GateResult } from "../../eval/analysis/gate.ts";
import { computeRateDifference } from "../../eval/analysis/paired-statistics.ts";
import { formatDidYouMean } from "../../text/suggestions.ts";
import {
  escapeControlCharacters,
  joinParagraphs,
  formatCount,
  truncateText,
  truncateList,
  type TerminalStyle,
} from "../../text/format.ts";
import { formatPassCounts } from "./summary.ts";
import { formatFraction } from "./numbers.ts";
import { formatTableLines } from "./text.ts";

const MAX_LINES = 10;
const OPERATOR_SYMBOLS = { lt: "<", lte: "<=", gt: ">", gte: ">=", eq: "=", neq: "!=" } as const;

/** Formats the identity differences, each target with its most changed tasks, and the verdict. */
export function formatComparisonText(comparison: Comparison, style: TerminalStyle): string {
  const { verdict, baseline, candidate, differences, targets, level } = comparison;
  const formatDifferenceList = (title: string, fields: ReadonlyArray<IdentityDifference>): string[] =>
    fields.length === 0
      ? []
      : [title, ...truncateList(fields.map(formatDifference), MAX_LINES).map((line) => `  ${line}`)];
  const unintended = differences.filter(({ varied }) => !varied);
  const intended = differences.filter(({ varied }) => varied);
  return joinParagraphs([
    [
      style.dim(
        escapeControlCharacters(
          baseline === candidate ? `Run ${baseline}` : `Baseline ${baseline}, candidate ${candidate}`,
        ),
      ),
    ],
    formatDifferenceList("Intended differences:", intended),
    formatDifferenceList("Not named by --vary:", unintended),
    ...targets.map((target) => formatTargetComparison(target, style)),
    [
      `Verdict: ${colorizeVerdict(verdict, style)}`,
      ...(verdict === "incomparable" ? [formatIncomparableHint(unintended)] : []),
      ...(targets.length > 1
        ? [`With ${targets.length} targets, significance requires p <= ${roundProbability(level)}.`]
        : []),
    ],
  ]);
}

/** Formats the baseline comparison, if any, each threshold check, and the result of the gate. */
export function formatGateText({ checks, comparison, exitCode }: GateResult, style: TerminalStyle): string {
  const missed = checks.filter(({ met }) => !met);
  const causes = [
    ...(missed.length > 0 ? [`${formatCount(missed.length, "threshold")} missed`] : []),
    ...(comparison?.verdict === "worse" ? ["worse than the baseline"] : []),
    ...(comparison?.verdict === "incomparable" ? ["incomparable with the baseline"] : []),
  ];
  const state = exitCode === 1 ? "failed" : "cannot decide";
  return joinParagraphs([
    comparison ? [formatComparisonText(comparison, style).trimEnd()] : [],
    checks.map((check) => formatThresholdCheck(check, style)),
    missed.some(({ metric }) => metric === "coverage")
      ? ["Coverage counts the trials that passed or failed. Resume or merge the run, or set a threshold for coverage."]
      : [],
    [exitCode === 0 ? style.green("The gate passed.") : style.red(`The gate ${state}: ${causes.join(", ")}.`)],
  ]);
}

function formatThresholdCheck(
  { target, metric, op, value, measured, met, nearest }: ThresholdCheck,
  style: TerminalStyle,
): string {
  const actualText = measured === null ? "was not measured" : `is ${measured}`;
  const hint = nearest === undefined ? "" : `. ${formatDidYouMean([nearest])}`;
  const text = escapeControlCharacters(
    `${target}: ${metric} ${actualText}, and must be ${OPERATOR_SYMBOLS[op]} ${value}${hint}`,
  );
  return `${met ? style.green("met   ") : style.red("missed")} ${text}`;
}

function formatTargetComparison(target: TargetComparison, style: TerminalStyle): string[] {
  const { baseline, candidate, verdict, tasks, unpaired, interval, pValue } = target;
  const name = escapeControlCharacters(baseline === candidate ? baseline : `${candidate} against ${baseline}`);
  const changedTasks = tasks
    .filter((pair) => computeRateDifference(pair) !== 0)
    .toSorted((a, b) => Math.abs(computeRateDifference(b)) - Math.abs(computeRateDifference(a)));
  const rows = changedTasks.map((pair) => [
    pair.task,
    formatPassCounts(pair.baseline),
    formatPassCounts(pair.candidate),
  ]);
  const [rates, count] = [
    [target.baselineRate, target.candidateRate].map(formatFraction),
    formatCount(tasks.length, "task"),
  ];
  const lines = [
    interval === null
      ? "No task has a measured trial on both sides."
      : `${rates.join(" → ")} on ${count}: ${formatPercentagePoints(target.difference!)} points ` +
        `(95% interval ${formatPercentagePoints(interval.low)} to ${formatPercentagePoints(interval.high)}), ${formatPValue(pValue!)}`,
    ...(target.tooFewTrials ? ["There are too few trials for a significant result. Add tasks or repeats."] : []),
    ...(unpaired.length > 0
      ? [escapeControlCharacters(`Not measured on both sides: ${truncateList(unpaired, 5).join(", ")}`)]
      : []),
    ...(rows.length > 0
      ? truncateList(formatTableLines([["Task", "Baseline", "Candidate"], ...rows], style), MAX_LINES + 1)
      : []),
  ];
  return [`${style.bold(name)}: ${colorizeVerdict(verdict, style)}`, ...lines.map((line) => `  ${line}`)];
}

function formatIncomparableHint(unintended: ReadonlyArray<IdentityDifference>): string {
  if (unintended.length === 0) return "The runs share no target. Name one of each as RUN:TARGET.";
  const fields = unintended.map(({ field }) => field);
  const names = fields.length <= 3 ? fields : [...new Set(fields.map((field) => field.split(".")[0]!))];
  return escapeControlCharacters(`If the difference is what you are testing, add --vary ${names.join(",")}`);
}

function formatDifference({ field, baseline, candidate }: IdentityDifference): string {
  const formatValue = (value: string | null): string =>
    value === null ? "(none)" : truncateText(value, /^[\da-f]{32,}$/.test(value) ? 13 : 80);
  return escapeControlCharacters(`${field}: ${formatValue(baseline)} → ${formatValue(candidate)}`);
}

function colorizeVerdict(verdict: Comparison["verdict"], style: TerminalStyle): string {
  return { better: style.green, worse: style.red, inconclusive: style.yellow, incomparable: style.red }[verdict](
    verdict,
  );
}

function formatPercentagePoints(fraction: number): string {
  return `${fraction > 0 ? "+" : ""}${Number((fraction * 100).toFixed(1))}`;
}

function formatPValue(pValue: number): string {
  return pValue < 0.0001 ? "p < 0.0001" : `p = ${roundProbability(pValue)}`;
}

function roundProbability(probability: number): number {
  return Number(probability.toPrecision(2));
}
