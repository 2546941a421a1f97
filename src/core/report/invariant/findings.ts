import type { InvariantFinding, InvariantRunResult } from "../../invariant/finding.ts";
import { getDecisionsExitCode, type InvariantDecision } from "../../invariant/verdict.ts";
import type { TestedMutant, Notice } from "../../mutation/model/result.ts";
import { countStatuses, isUncaught, countCaughtAndUncaught } from "../../mutation/model/score.ts";
import { COMPACT_DIFF_LIMITS } from "../mutation/diff.ts";
import { ADVICE_BY_REASON } from "./evidence.ts";
import { type TestedMutantJson, createTestedMutantJson } from "../mutation/json.ts";
import { formatMutantSummary, formatNotices } from "../mutation/terminal.ts";
import {
  formatDuration,
  escapeControlCharacters,
  splitEscapedLines,
  joinParagraphs,
  formatCount,
  type TerminalStyle,
} from "../../text/format.ts";

const MAX_MUTANTS = 5;

export function getInvariantsExitCode({ findings }: InvariantRunResult): 0 | 1 | 2 {
  return getDecisionsExitCode(
    findings.map(({ verdict, reason, invariant }) => ({ verdict, reason, advisory: invariant.advisory === true })),
  );
}

/** Formats one line for each `killed` invariant, then a paragraph with the cause for each other invariant. */
export function formatInvariantFindings(
  result: InvariantRunResult,
  wasEvidenceWritten: boolean,
  style: TerminalStyle,
): string {
  const { findings, sources } = result;
  const killedFindings = findings.filter(({ verdict }) => verdict === "killed");
  const printedCauses = new Set<string | undefined>();
  const formatFinding = (finding: InvariantFinding): string[] => {
    const actionableMutants = finding.reason.startsWith("mutant-") ? finding.mutants.filter(isActionable) : [];
    const omittedCount = actionableMutants.length - MAX_MUTANTS;
    const cause = describeCause(finding);
    const isRepeated = cause?.includes("\n") === true && printedCauses.size === printedCauses.add(cause).size;
    const lines = [
      ...(cause === undefined ? [] : isRepeated ? ["As above."] : splitEscapedLines(cause)),
      ...actionableMutants.slice(0, MAX_MUTANTS).flatMap((mutant) => formatMutantSummary(sources, mutant, style)),
      ...(omittedCount > 0 ? [`And ${formatCount(omittedCount, "more mutant")}; --json lists all.`] : []),
    ];
    return [formatHeading(finding, style), ...lines.map((line) => `  ${line}`)];
  };
  const counts = Array.from(
    Map.groupBy(findings, ({ verdict }) => verdict),
    ([verdict, group]) => `${group.length} ${verdict}`,
  );
  const total = `${formatCount(findings.length, "invariant")} in ${formatDuration(result.durationMs)}: ${counts.join(", ")}`;
  return joinParagraphs([
    killedFindings.map((finding) => formatHeading(finding, style)),
    ...findings.filter((finding) => !killedFindings.includes(finding)).map(formatFinding),
    formatNotices(result.notices, style),
    [style.bold(total), ...(wasEvidenceWritten ? ["Recorded in .probe/invariants.json."] : [])],
  ]);
}

function describeCause({ detail, reason, mutants }: InvariantFinding): string | undefined {
  if (reason === "no-site" && mutants.length > 0) return "Each of its mutants is ignored, or does not compile.";
  return detail ?? ADVICE_BY_REASON[reason];
}

function isActionable({ status }: TestedMutant): boolean {
  return isUncaught(status) || status === "RuntimeError";
}

function formatHeading(
  { verdict, reason, invariant, symbol, file, mutants }: InvariantFinding,
  style: TerminalStyle,
): string {
  const isFailure = (verdict === "survived" || verdict === "not-reached") && invariant.advisory !== true;
  const color = verdict === "killed" ? style.green : isFailure ? style.red : style.yellow;
  const counts = countStatuses(mutants);
  const { caught, uncaught } = countCaughtAndUncaught(counts);
  const details = [
    verdict === "killed" || verdict === "survived" ? `${caught} of ${caught + uncaught} caught` : reason,
    ...(counts.Ignored > 0 ? [`${counts.Ignored} ignored`] : []),
    ...(invariant.advisory === true ? ["advisory"] : []),
  ];
  const location = escapeControlCharacters(file === undefined ? symbol : `${symbol} in ${file}`);
  return `${style.bold(color(verdict))}  ${escapeControlCharacters(invariant.id)}  ${style.cyan(location)}  ${style.dim(`(${details.join(", ")})`)}`;
}

export interface InvariantFindingJson extends InvariantDecision {
  readonly id: string;
  readonly symbol: string;
  readonly file: string | null;
  readonly advisory: boolean;
  readonly detail: string | undefined;
  readonly mutants: ReadonlyArray<TestedMutantJson>;
}

export function createInvariantsJson({ findings, sources, notices }: InvariantRunResult): {
  invariants: InvariantFindingJson[];
  notices: ReadonlyArray<Notice>;
} {
  const invariants = findings.map((finding) => ({
    id: finding.invariant.id,
    verdict: finding.verdict,
    reason: finding.reason,
    symbol: finding.symbol,
    file: finding.file ?? null,
    advisory: finding.invariant.advisory === true,
    detail: describeCause(finding),
    mutants: finding.mutants.map((mutant) => createTestedMutantJson(sources, mutant, COMPACT_DIFF_LIMITS, 3)),
  }));
  return { invariants, notices };
}
