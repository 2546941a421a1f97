import type { PlannedSource } from "../planning/plan.ts";
import type { TestedMutant } from "../model/result.ts";
import { filterMutants } from "../selection/filter.ts";

/** Returns `sources` without their ignored mutants. A source whose mutants are all ignored is omitted. */
export function removeIgnoredMutants(sources: ReadonlyArray<PlannedSource>): PlannedSource[] {
  return filterMutants(sources, ({ mutant }) => mutant.ignored === undefined);
}

/** Returns a result for every mutant of `sources`, in order. `tested` must contain all that are not ignored. */
export function mergeIgnoredMutants(
  sources: ReadonlyArray<PlannedSource>,
  tested: ReadonlyArray<TestedMutant>,
): TestedMutant[] {
  const byId = new Map(tested.map((mutant) => [mutant.id, mutant]));
  return sources.flatMap((source) =>
    source.plannedMutants.map(({ mutant }): TestedMutant =>
      mutant.ignored === undefined
        ? byId.get(mutant.id)!
        : { ...mutant, status: "Ignored", engine: "none", reason: mutant.ignored },
    ),
  );
}
