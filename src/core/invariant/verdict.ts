import type { BaselineProblem, TestedMutant, MutantStatus } from "../mutation/model/result.ts";
import { wasExecuted } from "../mutation/cold/unloaded.ts";

/** The inputs of `decideVerdict`. */
export interface InvariantFacts {
  readonly symbol: "runs" | "missing" | "declaration";
  /** The result of the relevant tests with no mutant active. */
  readonly baseline: "green" | BaselineProblem;
  readonly loaded: boolean;
  readonly reached: boolean;
  readonly statuses: ReadonlyArray<MutantStatus>;
}

const hasStatus = (facts: InvariantFacts, ...statuses: MutantStatus[]): boolean =>
  facts.statuses.some((status) => statuses.includes(status));

/** The first row whose predicate is true gives the verdict and the reason. */
const DECISION_TABLE = [
  ["unprobeable", "symbol-not-found", ({ symbol }) => symbol === "missing"],
  ["unprobeable", "declaration-only", ({ symbol }) => symbol === "declaration"],
  ["inconclusive", "baseline-red", ({ baseline }) => baseline === "red"],
  ["inconclusive", "baseline-timeout", ({ baseline }) => baseline === "timeout"],
  ["inconclusive", "runner-error", ({ baseline }) => baseline === "crashed"],
  ["inconclusive", "file-not-loaded", ({ loaded }) => !loaded],
  ["not-reached", "never-called", ({ reached }) => !reached],
  [
    "unprobeable",
    "no-site",
    (facts) => !hasStatus(facts, "Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError"),
  ],
  ["survived", "mutant-survived", (facts) => hasStatus(facts, "Survived", "NoCoverage")],
  ["inconclusive", "mutant-runtime-error", (facts) => hasStatus(facts, "RuntimeError")],
  ["killed", "all-killed", () => true],
] as const satisfies ReadonlyArray<readonly [string, string, (facts: InvariantFacts) => boolean]>;

export interface InvariantDecision {
  readonly verdict: (typeof DECISION_TABLE)[number][0];
  readonly reason: (typeof DECISION_TABLE)[number][1];
}

export function decideVerdict(facts: InvariantFacts): InvariantDecision {
  const [verdict, reason] = DECISION_TABLE.find(([, , applies]) => applies(facts))!;
  return { verdict, reason };
}

/** Returns the facts for a symbol that is missing or has no executable code. */
export function createUntestedFacts(symbol: "missing" | "declaration"): InvariantFacts {
  return { symbol, baseline: "green", loaded: false, reached: false, statuses: [] };
}

/** Derives the facts for a symbol from the results of its mutants and canaries. */
export function collectFacts(
  mutants: ReadonlyArray<TestedMutant>,
  loadCanary: TestedMutant,
  callCanaries: ReadonlyArray<TestedMutant>,
): InvariantFacts {
  const wasCalled = [...mutants, ...callCanaries].some(wasExecuted);
  const isLoaded = wasCalled || wasExecuted(loadCanary);
  return {
    symbol: "runs",
    baseline:
      [loadCanary, ...callCanaries, ...mutants].find(({ baseline }) => baseline !== undefined)?.baseline ?? "green",
    loaded: isLoaded,
    reached: callCanaries.length === 0 ? isLoaded : wasCalled,
    statuses: mutants.map(({ status }) => status),
  };
}

/** Returns 1 if an invariant is not enforced by a test, else 2 if one could not be evaluated. Skips advisory ones. */
export function getDecisionsExitCode(
  decisions: ReadonlyArray<InvariantDecision & { readonly advisory?: boolean }>,
): 0 | 1 | 2 {
  const required = decisions.filter(({ advisory }) => advisory !== true);
  if (required.some(({ verdict }) => verdict === "survived" || verdict === "not-reached")) return 1;
  return required.some(({ verdict, reason }) => verdict === "inconclusive" || reason === "symbol-not-found") ? 2 : 0;
}
