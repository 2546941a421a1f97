import { getTestKey } from "../cold/cold-run.ts";
import type { MutantStatus, TestFileDependencies, Verdict } from "../model/result.ts";
import { mergeExplanations } from "./survival-cause.ts";

/** The precedence of statuses. If several suites test one mutant, the highest wins. */
const RANKS: Readonly<Record<MutantStatus, number>> = {
  Killed: 5,
  Timeout: 5,
  Ignored: 4,
  CompileError: 3,
  RuntimeError: 2,
  Survived: 1,
  NoCoverage: 0,
};

/** Merges the dependencies of several suites. If one suite recorded none, the result is empty, which means unknown. */
export function mergeDependencies(all: ReadonlyArray<TestFileDependencies>): TestFileDependencies {
  const merged = new Map<string, ReadonlyArray<string> | undefined>();
  for (const [test, files] of all.every(({ size }) => size > 0) ? all.flatMap((uses) => [...uses]) : []) {
    const earlierFiles = merged.has(test) ? merged.get(test) : [];
    merged.set(test, files && earlierFiles && [...files, ...earlierFiles]);
  }
  return merged;
}

/** Returns true if no further suite can change a verdict. */
export function isFinalVerdict({ status }: Verdict): boolean {
  return RANKS[status] >= RANKS.Ignored;
}

/**
 * Merges the verdicts of two suites. A mutant that either catches is caught, and one that either
 * could not test is not a survivor. A survivor is covered by the tests of both, and is `cold` only if neither was warm.
 */
export function mergeVerdicts<V extends Verdict>(first: V, second: V): V {
  if (first.status !== "Survived" || second.status !== "Survived") {
    return RANKS[second.status] > RANKS[first.status] ? second : first;
  }
  const tests = new Map(
    [first, second].flatMap(({ coveredBy = [] }) => coveredBy.map((test) => [getTestKey(test), test])),
  );
  const {
    why: _why,
    operands: _operands,
    changedIn: _changedIn,
    ...preferred
  } = second.engine === "warm" ? second : first;
  const coveredBy = tests.size > 0 && { coveredBy: [...tests.values()] };
  return { ...preferred, ...(first.why && mergeExplanations(first, second)), ...coveredBy } as V;
}
