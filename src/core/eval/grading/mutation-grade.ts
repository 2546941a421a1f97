import type { Mutant } from "../../mutation/model/mutant.ts";
import type { TestedMutant } from "../../mutation/model/result.ts";
import { countStatuses, computeScore, countCaughtAndUncaught } from "../../mutation/model/score.ts";
import { formatCount } from "../../text/format.ts";
import { MUTATION_SCORE_METRIC } from "../model/trial.ts";
import type { GradingCheck } from "./verdict.ts";

/** The grade of a target's tests. `score` is absent if no mutant was tested. */
export interface TestGrade {
  readonly check: GradingCheck;
  readonly score?: number;
}

/** The file and declaration of a mutant. Unlike its position, they survive an edit of its line. */
type MutantScope = Pick<Mutant, "file" | "symbol">;

/** The mutants of the sources before the target started. */
export type OriginalMutants = ReadonlyArray<MutantScope & Pick<Mutant, "ignored">>;

/** Returns the grade of tests that could not run against the mutants, which counts as the target's failure. */
export function createUnscoredGrade(reason: string): TestGrade {
  return { check: { status: "failed", detail: `The target's tests have no mutation score. ${reason}` } };
}

/**
 * Scores the tests as `probe mutate` does, except that removing mutants cannot raise the score. Each RuntimeError
 * counts as uncaught, as does each mutant that a declaration lost to an edit or a new ignore comment.
 */
export function gradeTests(
  originals: OriginalMutants,
  tested: ReadonlyArray<MutantScope & Pick<TestedMutant, "status">>,
  minScore: number,
): TestGrade {
  const counts = countStatuses(tested);
  const originallyActive = originals.filter(({ ignored }) => ignored === undefined);
  const originallyIgnored = originals.filter(({ ignored }) => ignored !== undefined);
  const ignored = tested.filter(({ status }) => status === "Ignored");
  const newlyIgnored = subtractMutants(ignored, originallyIgnored);
  const removed = subtractMutants(originallyActive, [
    ...tested.filter(({ status }) => status !== "Ignored"),
    ...newlyIgnored,
  ]);
  const lostCount = newlyIgnored.length + removed.length;
  const strictCounts = { ...counts, Survived: counts.Survived + counts.RuntimeError + lostCount };

  const mutationScore = computeScore(strictCounts);
  if (mutationScore === undefined) return createUnscoredGrade("The sources have no mutant to test.");
  if (mutationScore >= minScore) return { score: mutationScore, check: { status: "passed" } };
  const { caught, uncaught } = countCaughtAndUncaught(strictCounts);
  const totalText = formatCount(caught + uncaught, "mutant");
  const scoreMessage = `${MUTATION_SCORE_METRIC} is ${mutationScore}, and must be at least ${minScore}: the tests caught ${caught} of ${totalText}.`;
  const lostMessage = lostCount === 0 ? "" : ` The target removed or ignored ${lostCount} of them.`;
  return { score: mutationScore, check: { status: "failed", detail: scoreMessage + lostMessage } };
}

/** Multiset difference: each of `others` cancels one of `mutants` in the same declaration. */
function subtractMutants(mutants: ReadonlyArray<MutantScope>, others: ReadonlyArray<MutantScope>): MutantScope[] {
  const balances = new Map<string, number>();
  const adjustBalance = ({ file, symbol }: MutantScope, delta: number): number => {
    const key = `${file}\0${symbol}`;
    const balance = (balances.get(key) ?? 0) + delta;
    balances.set(key, balance);
    return balance;
  };
  for (const other of others) adjustBalance(other, 1);
  return mutants.filter((mutant) => adjustBalance(mutant, -1) < 0);
}
