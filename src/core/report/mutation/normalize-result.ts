import { createWeakenedTestNotices } from "../../mutation/selection/changes.ts";
import { getTestKey } from "../../mutation/cold/cold-run.ts";
import type { TestedMutant, MutationResult, TestName } from "../../mutation/model/result.ts";

/**
 * Returns `result` in a canonical form that is independent of sharding. Mutants are sorted by file, position (outer
 * before inner), operator and replacement, test lists are deduplicated, and `weakened-test` notices are recomputed.
 */
export function normalizeResult(result: MutationResult): MutationResult {
  const mutants = result.mutants.toSorted(compareMutants).map((mutant) => ({
    ...mutant,
    ...(mutant.coveredBy && { coveredBy: deduplicateTests(mutant.coveredBy) }),
    ...(mutant.changedIn && { changedIn: deduplicateTests(mutant.changedIn) }),
  }));
  const otherNotices = result.notices.filter(({ kind }) => kind !== "weakened-test");
  return { ...result, mutants, notices: [...otherNotices, ...createWeakenedTestNotices(mutants)] };
}

function compareMutants(a: TestedMutant, b: TestedMutant): number {
  const compareBy = (key: "file" | "operator" | "replacement" | "id"): number =>
    a[key] < b[key] ? -1 : Number(a[key] > b[key]);
  return (
    compareBy("file") ||
    a.start - b.start ||
    b.end - a.end ||
    compareBy("operator") ||
    compareBy("replacement") ||
    compareBy("id")
  );
}

function deduplicateTests(tests: ReadonlyArray<TestName>): TestName[] {
  return [...new Map(tests.map((test) => [getTestKey(test), test])).values()];
}
