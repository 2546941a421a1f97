import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { listSourcedMutants } from "../../../core/mutation/model/planned-mutant.ts";
import type { TestedMutant, Notice, Verdict } from "../../../core/mutation/model/result.ts";
import { createPackageFinder } from "../../../core/mutation/monorepo/packages.ts";
import {
  addPackageToError,
  createNothingTestedError,
  formatPackageName,
  ignoreIfPackageUntested,
  type UntestedPackage,
  createUntestedNotice,
} from "../../../core/mutation/monorepo/untested-packages.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { filterMutants } from "../../../core/mutation/selection/filter.ts";
import { NOT_REACHED } from "../../../core/mutation/verdicts/final-verdicts.ts";
import { isFinalVerdict, mergeDependencies, mergeVerdicts } from "../../../core/mutation/verdicts/merge-verdicts.ts";
import type { Monorepo } from "../../project/monorepo.ts";
import type { Project } from "../../project/project.ts";
import { withCopyReuse } from "../../workspace/reuse.ts";
import type { TestMutantCold } from "../cold/engine.ts";
import { withPhaseSuffix } from "../progress/phases.ts";
import { formatRunner } from "../runners/descriptors.ts";
import { EMPTY_OUTCOME, type MutantPlan, type PipelineOutcome, type SuiteTester } from "../suite/suite.ts";
import { openPackageSuites, openRootSuite, type PackageSuite, type PackageSuiteResult } from "./package-suites.ts";

/**
 * Calls `testSuite` on the root's own suite, if it has one, and then on each package that holds or depends on a mutant
 * which is still uncaught.
 */
export const testMonorepo = Effect.fn("testMonorepo")(function* (
  project: Project,
  monorepo: Monorepo,
  options: MutationRunOptions,
  plan: MutantPlan,
  testSuite: SuiteTester,
): Effect.fn.Return<PipelineOutcome, ProbeError, Scope.Scope> {
  const testedById = new Map<string, TestedMutant>();
  const results: PackageSuiteResult[] = [];
  const untestedPackages: UntestedPackage[] = [];
  const testPackage = (suite: PackageSuite): Effect.Effect<void, ProbeError> => {
    const { directory } = suite.owner;
    return testSuite(
      suite,
      Effect.map(plan, (sources) => selectPendingMutants(sources, suite, testedById)),
    ).pipe(
      withPhaseSuffix(`in ${formatPackageName(directory)}`),
      Effect.map((result) => {
        for (const mutant of result.mutants)
          testedById.set(mutant.id, mergeVerdicts(testedById.get(mutant.id) ?? mutant, mutant));
        results.push({ ...result, suite });
      }),
      Effect.catch((error) =>
        error.code === "no-tests"
          ? Effect.sync(() => void untestedPackages.push({ directory, reason: "no-tests" }))
          : // An error of the plan belongs to no package.
            Effect.andThen(plan, Effect.fail(addPackageToError(directory)(error))),
      ),
    );
  };

  const rootSuite = yield* Effect.tapError(openRootSuite(project, monorepo, options), () => plan);
  if (rootSuite !== undefined) yield* testPackage(rootSuite);
  const sources = yield* plan;
  const mutatedFiles = sources.map(({ file }) => file);
  const { suites, untested } = yield* openPackageSuites(project, monorepo, options, mutatedFiles, results[0]);
  untestedPackages.push(...untested);
  for (const suite of suites) {
    if (selectPendingMutants(sources, suite, testedById).length > 0) yield* testPackage(suite);
    if (options.verify === 0) yield* suite.close;
  }
  if (results.length === 0 && sources.length > 0) return yield* createNothingTestedError(untestedPackages);

  const findOwner = createPackageFinder(monorepo.packages);
  const findUntested = (directory: string): UntestedPackage | undefined =>
    untestedPackages.find((untested) => untested.directory === directory);
  const suitesWithTests = [...(rootSuite ? [rootSuite] : []), ...suites].filter(
    ({ owner }) => !findUntested(owner.directory),
  );
  return {
    mutants: listSourcedMutants(sources).map(({ mutant }) =>
      ignoreIfPackageUntested(
        testedById.get(mutant.id) ?? { ...mutant, ...NOT_REACHED },
        findUntested(findOwner(mutant.file)?.directory ?? "."),
      ),
    ),
    uses: mergeDependencies(results.map(({ uses }) => uses)),
    notices: () => [...untestedPackages.map(createUntestedNotice), ...results.flatMap(getPackageNotices)],
    runner: [...new Set(results.map(({ suite }) => formatRunner(suite.runner)))].join(", ") || EMPTY_OUTCOME.runner,
    testMutantCold: suitesWithTests.length > 0 ? combineColdEngines(suitesWithTests) : undefined,
  };
}, withCopyReuse);

/** Returns the mutants that `suite` may load, and that have no final verdict from an earlier suite. */
function selectPendingMutants(
  sources: ReadonlyArray<PlannedSource>,
  { mayLoad }: PackageSuite,
  verdicts: ReadonlyMap<string, Verdict>,
): PlannedSource[] {
  return filterMutants(
    sources.filter(({ file }) => mayLoad(file)),
    ({ mutant }) => !verdicts.has(mutant.id) || !isFinalVerdict(verdicts.get(mutant.id)!),
  );
}

/** Returns a function that tests a mutant cold on each of `suites` that may load it, until its verdict is final. */
function combineColdEngines(suites: ReadonlyArray<PackageSuite>): TestMutantCold {
  return Effect.fnUntraced(function* (sourced) {
    let verdict = NOT_REACHED;
    for (const { cold, owner } of suites.filter(({ mayLoad }) => mayLoad(sourced.mutant.file))) {
      if (isFinalVerdict(verdict)) break;
      const next: Verdict = yield* Effect.mapError(cold.testMutant(sourced), addPackageToError(owner.directory));
      verdict = mergeVerdicts(verdict, next);
    }
    return verdict;
  });
}

function getPackageNotices({ suite: { owner, cold }, notices }: PackageSuiteResult): Notice[] {
  return [...notices, ...cold.getNotices()].map((notice) =>
    owner.isUnderCwd ? { ...notice, message: `In ${owner.directory}: ${notice.message}` } : notice,
  );
}
