import type { Mutant } from "../../mutation/model/mutant.ts";
import type { TestedMutant, MutationResult, Notice } from "../../mutation/model/result.ts";
import { isUncaught } from "../../mutation/model/score.ts";
import { sumNumbers } from "../../collections/sum.ts";
import {
  summarizeChange,
  type DiffLimits,
  formatMutantDiff,
  formatMutantPosition,
  COMPACT_DIFF_LIMITS,
  NO_DIFF_LIMITS,
} from "./diff.ts";
import { evaluateMutationGate } from "./gate.ts";
import {
  escapeControlCharacters,
  splitEscapedLines,
  joinParagraphs,
  formatCount,
  truncateText,
  type TerminalStyle,
} from "../../text/format.ts";
import { formatTimings } from "./timings.ts";
import { describeTotals } from "./totals.ts";
import {
  prioritizeFindings,
  type MutantFinding,
  type MutantFindingGroup,
  formatGroupSize,
  countFindingMutants,
  triageMutants,
} from "./triage.ts";
import {
  describeSurvivor,
  formatFoldedCount,
  formatTestLabel,
  getRelevantTests,
} from "../../mutation/verdicts/describe-survivor.ts";

/** Mutants that have been planned but not tested. */
export interface PlannedMutantList {
  readonly sources: ReadonlyMap<string, string>;
  readonly mutants: ReadonlyArray<Mutant>;
  readonly notices: ReadonlyArray<Notice>;
}

/** The maximum number of lines for mutants in a summary. */
const MAX_SUMMARY_LINES = 48;
const MAX_RUNTIME_ERRORS = 2;
const SUMMARY_DIFF_LIMITS: DiffLimits = { ...COMPACT_DIFF_LIMITS, maxLines: 3 };

/**
 * Formats about one screen of actionable mutants. The score comes last, where it stays visible in a terminal.
 * `reportPath` is the path of the HTML report.
 */
export function formatMutationSummary(
  result: MutationResult,
  minScore: number | undefined,
  reportPath: string | undefined,
  style: TerminalStyle,
): string {
  const { sources, mutants } = result;
  const runtimeErrors = mutants.filter(({ status }) => status === "RuntimeError");
  const runtimeErrorBlocks = runtimeErrors
    .slice(0, MAX_RUNTIME_ERRORS)
    .map((mutant) => formatMutantSummary(sources, mutant, style));
  const groups = triageMutants(mutants);
  const ranked = prioritizeFindings(groups);
  const formatBlocks = (findings: ReadonlyArray<MutantFinding>): string[][] => [
    ...groups.flatMap((group) => formatGroupBlocks(sources, group, findings, style)),
    ...runtimeErrorBlocks,
  ];
  const overflowIndex = ranked.findIndex(
    (_, index) => countLines(formatBlocks(ranked.slice(0, index + 1))) > MAX_SUMMARY_LINES,
  );
  const shown = overflowIndex === -1 ? ranked : ranked.slice(0, overflowIndex);
  const omittedCount = countFindingMutants(ranked.slice(shown.length));
  const omittedPhrases = [
    ...(omittedCount > 0 ? [formatCount(omittedCount, "more uncaught mutant")] : []),
    ...(runtimeErrors.length > runtimeErrorBlocks.length
      ? [formatCount(runtimeErrors.length - runtimeErrorBlocks.length, "more RuntimeError")]
      : []),
  ];
  return joinParagraphs([
    ...formatBlocks(shown),
    omittedPhrases.length > 0
      ? [`${reportPath === undefined ? "The run had" : "The reports list"} ${omittedPhrases.join(" and ")}.`]
      : [],
    ...(result.timings ? formatTimings(result.timings, style) : []),
    formatNotices(result.notices, style),
    [
      ...formatTotals(result, minScore, style),
      ...(reportPath === undefined ? [] : [`Report: ${escapeControlCharacters(reportPath)}`]),
    ],
  ]);
}

/** Formats every detail of every mutant, regardless of its status. */
export function formatMutationDetails(
  result: MutationResult,
  minScore: number | undefined,
  style: TerminalStyle,
): string {
  const formatDetailBlock = (mutant: TestedMutant): string[] => [
    formatHeading(mutant, style),
    ...formatColoredDiff(result.sources, mutant, NO_DIFF_LIMITS, style),
    ...(mutant.symbol === "" ? [] : [`  In: ${escapeControlCharacters(mutant.symbol)}`]),
    ...(mutant.engine === "none" ? [] : [`  Engine: ${mutant.engine}`]),
    ...(mutant.killedBy ? [`  Killed by: ${escapeControlCharacters(formatTestLabel(mutant.killedBy))}`] : []),
    ...formatReason(mutant),
    ...formatExplanation(mutant, { operands: Infinity, tests: Infinity, width: Infinity }, style),
    ...(mutant.why === undefined || getRelevantTests(mutant).length < (mutant.coveredBy?.length ?? 0)
      ? formatCoveringTests(mutant)
      : []),
  ];
  return joinParagraphs([
    ...result.mutants.map(formatDetailBlock),
    ...(result.timings ? formatTimings(result.timings, style) : []),
    formatNotices(result.notices, style),
    formatTotals(result, minScore, style),
  ]);
}

/** Formats one line for each mutant. */
export function formatMutantList({ sources, mutants, notices }: PlannedMutantList, style: TerminalStyle): string {
  const formatLine = (mutant: Mutant): string => {
    const change = summarizeChange(sources.get(mutant.file)!, mutant)
      .map(escapeControlCharacters)
      .join(` ${style.dim("→")} `);
    const ignored =
      mutant.ignored === undefined ? "" : style.dim(`  (ignored: ${escapeControlCharacters(mutant.ignored)})`);
    return `${style.cyan(escapeControlCharacters(formatMutantPosition(mutant)))}  ${escapeControlCharacters(mutant.id)}  ${style.dim(mutant.operator)}  ${change}${ignored}`;
  };
  const fileCount = new Set(mutants.map(({ file }) => file)).size;
  const ignored = mutants.filter((mutant) => mutant.ignored !== undefined).length;
  const total = `${formatCount(mutants.length, "mutant")} in ${formatCount(fileCount, "file")}, ${ignored} ignored`;
  return joinParagraphs([mutants.map(formatLine), formatNotices(notices, style), [style.bold(total)]]);
}

/** Formats a paragraph for each finding of `group` that is in `shown`. The first starts with the function's name. */
function formatGroupBlocks(
  sources: ReadonlyMap<string, string>,
  group: MutantFindingGroup,
  shown: ReadonlyArray<MutantFinding>,
  style: TerminalStyle,
): string[][] {
  const { file, symbol, findings } = group;
  return findings
    .filter((finding) => shown.includes(finding))
    .map(({ mutant, folded }, index) => [
      ...(index === 0
        ? [style.bold(escapeControlCharacters(`${symbol || "Top level"} in ${file}: ${formatGroupSize(group)}`))]
        : []),
      ...formatMutantSummary(sources, mutant, style),
      ...(folded.length > 0 ? [style.dim(`  Also represents ${formatFoldedCount(mutant, folded.length)}.`)] : []),
    ]);
}

/** Formats the position, a short diff and the explanation of an actionable `mutant`. */
export function formatMutantSummary(
  sources: ReadonlyMap<string, string>,
  mutant: TestedMutant,
  style: TerminalStyle,
): string[] {
  return [
    formatHeading(mutant, style),
    ...formatColoredDiff(sources, mutant, SUMMARY_DIFF_LIMITS, style),
    ...formatReason(mutant).slice(0, 3),
    ...formatExplanation(
      mutant,
      { operands: 3, tests: mutant.why === "not-asserted" ? 2 : 1, width: COMPACT_DIFF_LIMITS.maxWidth },
      style,
    ),
  ];
}

function countLines(lineGroups: ReadonlyArray<ReadonlyArray<string>>): number {
  return sumNumbers(lineGroups.map((lines) => lines.length + 1));
}

function formatHeading(mutant: TestedMutant, style: TerminalStyle): string {
  const isCaught = mutant.status === "Killed" || mutant.status === "Timeout";
  const color = isUncaught(mutant.status) ? style.red : isCaught ? style.green : style.yellow;
  const names = style.dim(`${mutant.operator}  ${escapeControlCharacters(mutant.id)}`);
  return `${style.bold(color(mutant.status))}  ${style.cyan(escapeControlCharacters(formatMutantPosition(mutant)))}  ${names}`;
}

function formatColoredDiff(
  sources: ReadonlyMap<string, string>,
  mutant: Mutant,
  limits: DiffLimits,
  style: TerminalStyle,
): string[] {
  return formatMutantDiff(sources.get(mutant.file)!, mutant, limits).map(
    (line) => `  ${(line.startsWith("-") ? style.red : style.green)(escapeControlCharacters(line))}`,
  );
}

function formatReason(mutant: TestedMutant): string[] {
  if (mutant.reason === undefined) return [];
  return splitEscapedLines(mutant.reason).map((line, index) => `  ${index === 0 ? "Reason: " : "  "}${line}`);
}

function formatExplanation(
  mutant: TestedMutant,
  explanationLimits: { operands: number; tests: number; width: number },
  style: TerminalStyle,
): string[] {
  const explanation = describeSurvivor(mutant, explanationLimits);
  if (explanation === undefined) return [];
  return [
    `  ${style.yellow(`${explanation.why}:`)} ${explanation.cause}`,
    ...explanation.evidence.map(
      (line) => `    ${escapeControlCharacters(truncateText(line, explanationLimits.width))}`,
    ),
    `  ${escapeControlCharacters(explanation.advice)}`,
  ];
}

function formatCoveringTests({ coveredBy = [] }: TestedMutant): string[] {
  if (coveredBy.length === 0) return [];
  return [
    `  Reached by ${formatCount(coveredBy.length, "test")}:`,
    ...coveredBy.map((test) => `    ${escapeControlCharacters(formatTestLabel(test))}`),
  ];
}

export function formatNotices(notices: ReadonlyArray<Notice>, style: TerminalStyle): string[] {
  return notices.flatMap(({ message }) =>
    splitEscapedLines(message).map((line, index) =>
      index === 0 ? `${style.yellow("Note:")} ${line}` : `      ${line}`,
    ),
  );
}

function formatTotals(result: MutationResult, minScore: number | undefined, style: TerminalStyle): string[] {
  const { run, score, scoreDetails, remarks } = describeTotals(result, minScore);
  const color = [style.green, style.red, style.yellow][evaluateMutationGate(result, minScore).exitCode]!;
  const headline = score === undefined ? "No score" : color(`Score ${score}%`);
  return [escapeControlCharacters(run), `${style.bold(headline)} ${scoreDetails}`, ...remarks];
}
