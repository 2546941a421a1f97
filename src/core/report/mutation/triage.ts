import type { TestedMutant } from "../../mutation/model/result.ts";
import { isLost, isUncaught } from "../../mutation/model/score.ts";
import { sumNumbers } from "../../collections/sum.ts";

/** An actionable mutant, with the uncaught mutants that it implies. */
export interface MutantFinding {
  readonly mutant: TestedMutant;
  /** The implied mutants, which are nested in `mutant`, sorted by position. */
  readonly folded: ReadonlyArray<TestedMutant>;
}

/** The findings in one function, or at the top level of a file, in priority order. */
export interface MutantFindingGroup {
  readonly file: string;
  readonly symbol: string;
  readonly findings: ReadonlyArray<MutantFinding>;
}

/**
 * Groups the uncaught `mutants` by function, so that each is in exactly one finding. Groups are sorted by total weight,
 * highest first. Lost mutants form separate groups, which precede all others.
 */
export function triageMutants(mutants: ReadonlyArray<TestedMutant>): MutantFindingGroup[] {
  const uncaught = mutants.filter(({ status }) => isUncaught(status));
  return [uncaught.filter(isLost), uncaught.filter((mutant) => !isLost(mutant))].flatMap(groupByFunction);
}

function groupByFunction(uncaught: ReadonlyArray<TestedMutant>): MutantFindingGroup[] {
  const allFindings = [...Map.groupBy(uncaught, ({ file }) => file).values()].flatMap(foldMutants);
  return [...Map.groupBy(allFindings, ({ mutant }) => JSON.stringify([mutant.file, mutant.symbol])).values()]
    .map((findings) => ({ findings, total: sumNumbers(findings.map(computeFindingWeight)) }))
    .toSorted((a, b) => b.total - a.total)
    .map(({ findings }) => {
      const { file, symbol } = findings[0]!.mutant;
      const sortedFindings = findings.toSorted((a, b) => computeFindingWeight(b) - computeFindingWeight(a));
      return {
        file,
        symbol,
        findings: interleaveGroups([
          ...Map.groupBy(sortedFindings, ({ mutant }) => String(mutant.location.start.line)).values(),
        ]),
      };
    });
}

/**
 * Flattens `groups` in priority order, with lost mutants first. A new test tends to catch nearby mutants too, so the
 * order is round-robin over functions, and over lines within a function.
 */
export function prioritizeFindings(groups: ReadonlyArray<MutantFindingGroup>): MutantFinding[] {
  const allFindings = interleaveGroups(groups.map(({ findings }) => findings));
  return allFindings.toSorted((a, b) => Number(isLost(b.mutant)) - Number(isLost(a.mutant)));
}

/** Returns `3 uncaught`, or `3 no longer caught` for lost mutants. */
export function formatGroupSize({ findings }: MutantFindingGroup): string {
  return `${countFindingMutants(findings)} ${isLost(findings[0]!.mutant) ? "no longer caught" : "uncaught"}`;
}

/** Counts the mutants in `findings`, including folded ones. */
export function countFindingMutants(findings: ReadonlyArray<MutantFinding>): number {
  return sumNumbers(findings.map(({ folded }) => 1 + folded.length));
}

/** Folds each of `mutants`, which are all in one file, into an enclosing mutant that implies it. */
function foldMutants(mutants: ReadonlyArray<TestedMutant>): MutantFinding[] {
  const findings: Array<{ mutant: TestedMutant; folded: TestedMutant[] }> = [];
  let enclosingFindings: typeof findings = [];
  for (const mutant of mutants.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    enclosingFindings = enclosingFindings.filter((finding) => finding.mutant.end > mutant.start);
    const outer = enclosingFindings.find((finding) => isImpliedBy(mutant, finding.mutant));
    if (outer !== undefined) outer.folded.push(mutant);
    else {
      findings.push({ mutant, folded: [] });
      enclosingFindings.push(findings.at(-1)!);
    }
  }
  return findings;
}

/**
 * Returns true if an uncaught `outer` implies that `inner` is uncaught: the code is not covered, or its removal
 * survives.
 */
function isImpliedBy(inner: TestedMutant, outer: TestedMutant): boolean {
  if (inner.start < outer.start || inner.end > outer.end) return false;
  if (inner.lostBy?.file !== outer.lostBy?.file || inner.lostBy?.name !== outer.lostBy?.name) return false;
  return outer.status === "NoCoverage" ? inner.status === "NoCoverage" : isRemoval(outer);
}

function isRemoval({ operator, replacement }: TestedMutant): boolean {
  if (operator === "ConditionalExpression") return /^(case|default)\b/.test(replacement);
  return ["BlockStatement", "CallExpression", "DropThrow", "ArrowFunction"].includes(operator);
}

/**
 * Returns the weighted mutant count of a finding. The weight is halved for a mutant that may be equivalent or that any
 * coverage tool would report, and halved again for a string literal.
 */
function computeFindingWeight({ mutant, folded }: MutantFinding): number {
  const getMutantWeight = ({ why, operator }: TestedMutant): number =>
    (why === "same-value" || why === "not-reached" ? 0.5 : 1) * (operator === "StringLiteral" ? 0.5 : 1);
  return sumNumbers([mutant, ...folded].map(getMutantWeight));
}

/** Returns the first item of each group, then the second of each, and so on. */
function interleaveGroups<A>(groups: ReadonlyArray<ReadonlyArray<A>>): A[] {
  return groups
    .flatMap((group) => group.map((item, index) => ({ item, index })))
    .toSorted((a, b) => a.index - b.index)
    .map(({ item }) => item);
}
