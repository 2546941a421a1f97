import { truncateText } from "../../text/format.ts";
import type { InfectionAnalysis } from "../instrument/infection-analysis.ts";
import type { TestName, Verdict } from "../model/result.ts";
import type { OperandSample } from "../model/test-run.ts";

/** What the recording observed of a mutant that some test covers. */
export interface MutantObservations {
  /** The tests that ran it. */
  readonly reachedIn: ReadonlyArray<TestName>;
  /** Those in which it may change a value. */
  readonly mayDifferIn: ReadonlyArray<TestName>;
  /** Those in which it was observed to change a value. */
  readonly changedIn: ReadonlyArray<TestName>;
  /** Whether its value could not always be computed. */
  readonly undetermined: boolean;
  readonly samples: ReadonlyArray<OperandSample>;
}

export type SurvivalExplanation = Pick<Verdict, "why" | "operands" | "changedIn">;

const MAX_OPERANDS = 6;
const MAX_OPERAND_LENGTH = 60;

/** Returns why a mutant survived. The cause is `unknown` unless its source or the recording proves the cause. */
export function explainSurvival(
  analysis: InfectionAnalysis,
  observations: MutantObservations,
  redactSample: (sample: string) => string,
): SurvivalExplanation {
  if (analysis.alwaysInfects)
    return {
      why: "not-asserted",
      changedIn: observations.mayDifferIn.length > 0 ? observations.mayDifferIn : observations.reachedIn,
    };
  if (observations.changedIn.length > 0) return { why: "not-asserted", changedIn: observations.changedIn };
  if (observations.undetermined) return { why: "unknown" };
  const rows = observations.samples.map(({ isWholeExpression, values }) => {
    const labels = isWholeExpression ? [analysis.subject] : analysis.operands;
    return [
      ...new Set(
        values.flatMap((value, index) =>
          labels[index] && value
            ? [
                `${truncateText(labels[index], MAX_OPERAND_LENGTH)} = ${truncateText(redactSample(value), MAX_OPERAND_LENGTH)}`,
              ]
            : [],
        ),
      ),
    ].join(", ");
  });
  return { why: "same-value", operands: [...new Set(rows)].filter(Boolean).slice(0, MAX_OPERANDS) };
}

/** Gives an uncaught mutant that has no explanation the one that its status allows. */
export function addDefaultCause<V extends Verdict>(verdict: V): V {
  if (verdict.status === "NoCoverage") return { ...verdict, why: "not-reached" };
  return verdict.status === "Survived" ? { why: "unknown", ...verdict } : verdict;
}

/** Merges the explanations of a mutant that survived two suites. */
export function mergeExplanations(first: SurvivalExplanation, second: SurvivalExplanation): SurvivalExplanation {
  const hasCause = (why: string): boolean => first.why === why || second.why === why;
  if (hasCause("not-asserted"))
    return { why: "not-asserted", changedIn: [...(first.changedIn ?? []), ...(second.changedIn ?? [])] };
  if (first.why !== "same-value" || second.why !== "same-value") return { why: "unknown" };
  return {
    why: "same-value",
    operands: [...new Set([...first.operands!, ...second.operands!])].slice(0, MAX_OPERANDS),
  };
}
