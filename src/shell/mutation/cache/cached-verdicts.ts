// Separates a plan into cached and pending mutants, and joins them again.
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { canReuseVerdicts } from "../../../core/mutation/cache/validity.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { listSourcedMutants } from "../../../core/mutation/model/planned-mutant.ts";
import type { Notice, Verdict } from "../../../core/mutation/model/result.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { filterMutants } from "../../../core/mutation/selection/filter.ts";
import { formatCount } from "../../../core/text/format.ts";
import { EMPTY_OUTCOME, type MutantPlan, type PipelineOutcome } from "../suite/suite.ts";
import type { VerdictCache } from "./verdict-cache.ts";

export interface CachedVerdicts {
  /** The reusable verdicts, by mutant id. */
  readonly verdicts: ReadonlyMap<string, Verdict>;
  /** The mutants that have none. */
  readonly pendingPlan: MutantPlan;
  /** Present if no mutant is pending, so that no test needs to start. It has the earlier run's notices. */
  readonly completeOutcome?: PipelineOutcome;
}

/** Runs `plan` only if the cache holds verdicts. `--verify` reuses none, since it checks the warm engine. */
export const readCachedVerdicts = Effect.fn("readCachedVerdicts")(function* (
  { contents: { verdicts, notices, runner } }: VerdictCache,
  plan: MutantPlan,
  options: MutationRunOptions,
): Effect.fn.Return<CachedVerdicts, ProbeError> {
  const sources = options.verify === 0 && verdicts.size > 0 ? yield* plan : [];
  const mutants = listSourcedMutants(sources).map(({ mutant }) => mutant);
  if (!canReuseVerdicts(verdicts, mutants)) return { verdicts: new Map(), pendingPlan: plan };
  const pending = filterMutants(sources, ({ mutant }) => !verdicts.has(mutant.id));
  const completeOutcome = pending.length === 0 ? { ...EMPTY_OUTCOME, notices: () => [...notices], runner } : undefined;
  return { verdicts, pendingPlan: Effect.succeed(pending), completeOutcome };
});

/** Returns `tested` with a verdict for every mutant of `sources`, in their order, and with `laterNotices` appended. */
export function mergeCachedVerdicts(
  tested: PipelineOutcome,
  cachedVerdicts: CachedVerdicts["verdicts"],
  sources: ReadonlyArray<PlannedSource>,
  laterNotices: ReadonlyArray<Notice>,
): PipelineOutcome {
  const testedById = new Map(tested.mutants.map((mutant) => [mutant.id, mutant]));
  const mutants = listSourcedMutants(sources).map(
    ({ mutant }) => testedById.get(mutant.id) ?? { ...mutant, ...cachedVerdicts.get(mutant.id)! },
  );
  const reusedCount = mutants.length - testedById.size;
  const message = `${formatCount(reusedCount, "verdict")} came from the cache, as nothing has changed. --no-cache tests every mutant again.`;
  const cacheNotices: Notice[] = reusedCount > 0 ? [{ kind: "cached", message }] : [];
  return { ...tested, mutants, notices: () => [...tested.notices(), ...cacheNotices, ...laterNotices] };
}
