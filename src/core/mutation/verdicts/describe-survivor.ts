import type { TestedMutant, TestName, SurvivalCause } from "../model/result.ts";
import { isLost } from "../model/score.ts";
import { formatCount } from "../../text/format.ts";

/** Why a mutant was not caught, in words. Users' text in it is not yet escaped. */
export interface SurvivorDescription {
  readonly why: SurvivalCause;
  readonly cause: string;
  /** Such as `Seen: days = 3`, and `Reached by: a.test.js > a name`. */
  readonly evidence: ReadonlyArray<string>;
  /** What would catch it. */
  readonly advice: string;
}

/** Explains a mutant that has a `why`, with at most `limits.operands` operands and `limits.tests` tests. */
export function describeSurvivor(
  mutant: TestedMutant,
  limits: { operands: number; tests: number },
): SurvivorDescription | undefined {
  const { why, operands = [] } = mutant;
  if (why === undefined) return undefined;
  const tests = getRelevantTests(mutant).map(formatTestLabel);
  const lost = isLost(mutant);
  const evidence = [
    ...(lost ? [`Lost: it was caught by ${formatTestLabel(mutant.lostBy!)}`] : []),
    ...formatLabelledLines("Seen", operands, limits.operands),
    ...formatLabelledLines(why === "not-asserted" ? "Unnoticed by" : "Reached by", tests, limits.tests),
  ];
  const { cause, advice } = getCauseAndAdvice(why, mutant);
  return { why, evidence, cause, advice: lost ? "Restore the check that used to catch it, in any test." : advice };
}

/** Returns the tests in which a `not-asserted` mutant changed something, or else those that reach the mutant. */
export function getRelevantTests({ why, changedIn, coveredBy = [] }: TestedMutant): ReadonlyArray<TestName> {
  return why === "not-asserted" && changedIn?.length ? changedIn : coveredBy;
}

/** Returns `file > name`, or only the file if the name is empty. */
export function formatTestLabel({ file, name }: TestName): string {
  return name === "" ? file : `${file} > ${name}`;
}

/** Describes the `count` mutants that are folded into the finding of `mutant`. */
export function formatFoldedCount(mutant: TestedMutant, count: number): string {
  const where = mutant.status === "NoCoverage" ? "that no test runs" : "that it removes";
  return `${formatCount(count, "more uncaught mutant")} in the code ${where}`;
}

function getCauseAndAdvice(
  why: SurvivalCause,
  { symbol, operator, location }: TestedMutant,
): Pick<SurvivorDescription, "cause" | "advice"> {
  switch (why) {
    case "not-reached":
      return {
        cause: "No test runs this code.",
        advice: `Add a test that reaches line ${location.start.line}${symbol && ` of ${symbol}`}, and assert on its effect.`,
      };
    case "same-value":
      return {
        cause: "It ran, and always gave the same value as the original.",
        advice: `Add an input for which the two differ. If none exists, the mutant is equivalent: // probe-ignore ${operator}: <reason>`,
      };
    case "not-asserted":
      return {
        cause: "It changed a value or skipped code, and no assertion noticed.",
        advice: `Add an assertion on its effect, with an input that exposes it. If it has no effect: // probe-ignore ${operator}: <reason>`,
      };
    case "unknown":
      return {
        cause: "The tests passed, and probe cannot tell whether it changed a value.",
        advice: `Assert on an input for which the two differ. If there is none: // probe-ignore ${operator}: <reason>`,
      };
  }
}

function formatLabelledLines(label: string, items: ReadonlyArray<string>, maxCount: number): string[] {
  const rest = items.length > maxCount ? ` (and ${items.length - maxCount} more)` : "";
  return items.slice(0, maxCount).map((item, index) => `${label}: ${item}${index === maxCount - 1 ? rest : ""}`);
}
