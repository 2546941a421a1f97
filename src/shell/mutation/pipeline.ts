// The path of a mutant, from the plan to its verdict:
//
//   1. plan             parse the sources and list their mutants
//   2. read cache       reuse the verdicts whose inputs have not changed
//      then, for each test suite that may load a remaining mutant:
//   3. instrument       write every mutant into a copy of the project, behind a switch
//   4. record coverage  run each test file once, unmutated, and note which tests reach which mutants
//   5. run warm         switch one mutant on at a time, in workers that keep the runner loaded
//   6. run cold         rewrite the source and start the runner anew, for what a worker cannot decide
//      and at the end:
//   7. verify           with --verify, compare a sample of the warm verdicts with cold runs
//   8. write cache      store the verdicts for the next run
//
// A mutant is Killed if a test fails, Timeout if a test does not end, Survived if every test passes, and NoCoverage if
// no test reaches it. A worker cannot decide a mutant that has no switch, or whose test files cannot run in a worker.
// This file only orders the phases. The rules that decide a verdict are in src/core/mutation.
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";
import { listSourcedMutants } from "../../core/mutation/model/planned-mutant.ts";
import type { Monorepo } from "../project/monorepo.ts";
import { type Project, failIfPlugAndPlay } from "../project/project.ts";
import { mergeCachedVerdicts, readCachedVerdicts } from "./cache/cached-verdicts.ts";
import { DISABLED_CACHE, openVerdictCache, VerdictCache } from "./cache/verdict-cache.ts";
import { openColdEngine } from "./cold/engine.ts";
import { runColdPhase, verifyWarmVerdicts } from "./cold/phases.ts";
import { runGuarded } from "./guarded-run.ts";
import { redactOutcome } from "./redact-outcome.ts";
import { formatRunner } from "./runners/descriptors.ts";
import { detectRunner } from "./runners/detect.ts";
import { openMutationSession } from "./session.ts";
import { tolerateFailingBaseline } from "./suite/failing-baseline.ts";
import type { MutantPlan, PipelineOutcome, SuiteResult, TestSuite } from "./suite/suite.ts";
import { recordCoverage } from "./warm/record-coverage.ts";
import { fallBackToCold, runWarmPhase, type WarmResult } from "./warm/run-warm.ts";
import type { WarmUnavailable } from "./warm/worker-process.ts";

/**
 * Tests the mutants of `plan` on every suite of `project` that may load them.
 *
 * @param plan Phase 1. It is memoized and runs when a phase first needs the mutants, so that on a first run the test runner
 * is already starting while the sources are parsed.
 */
export const runPipeline = Effect.fn("runPipeline")(function* (
  project: Project,
  monorepo: Monorepo | undefined,
  options: MutationRunOptions,
  plan: MutantPlan,
): Effect.fn.Return<PipelineOutcome, ProbeError, Scope.Scope> {
  // Phase 2.
  const cache = options.cache ? yield* openVerdictCache(project, options) : DISABLED_CACHE;
  const cached = yield* readCachedVerdicts(cache, plan, options);

  // Phases 3 to 6. Every process runs under the write guard, and secrets are redacted from the results.
  const testMutants = (pendingPlan: MutantPlan): Effect.Effect<PipelineOutcome, ProbeError, Scope.Scope> =>
    runGuarded(project, monorepo, options, testProject(project, monorepo, options, pendingPlan)).pipe(
      redactOutcome(project),
      Effect.provideService(VerdictCache, cache),
    );
  // The uncached mutants alone may lie in packages without tests, which is no error for the run as a whole.
  const hasNoTests = ({ code }: ProbeError): boolean =>
    cached.verdicts.size > 0 && (code === "no-runner" || code === "no-tests");
  const tested =
    cached.completeOutcome ??
    (yield* Effect.catchIf(testMutants(cached.pendingPlan), hasNoTests, () => testMutants(plan)));

  // Phase 7.
  const verificationNotices = yield* verifyWarmVerdicts(tested.testMutantCold, tested.mutants, yield* plan, options);

  // Phase 8. The file is written when the scope closes, so an interrupted run keeps what it has found.
  cache.recordOutcome(tested);
  return mergeCachedVerdicts(tested, cached.verdicts, yield* plan, verificationNotices);
});

/** Finds the test suites, one for a package or `--command` and several for a monorepo, and calls `testSuite` on each. */
const testProject = Effect.fn("testProject")(function* (
  project: Project,
  monorepo: Monorepo | undefined,
  options: MutationRunOptions,
  plan: MutantPlan,
): Effect.fn.Return<PipelineOutcome, ProbeError, Scope.Scope> {
  const testSuiteTolerantly = tolerateFailingBaseline(testSuite);
  if (options.command === undefined) yield* failIfPlugAndPlay(project);
  if (monorepo !== undefined && options.command === undefined) {
    const { testMonorepo } = yield* Effect.promise(() => import("./monorepo/test-packages.ts"));
    return yield* testMonorepo(project, monorepo, options, plan, testSuiteTolerantly);
  }
  // An error in the targets is reported before a missing runner.
  const runner = yield* Effect.tapError(detectRunner(project, options), () => plan);
  const cold = yield* openColdEngine(project, runner, options);
  const { mutants, uses, notices } = yield* testSuiteTolerantly({ project, runner, options, cold }, plan);
  return {
    mutants,
    uses,
    notices: () => [...notices, ...cold.getNotices()],
    runner: formatRunner(runner),
    testMutantCold: cold.testMutant,
  };
});

/** Phases 3 to 6 for one suite. The workers and their copy are gone before the first cold run of a mutant. */
const testSuite = Effect.fn("testSuite")(function* (
  suite: TestSuite,
  plan: MutantPlan,
): Effect.fn.Return<SuiteResult, ProbeError> {
  const warm = yield* testWarm(suite, plan).pipe(
    Effect.scoped,
    Effect.catchTag("WarmUnavailable", ({ reason }) => fallBackToCold(suite, plan, reason)),
  );
  const cache = yield* VerdictCache;
  if (warm.uses.size === 0) cache.markDependenciesUnknown();

  // Phase 6.
  const mutants = yield* runColdPhase(suite.cold, listSourcedMutants(yield* plan), warm.conclusions, {
    concurrency: suite.options.jobs,
    memoize: (key, testMutant) => cache.getOrCompute(`${suite.runner.dir} ${key}`, testMutant),
  });
  const listTestFiles = warm.testFiles
    ? Effect.succeed(warm.testFiles)
    : Effect.map(suite.cold.getBaseline(), ({ files }) => files);
  return { mutants, uses: warm.uses, notices: warm.notices, listTestFiles };
});

/** Phases 3 to 5. Fails with `WarmUnavailable` if the suite can only run cold. */
const testWarm = Effect.fn("testWarm")(function* (
  suite: TestSuite,
  plan: MutantPlan,
): Effect.fn.Return<WarmResult, ProbeError | WarmUnavailable, Scope.Scope> {
  // Fork: the session copies the project and starts the runner's processes, which load while the plan is made.
  const session = yield* openMutationSession(suite);
  const sources = yield* plan;
  // With no mutant there is nothing to record, and the cold phase has nothing to run.
  if (listSourcedMutants(sources).length === 0) return yield* fallBackToCold(suite, plan, undefined);

  // Phase 3.
  const instrumentation = yield* session.instrument(sources);

  // Join: the runner may now load project code, and lists its test files.
  const runner = yield* session.joinRunner(instrumentation);

  // Phase 4.
  const recording = yield* recordCoverage(suite, runner, instrumentation);

  // Phase 5.
  return yield* runWarmPhase(suite, recording);
});

/** Returns the monorepo around `project`, if any. A project with no package below `cwd` loads no code to find out. */
export function detectMonorepo(project: Project): Effect.Effect<Monorepo | undefined, ProbeError> {
  if (!project.files.some((file) => file.endsWith("/package.json"))) return Effect.succeed(undefined);
  return Effect.flatMap(
    Effect.promise(() => import("../project/monorepo.ts")),
    ({ findMonorepo }) => findMonorepo(project),
  );
}
