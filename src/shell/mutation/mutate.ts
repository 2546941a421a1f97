// The job of `probe mutate`: selects the mutants, sends them through the pipeline, and assembles the result.
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { mergeIgnoredMutants, removeIgnoredMutants } from "../../core/mutation/ignore/ignored-mutants.ts";
import type { Mutant } from "../../core/mutation/model/mutant.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";
import { listSourcedMutants } from "../../core/mutation/model/planned-mutant.ts";
import type { MutationResult, Notice, TestName } from "../../core/mutation/model/result.ts";
import type { PlannedSource } from "../../core/mutation/planning/plan.ts";
import { createWeakenedTestNotices } from "../../core/mutation/selection/changes.ts";
import { filterMutants } from "../../core/mutation/selection/filter.ts";
import { markLostMutants } from "../../core/mutation/selection/previous-tests.ts";
import { Progress } from "../platform/progress.ts";
import { sweepTempDirectories } from "../platform/temp-directory.ts";
import { locateProject } from "../project/project.ts";
import { deleteOutdatedCaches } from "./cache/outdated.ts";
import { runPipeline, detectMonorepo } from "./pipeline.ts";
import { readRequestedChanges, selectMutants } from "./sources/select-mutants.ts";
import { EMPTY_OUTCOME } from "./suite/suite.ts";
import { findKillsByPreviousTests } from "./previous-tests.ts";

export interface MutantListing {
  readonly sources: ReadonlyMap<string, string>;
  readonly mutants: ReadonlyArray<Mutant>;
  readonly notices: ReadonlyArray<Notice>;
}

/** Lists the mutants that a run would test, except those that only previous tests select. It runs no project code. */
export const listMutants = Effect.fn("listMutants")(function* (
  options: MutationRunOptions,
): Effect.fn.Return<MutantListing, ProbeError> {
  const project = yield* Effect.tap(locateProject(options.cwd), deleteOutdatedCaches);
  const { selected, notices } = yield* selectMutants(
    project,
    yield* detectMonorepo(project),
    options,
    yield* readRequestedChanges(project, options),
  );
  return {
    sources: mapTextsByFile(selected),
    mutants: listSourcedMutants(selected).map(({ mutant }) => mutant),
    notices,
  };
});

/** Tests the selected mutants of a package or a monorepo, in temporary copies. An ignored mutant never reaches the pipeline. */
export const runMutationJob = Effect.fn("runMutationJob")(function* (options: MutationRunOptions) {
  const startMs = performance.now();
  yield* (yield* Progress).report({ phase: "Starting", done: 0, total: 0 });
  yield* sweepTempDirectories;
  const project = yield* Effect.tap(locateProject(options.cwd), deleteOutdatedCaches);
  const monorepo = yield* detectMonorepo(project);
  const changes = yield* readRequestedChanges(project, options);
  const getSelection = yield* Effect.cached(selectMutants(project, monorepo, options, changes));

  // With --since, an unchanged mutant is selected too if the previous version of an edited test killed it.
  const previousKills: ReadonlyMap<string, TestName> = changes?.oldTests.size
    ? yield* findKillsByPreviousTests(project, monorepo, options, changes.oldTests, (yield* getSelection).unchanged)
    : new Map();
  const getSelectedSources = yield* Effect.cached(
    Effect.map(getSelection, ({ planned, selected }) => {
      const ids = new Set(listSourcedMutants(selected).map(({ mutant }) => mutant.id));
      return filterMutants(planned, ({ mutant }) => ids.has(mutant.id) || previousKills.has(mutant.id));
    }),
  );
  const plan = yield* Effect.cached(Effect.map(getSelectedSources, removeIgnoredMutants));

  // A change often has no mutant, and then needs no runner.
  const hasNothingToTest = changes !== undefined && (yield* plan).length === 0;
  const outcome = hasNothingToTest ? EMPTY_OUTCOME : yield* runPipeline(project, monorepo, options, plan);

  const sources = yield* getSelectedSources;
  const mutants = markLostMutants(mergeIgnoredMutants(sources, outcome.mutants), previousKills);
  const { notices, shard } = yield* getSelection;
  const result: MutationResult = {
    sources: mapTextsByFile(sources),
    mutants,
    notices: [...notices, ...createWeakenedTestNotices(mutants), ...outcome.notices()],
    runner: outcome.runner,
    durationMs: performance.now() - startMs,
    ...(shard && { shard }),
  };
  return result;
}, Effect.scoped);

function mapTextsByFile(sources: ReadonlyArray<PlannedSource>): Map<string, string> {
  return new Map(sources.map(({ file, text }) => [file, text]));
}
