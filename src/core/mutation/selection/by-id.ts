import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import type { PlannedSource } from "../planning/plan.ts";

/** Keeps the mutants with the given `ids`, or all if `ids` is empty. Fails with `unknown-mutant` for an unknown id. */
export function selectMutantsById(
  sources: ReadonlyArray<PlannedSource>,
  ids: ReadonlyArray<string>,
): Result.Result<ReadonlyArray<PlannedSource>, ProbeError> {
  if (ids.length === 0) return Result.succeed(sources);
  const knownIds = new Set(sources.flatMap((source) => source.plannedMutants.map(({ mutant }) => mutant.id)));
  const unknownId = ids.find((id) => !knownIds.has(id));
  if (unknownId === undefined) {
    const requestedIds = new Set(ids);
    return Result.succeed(
      sources.map((source): PlannedSource => ({
        ...source,
        plannedMutants: source.plannedMutants.filter(({ mutant }) => requestedIds.has(mutant.id)),
      })),
    );
  }
  const suggestions = findClosestMatches(unknownId, knownIds);
  return Result.fail(
    new ProbeError({
      code: "unknown-mutant",
      message: `Cannot find the mutant ${unknownId}: its code has changed, or the targets and operators exclude it.`,
      next:
        formatDidYouMean(suggestions) ??
        "Run `probe mutate --list` with the same targets and operators to see the ids.",
    }),
  );
}
