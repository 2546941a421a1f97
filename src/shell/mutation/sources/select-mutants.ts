import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  type ChangesSinceBase,
  isMutantChanged,
  createNewIgnoreNotices,
} from "../../../core/mutation/selection/changes.ts";
import { removeIgnoredMutants } from "../../../core/mutation/ignore/ignored-mutants.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import type { MutationResult, Notice } from "../../../core/mutation/model/result.ts";
import { selectShard, filterMutants } from "../../../core/mutation/selection/filter.ts";
import { computeSha256 } from "../../platform/hash.ts";
import type { Project } from "../../project/project.ts";
import type { Monorepo } from "../../project/monorepo.ts";

/** The mutants of one run, or of its shard. */
export interface MutantSelection {
  /** Every planned mutant, selected or not, in report order. */
  readonly planned: ReadonlyArray<PlannedSource>;
  readonly selected: ReadonlyArray<PlannedSource>;
  /** With `--since`, the mutants on unchanged lines, which the previous version of a changed test may catch. */
  readonly unchanged: ReadonlyArray<PlannedSource>;
  readonly notices: ReadonlyArray<Notice>;
  readonly shard: MutationResult["shard"];
}

/**
 * Plans the mutants of `options.targets` and selects those within `changes` and `options.shard`. The planner and parser
 * are imported lazily, so that they do not delay the start of the test runner.
 */
export const selectMutants = Effect.fn("selectMutants")(function* (
  project: Project,
  monorepo: Monorepo | undefined,
  options: MutationRunOptions,
  changes: ChangesSinceBase | undefined,
): Effect.fn.Return<MutantSelection, ProbeError> {
  const { planSources } = yield* Effect.promise(() => import("./load-sources.ts"));
  const shouldPlanFile = changes && ((file: string): boolean => changes.oldTests.size > 0 || changes.lines.has(file));
  const { sources, notices } = yield* planSources(options, project.files, monorepo, shouldPlanFile);
  const changedSources = changes ? filterMutants(sources, (planned) => isMutantChanged(planned, changes)) : sources;
  const unchangedSources = changes?.oldTests.size
    ? removeIgnoredMutants(filterMutants(sources, (planned) => !isMutantChanged(planned, changes)))
    : [];
  const noMutantsNotice: Notice = {
    kind: "since",
    message: `No line that has changed since ${options.since} contains a mutant.`,
  };
  const computePlanHash = (): string =>
    computeSha256(
      JSON.stringify([
        changes?.base,
        [...changedSources, ...unchangedSources].map((source) => [
          source.file,
          source.text,
          source.plannedMutants.map(({ mutant }) => mutant.id),
        ]),
      ]),
    );
  return {
    planned: sources,
    selected: selectShard(changedSources, options.shard),
    unchanged: selectShard(unchangedSources, options.shard),
    notices: [
      ...notices,
      ...(changes
        ? [...(changedSources.length === 0 ? [noMutantsNotice] : []), ...createNewIgnoreNotices(sources, changes)]
        : []),
    ],
    shard: options.shard && { ...options.shard, plan: computePlanHash() },
  };
});

/** Reads the changes since the revision `since`. Returns undefined if `since` is not set. */
export function readRequestedChanges(
  project: Project,
  { since }: MutationRunOptions,
): Effect.Effect<ChangesSinceBase | undefined, ProbeError> {
  if (since === undefined) return Effect.succeed(undefined);
  return Effect.flatMap(
    Effect.promise(() => import("./changes.ts")),
    ({ readChanges }) => readChanges(project, since),
  );
}
