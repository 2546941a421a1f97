import type { TestedMutant, TestName } from "../model/result.ts";
import { isCaught, isUncaught } from "../model/score.ts";
import { isScript } from "../../project/source-files.ts";

/** Returns the distinct scripts to run for `changedFiles`. A snapshot maps to its test file. */
export function getTestScripts(changedFiles: Iterable<string>): string[] {
  const getTestFile = (file: string): string =>
    file.replace(/__snapshots__\/([^/]+)\.snap$|([^/]+)\.snapshot$/, "$1$2");
  return [...new Set([...changedFiles].map(getTestFile).filter(isScript))];
}

/** Maps the id of each caught mutant to the test that caught it. If the test file is unknown, lists all `scripts`. */
export function getKillingTests(
  mutants: ReadonlyArray<TestedMutant>,
  scripts: ReadonlyArray<string>,
): Map<string, TestName> {
  const unknownTest = { file: scripts.join(", "), name: "" };
  const caught = mutants.filter(({ status }) => isCaught(status));
  return new Map(caught.map(({ id, killedBy }) => [id, killedBy?.file ? killedBy : unknownTest]));
}

/**
 * Sets `lostBy` on each mutant in `previousKillers` that is now uncaught, and drops the others in that map. Mutants
 * that are not in the map are unchanged.
 */
export function markLostMutants(
  mutants: ReadonlyArray<TestedMutant>,
  previousKillers: ReadonlyMap<string, TestName>,
): TestedMutant[] {
  return mutants.flatMap((mutant) => {
    const lostBy = previousKillers.get(mutant.id);
    return lostBy === undefined ? [mutant] : isUncaught(mutant.status) ? [{ ...mutant, lostBy }] : [];
  });
}
