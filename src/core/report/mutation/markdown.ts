import { isLost } from "../../mutation/model/score.ts";
import { formatMutantDiff, COMPACT_DIFF_LIMITS } from "./diff.ts";
import { evaluateMutationGate } from "./gate.ts";
import {
  sanitizeLine,
  listActionableFindings,
  getPathFromRoot,
  getReasonLines,
  type MutationReportContext,
} from "./report-context.ts";
import { joinParagraphs, formatCount, truncateList } from "../../text/format.ts";
import { describeTotals } from "./totals.ts";
import { type MutantFinding, countFindingMutants } from "./triage.ts";
import { describeSurvivor, formatFoldedCount } from "../../mutation/verdicts/describe-survivor.ts";

/** A GitHub comment is limited to 65,536 characters. The difference is reserved for the lines around the findings. */
const MAX_CONTENT_LENGTH = 64_000;
const MAX_EXPANDED_FINDINGS = 10;
const MAX_NOTE_LINES = 20;

/**
 * Renders a summary of under 65,000 characters for a pull request comment or a job summary. User-provided text appears
 * only in code spans and fences, where it cannot create markup, links or mentions.
 */
export function renderMutationMarkdown(run: MutationReportContext): string {
  const headingBlocks = renderHeading(run);
  const noteLines = run.result.notices.flatMap(({ message }) => message.split(/\r?\n/)).filter((line) => line.trim());
  const notes =
    noteLines.length > 0 ? [["### Notes"], truncateList(noteLines, MAX_NOTE_LINES).map(formatListItem)] : [];
  const findings = listActionableFindings(run.result);
  const shown: string[][] = [];
  let remainingLength = MAX_CONTENT_LENGTH - joinParagraphs([...headingBlocks, ...notes]).length;
  for (const finding of findings) {
    const lines = renderFinding(run, finding);
    remainingLength -= lines.join("\n").length + 2;
    if (remainingLength < 0) break;
    shown.push(lines);
  }
  const collapsed = shown.slice(MAX_EXPANDED_FINDINGS);
  const omittedCount = countFindingMutants(findings.slice(shown.length));
  return joinParagraphs([
    ...headingBlocks,
    ...shown.slice(0, MAX_EXPANDED_FINDINGS),
    ...(collapsed.length > 0
      ? [[`<details><summary>${collapsed.length} more</summary>`], ...collapsed, ["</details>"]]
      : []),
    omittedCount > 0 ? [`\`mutation.html\` lists ${formatCount(omittedCount, "more mutant")} to review.`] : [],
    ...notes,
  ]);
}

function renderHeading({ result, minScore }: MutationReportContext): string[][] {
  const { run, score, scoreDetails, remarks } = describeTotals(result, minScore);
  const { exitCode, error } = evaluateMutationGate(result, minScore);
  const state = result.shard ? "one shard" : ["passed", "failed", "undecided"][exitCode];
  return [
    [`## Mutation testing: ${state}`],
    [`**${score === undefined ? "No score" : `Score ${score}%`}** ${scoreDetails}`],
    ...[...remarks, ...(error ? [error.message] : [])].map((remark) => [remark]),
    [formatCodeSpan(run)],
  ];
}

function renderFinding(run: MutationReportContext, { mutant, folded }: MutantFinding): string[] {
  const { status, symbol, operator, id, location } = mutant;
  const sourcePosition = formatCodeSpan(
    `${getPathFromRoot(run, mutant)}:${location.start.line}:${location.start.column}`,
  );
  const diff = formatMutantDiff(run.result.sources.get(mutant.file)!, mutant, COMPACT_DIFF_LIMITS).map(sanitizeLine);
  const fence = createBacktickDelimiter(diff.join("\n"), 3);
  // With an empty `symbol`, the advice contains no user-provided text.
  const explanation = describeSurvivor({ ...mutant, symbol: "" }, { operands: 3, tests: 2 });
  const evidence = (explanation?.evidence ?? getReasonLines(mutant)).filter((line) => line.trim()).map(formatListItem);
  return joinParagraphs([
    [
      `#### ${isLost(mutant) ? "No longer caught" : status}: ${sourcePosition}${symbol && ` in ${formatCodeSpan(symbol)}`}`,
    ],
    [`${fence}diff`, ...diff, fence],
    explanation ? [`**${explanation.why}**: ${explanation.cause}`] : [],
    evidence,
    explanation ? [explanation.advice.replace(/\/\/ probe-ignore.*/s, formatCodeSpan)] : [],
    [
      `${formatCodeSpan(`${operator} ${id}`)}${folded.length > 0 ? ` also represents ${formatFoldedCount(mutant, folded.length)}.` : ""}`,
    ],
  ])
    .trimEnd()
    .split("\n");
}

function formatListItem(text: string): string {
  return `- ${formatCodeSpan(text)}`;
}

/** Formats `text` as a code span. If it contains a backtick, it is padded with spaces, which Markdown strips. */
export function formatCodeSpan(text: string): string {
  const line = sanitizeLine(text);
  const delimiter = createBacktickDelimiter(line, 1);
  return delimiter.length > 1 ? `${delimiter} ${line} ${delimiter}` : `${delimiter}${line}${delimiter}`;
}

/** Returns at least `minLength` backticks, and more than the longest run of backticks in `text`. */
function createBacktickDelimiter(text: string, minLength: number): string {
  return "`".repeat(Math.max(minLength, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}
