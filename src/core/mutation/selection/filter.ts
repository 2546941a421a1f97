import type { PlannedMutant } from "../model/planned-mutant.ts";
import type { Shard } from "../model/options.ts";
import type { PlannedSource } from "../planning/plan.ts";

/** Keeps the mutants of `sources` that satisfy `predicate`. A source with no remaining mutant is omitted. */
export function filterMutants(
  sources: ReadonlyArray<PlannedSource>,
  predicate: (planned: PlannedMutant) => boolean,
): PlannedSource[] {
  return sources
    .map((source): PlannedSource => ({ ...source, plannedMutants: source.plannedMutants.filter(predicate) }))
    .filter((source) => source.plannedMutants.length > 0);
}

/**
 * Keeps the mutants of `shard`. Adjacent mutants have similar costs, so they are assigned round-robin. Each round
 * starts one shard later, because operators repeat in short cycles.
 */
export function selectShard(
  sources: ReadonlyArray<PlannedSource>,
  shard: Shard | undefined,
): ReadonlyArray<PlannedSource> {
  if (shard === undefined) return sources;
  const counts = { tested: 0, ignored: 0 };
  return filterMutants(sources, ({ mutant }) => {
    const position = counts[mutant.ignored === undefined ? "tested" : "ignored"]++;
    return (position + Math.floor(position / shard.count)) % shard.count === shard.index - 1;
  });
}
