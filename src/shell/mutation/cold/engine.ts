import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  type CanaryResult,
  getCanaryVerdict,
  isLoadedByFailingTests,
  isLoadedByPassingTests,
} from "../../../core/mutation/cold/canary-results.ts";
import {
  type ColdRun,
  isPassingRun,
  type TestFileSelection,
  getTestKey,
} from "../../../core/mutation/cold/cold-run.ts";
import { createBaselineError, getSkippedTestNotices } from "../../../core/mutation/cold/failing-baseline.ts";
import { createFlakinessState, getColdFlakinessNotices } from "../../../core/mutation/cold/flakiness.ts";
import {
  type ColdAnswer,
  type ColdStep,
  type MutantRunOptions,
  testMutantCold,
} from "../../../core/mutation/cold/test-mutant.ts";
import { prependCanary } from "../../../core/mutation/cold/unloaded.ts";
import { injectCanaryThrow, isCanary } from "../../../core/mutation/instrument/canary.ts";
import { applyMutant } from "../../../core/mutation/model/mutant.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import type { SourcedMutant } from "../../../core/mutation/model/planned-mutant.ts";
import type { TestedMutant, Notice, TestName, Verdict } from "../../../core/mutation/model/result.ts";
import { WHOLE_SUITE } from "../../../core/mutation/model/test-run.ts";
import { getColdTimeoutMs } from "../../../core/mutation/model/timeouts.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import { createSyntaxErrorVerdict } from "../../../core/mutation/verdicts/final-verdicts.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { createWeightedSemaphore } from "../../platform/weighted-semaphore.ts";
import type { Project } from "../../project/project.ts";
import type { Workspace } from "../../workspace/copy.ts";
import type { SourceTexts } from "../runners/build.ts";
import { findSyntaxError } from "../sources/parse.ts";
import { createBaselineRunner } from "./baselines.ts";
import { openWorkspacePool } from "./workspace-pool.ts";
import { type InjectCanary, runTests, runTestsWithCanary, runTestsWithChange } from "./run.ts";
import { findUnloadedFiles } from "./unloaded.ts";

/** Writes a mutant into its source and runs `testFiles`, by default all. Fails as `requirePassingBaseline` does. */
export type TestMutantCold = (
  mutant: SourcedMutant,
  testFiles?: TestFileSelection,
) => Effect.Effect<Verdict, ProbeError>;

/** Runs a suite through the runner's own command, in a new process each time. Any calls may overlap. */
export interface ColdEngine {
  /** Runs the tests with no mutant, once for the same files. A failed run is a result, not an error. */
  readonly getBaseline: (testFiles?: TestFileSelection) => Effect.Effect<ColdRun, ProbeError>;
  /** As `getBaseline`, but fails with `createBaselineError` unless the run passes. */
  readonly requirePassingBaseline: (testFiles?: TestFileSelection) => Effect.Effect<ColdRun, ProbeError>;
  readonly testMutant: TestMutantCold;
  /** Notes tests that have passed unmutated. One that then fails in a baseline is flaky, and does not end the run. */
  readonly markTestsPassing: (tests: ReadonlyArray<TestName>) => void;
  /** Notes that some test files seem not to terminate, which shortens the timeout of their baseline. */
  readonly expectHang: () => void;
  /** Returns the files of `mutants` that no test loads. If built output is the cause, `getNotices` then says so. */
  readonly findUnloadedFiles: (mutants: ReadonlyArray<TestedMutant>) => Effect.Effect<ReadonlySet<string>, ProbeError>;
  /** Returns true if `failingFiles`, which failed in `baseline`, may load the source `file`. */
  readonly isLoadedByFailingFiles: (
    file: string,
    failingFiles: ReadonlyArray<string>,
    baseline: ColdRun,
  ) => Effect.Effect<boolean, ProbeError>;
  /** Returns the notices of all runs so far. */
  readonly getNotices: () => Notice[];
}

/** Opens the cold engine, which costs nothing until it is used. Its runs share `options.jobs` cores. */
export const openColdEngine = Effect.fnUntraced(function* (
  project: Project,
  runner: Runner,
  options: Pick<MutationRunOptions, "jobs" | "env" | "copy" | "tests" | "overlay">,
): Effect.fn.Return<ColdEngine, ProbeError, Scope.Scope> {
  const pool = yield* openWorkspacePool(project, runner, options);
  const withPermits = createWeightedSemaphore(options.jobs);
  const flakiness = createFlakinessState();
  const notices = getOmittedCommandNotices(runner);
  const resolveFiles = (files: TestFileSelection): TestFileSelection =>
    files === undefined || files.includes(WHOLE_SUITE) ? options.tests : files;
  const withExclusiveCopy = <A>(use: (workspace: Workspace) => Effect.Effect<A, ProbeError>) =>
    withPermits(Infinity, () => pool.withWorkspace(use));
  const baselines = createBaselineRunner(flakiness, withPermits, (files, timeoutMs) =>
    pool.withWorkspace((workspace) =>
      runTests(workspace, runner, { testFiles: resolveFiles(files), bail: false, timeoutMs }),
    ),
  );

  const requirePassingBaseline: ColdEngine["requirePassingBaseline"] = (files) =>
    Effect.filterOrFail(baselines.getBaseline(files), isPassingRun, (run) =>
      createBaselineError(
        run,
        pool.describeWithheld,
        notices.map(({ message }) => message),
      ),
    );

  const runCanary = (
    originals: SourceTexts,
    inject: InjectCanary,
    files: TestFileSelection,
    baseline: ColdRun,
  ): Effect.Effect<CanaryResult, ProbeError> => {
    const runOptions = {
      testFiles: resolveFiles(files),
      bail: isPassingRun(baseline),
      timeoutMs: getColdTimeoutMs(baseline.durationMs),
    };
    return withExclusiveCopy((workspace) => runTestsWithCanary(workspace, runner, originals, inject, runOptions));
  };

  const runFileCanary = (
    sources: ReadonlyArray<string>,
    files: TestFileSelection,
    baseline: ColdRun,
  ): Effect.Effect<CanaryResult, ProbeError> =>
    Effect.flatMap(readSources(project, sources), (originals) => runCanary(originals, prependCanary, files, baseline));

  const runMutant = (
    { mutant, text }: SourcedMutant,
    baseline: ColdRun,
    { files, exclusive, bail, timeoutMs }: MutantRunOptions,
  ) => {
    const weight =
      exclusive || baselines.getSerialReason() !== undefined ? Infinity : countRunnerWorkers(files ?? baseline.files);
    const runOptions = { testFiles: resolveFiles(files), bail, timeoutMs };
    const run = pool.withWorkspace((workspace) =>
      runTestsWithChange(
        workspace,
        runner,
        new Map([[mutant.file, text]]),
        (original) => applyMutant(original, mutant),
        runOptions,
      ),
    );
    return withPermits(weight, (hasOverlapped) =>
      Effect.map(run, (result) => ({ ...result, ranConcurrently: hasOverlapped() })),
    );
  };

  const testMutant: TestMutantCold = Effect.fnUntraced(function* (sourced, testFiles) {
    const { mutant, text } = sourced;
    const syntaxError = findSyntaxError(mutant.file, applyMutant(text, mutant));
    if (syntaxError !== undefined) return createSyntaxErrorVerdict(syntaxError.message);
    const baseline = yield* requirePassingBaseline(testFiles);
    if (isCanary(mutant)) {
      const inject: InjectCanary = (original, markerFile) =>
        applyMutant(original, injectCanaryThrow(mutant, markerFile));
      return getCanaryVerdict(yield* runCanary(new Map([[mutant.file, text]]), inject, testFiles, baseline));
    }
    const performStep = (step: ColdStep): Effect.Effect<ColdAnswer, ProbeError> => {
      if (step.type === "mutant") return runMutant(sourced, baseline, step);
      if (step.type === "control") return baselines.runControl(step.files);
      return step.type === "baseline" ? baselines.getBaseline(step.files) : baselines.canRunConcurrently(step.files);
    };
    const schedule = testMutantCold(flakiness, testFiles);
    let next = schedule.next();
    while (!next.done) next = schedule.next(yield* performStep(next.value));
    return next.value;
  });

  const isAnyLoaded = Effect.fnUntraced(function* (sources: ReadonlyArray<string>) {
    const baseline = yield* baselines.getBaseline(undefined);
    return isPassingRun(baseline)
      ? isLoadedByPassingTests(yield* runFileCanary(sources, undefined, baseline))
      : undefined;
  });

  return {
    getBaseline: baselines.getBaseline,
    requirePassingBaseline,
    testMutant,
    markTestsPassing: (tests) => tests.forEach((test) => flakiness.knownPassingKeys.add(getTestKey(test))),
    expectHang: baselines.expectHang,
    findUnloadedFiles: (mutants) =>
      Effect.map(findUnloadedFiles(project, isAnyLoaded, mutants), (unloaded) => {
        notices.push(...unloaded.notices);
        return unloaded.files;
      }),
    isLoadedByFailingFiles: (file, failingFiles, baseline) =>
      Effect.map(runFileCanary([file], failingFiles, baseline), isLoadedByFailingTests),
    getNotices() {
      const serialReason = options.jobs > 1 ? baselines.getSerialReason() : undefined;
      const serialMessage = `Cold runs were made one at a time, since ${serialReason}.`;
      return [
        ...notices,
        ...getColdFlakinessNotices(flakiness),
        ...(serialReason === undefined ? [] : [{ kind: "serial", message: serialMessage } as const]),
        ...getSkippedTestNotices(baselines.getSkippedCount(), pool.describeWithheld),
      ];
    },
  };
});

function getOmittedCommandNotices({ skippedCommands }: Runner): Notice[] {
  const commands = skippedCommands.map((line) => `\`${line}\``).join(", ");
  const message = `The test script also runs ${commands}, which probe leaves out. If verdicts depend on that, pass --command "npm test".`;
  return skippedCommands.length > 0 ? [{ kind: "left-out", message }] : [];
}

function readSources({ cwd }: Project, files: ReadonlyArray<string>): Effect.Effect<SourceTexts, ProbeError> {
  return tryFileOperation(
    `read ${files.join(", ")}`,
    () => new Map(files.map((file) => [file, fs.readFileSync(path.resolve(cwd, file), "utf8")])),
  );
}

/** Returns how many workers the runner itself starts for `files`. */
function countRunnerWorkers(files: ReadonlyArray<string>): number {
  return Math.max(1, Math.min(files.length, os.availableParallelism() - 1));
}
