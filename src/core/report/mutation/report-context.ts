import type { TestedMutant, MutationResult } from "../../mutation/model/result.ts";
import { isLost } from "../../mutation/model/score.ts";
import { formatMutantDiff, COMPACT_DIFF_LIMITS } from "./diff.ts";
import { escapeControlCharacters, truncateText } from "../../text/format.ts";
import { prioritizeFindings, type MutantFinding, triageMutants } from "./triage.ts";
import { describeSurvivor } from "../../mutation/verdicts/describe-survivor.ts";

const MAX_LINE_LENGTH = 500;

/** A mutation result with the context that CI reports need. */
export interface MutationReportContext {
  readonly result: MutationResult;
  readonly minScore: number | undefined;
  /** The working directory relative to the repository root, or `""` if they are the same. */
  readonly directory: string;
  /** The version of probe. */
  readonly version: string;
}

/** Returns the mutant's file relative to the repository root. */
export function getPathFromRoot({ directory }: MutationReportContext, { file }: TestedMutant): string {
  return directory === "" ? file : `${directory}/${file}`;
}

/** Returns the uncaught mutants in priority order, then the RuntimeErrors. */
export function listActionableFindings({ mutants }: MutationResult): MutantFinding[] {
  const runtimeErrors = mutants
    .filter(({ status }) => status === "RuntimeError")
    .map((mutant) => ({ mutant, folded: [] }));
  return [...prioritizeFindings(triageMutants(mutants)), ...runtimeErrors];
}

/**
 * Returns `error` for a lost mutant or if `isScoreFailing` (the status counts give exit code 1 or 2), else `warning`.
 */
export function getSeverity(mutant: TestedMutant, isScoreFailing: boolean): "error" | "warning" {
  return isScoreFailing || isLost(mutant) ? "error" : "warning";
}

/** Returns an escaped title such as `Survived: EqualityOperator in Cart.total`. */
export function formatMutantTitle(mutant: TestedMutant): string {
  const { status, operator, symbol } = mutant;
  return sanitizeLine(`${isLost(mutant) ? "No longer caught" : status}: ${operator}${symbol && ` in ${symbol}`}`);
}

/** Returns escaped lines with the diff of `mutant`, the explanation of its status, and the command that reruns it. */
export function describeMutant({ sources }: MutationResult, mutant: TestedMutant): string[] {
  const explanation = describeSurvivor(mutant, { operands: 3, tests: 2 });
  return [
    ...formatMutantDiff(sources.get(mutant.file)!, mutant, COMPACT_DIFF_LIMITS),
    ...(explanation
      ? [`${explanation.why}: ${explanation.cause}`, ...explanation.evidence, explanation.advice]
      : getReasonLines(mutant)),
    `Repeat with: probe mutate --only ${mutant.id}`,
  ].map(sanitizeLine);
}

/** Returns the first three lines of `reason`, unescaped. */
export function getReasonLines({ reason }: TestedMutant): string[] {
  return reason?.split(/\r?\n/, 3) ?? [];
}

/** Escapes the control characters of user-provided `text`, and truncates it to `MAX_LINE_LENGTH`. */
export function sanitizeLine(text: string): string {
  return truncateText(escapeControlCharacters(text), MAX_LINE_LENGTH);
}
