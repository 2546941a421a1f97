import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { isPassingRun } from "../../../core/mutation/cold/cold-run.ts";
import { getSkippedTestNotices } from "../../../core/mutation/cold/failing-baseline.ts";
import { listSourcedMutants } from "../../../core/mutation/model/planned-mutant.ts";
import type { Notice, TestFileDependencies, WarmConclusion } from "../../../core/mutation/model/result.ts";
import { WHOLE_SUITE } from "../../../core/mutation/model/test-run.ts";
import { NEEDS_COLD_RUN } from "../../../core/mutation/verdicts/final-verdicts.ts";
import {
  collectDependencies,
  concludeAndExplain,
  listDemotedPassingTests,
  type RecordingSummary,
  summarizeRecording,
} from "../../../core/mutation/warm/conclude.ts";
import { getWarmNotices } from "../../../core/mutation/warm/notices.ts";
import { sortQueue } from "../../../core/mutation/warm/order.ts";
import { testQueuedMutants } from "../../../core/mutation/warm/test-mutants.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { Progress } from "../../platform/progress.ts";
import { getSecretTracker } from "../../secrets/tracker.ts";
import { VerdictCache } from "../cache/verdict-cache.ts";
import type { ColdEngine } from "../cold/engine.ts";
import { TimingSink } from "../progress/timings.ts";
import type { MutantPlan, TestSuite } from "../suite/suite.ts";
import type { RecordedSuite } from "./record-coverage.ts";
import { WarmUnavailable } from "./worker-process.ts";

/** What is known of a suite before the cold phase. */
export interface WarmResult {
  /** By mutant index. */
  readonly conclusions: ReadonlyArray<WarmConclusion>;
  readonly uses: TestFileDependencies;
  readonly notices: ReadonlyArray<Notice>;
  /** The suite's test files, if the runner has listed them one by one. */
  readonly testFiles?: ReadonlyArray<string> | undefined;
}

/** Tests every mutant that a warm worker can decide, and returns for the others which test files must run cold. */
export const runWarmPhase = Effect.fn("runWarmPhase")(function* (
  { project, runner, cold }: TestSuite,
  { workspace, usesBuild, state, instrumentation, unaffectedFiles, workerCount, runSchedules }: RecordedSuite,
): Effect.fn.Return<WarmResult, ProbeError | WarmUnavailable> {
  const { mutants } = instrumentation;
  const summary = summarizeRecording(state);
  yield* requireUsableBaseline(cold, summary, unaffectedFiles.size);

  (yield* VerdictCache).trackSuite({ suiteKey: runner.dir, state, mutants, usesBuild });
  sortQueue(state);
  const { report } = yield* Progress;
  const reportRun = (): Effect.Effect<void> =>
    report({
      phase: "Judging",
      done: Math.max(0, mutants.length - state.queue.length - workerCount),
      total: mutants.length,
    });
  yield* runSchedules(workerCount, () => testQueuedMutants(state), reportRun);

  const secrets = getSecretTracker(project);
  // What a build has just made from the sources holds no more than the files that the build read.
  if (!usesBuild) secrets.recordUsedFiles(new Set(state.files.flatMap(({ usedFiles }) => [...usedFiles])));
  const { redactText, redactSample } = secrets.getRedactor();
  const { recordFallback } = yield* TimingSink;
  for (const { path, tier, fallbackReason } of state.files) {
    if (tier !== "warm") recordFallback({ file: path, to: tier, reason: redactText(fallbackReason) });
  }
  // The cold engine knows a test by its masked name.
  cold.markTestsPassing(
    listDemotedPassingTests(state).map((test) => ({ ...test, name: maskSecrets(test.name, workspace.secrets) })),
  );

  // A build can inline what has no switch, such as a `const enum`, into tests that never load its file.
  const outsideTestRuns = new Set([
    ...instrumentation.readMutantsOutsideTestRuns(),
    ...(usesBuild ? instrumentation.uninstrumented : []),
  ]);
  const testFiles = [...state.files.map(({ path }) => path), ...unaffectedFiles];
  return {
    conclusions: mutants.map((mutant, index) => {
      const analyzeInfection = instrumentation.infectionAnalyses[index]!;
      return concludeAndExplain(
        state,
        { mutant, index, ranOutsideTestRuns: outsideTestRuns.has(index), analyzeInfection },
        redactSample,
      );
    }),
    uses: usesBuild || outsideTestRuns.size > 0 ? new Map() : collectDependencies(state),
    notices: [
      ...getWarmNotices(state, workerCount, outsideTestRuns),
      ...getSkippedTestNotices(summary.skippedTestCount, workspace.describeWithheld),
    ],
    testFiles: testFiles.includes(WHOLE_SUITE) ? undefined : testFiles,
  };
});

/** The test files that do not pass warm must pass cold, and some test must exist. Otherwise the whole suite decides. */
const requireUsableBaseline = Effect.fnUntraced(function* (
  cold: ColdEngine,
  { coldFiles, hasHangingFile, executedTestCount }: RecordingSummary,
  unaffectedFileCount: number,
): Effect.fn.Return<void, ProbeError | WarmUnavailable> {
  if (hasHangingFile) cold.expectHang();
  if (coldFiles.length > 0) {
    const baseline = yield* cold.getBaseline(coldFiles);
    if (isPassingRun(baseline)) return;
    yield* cold.requirePassingBaseline(baseline.outcome === "timed-out" ? coldFiles : undefined);
    return yield* new WarmUnavailable({ reason: "some test files pass only together with the others" });
  }
  if (executedTestCount > 0 || unaffectedFileCount > 0) return;
  yield* cold.requirePassingBaseline();
  return yield* new WarmUnavailable({ reason: "a warm worker finds no tests" });
});

/** Leaves every mutant of `plan` to cold runs of the whole suite. The summary gives `reason`, if there is one. */
export const fallBackToCold = Effect.fnUntraced(function* (
  { project }: TestSuite,
  plan: MutantPlan,
  reason: string | undefined,
): Effect.fn.Return<WarmResult, ProbeError> {
  const conclusions = listSourcedMutants(yield* plan).map(() => NEEDS_COLD_RUN);
  if (reason === undefined || conclusions.length === 0) return { conclusions, uses: new Map(), notices: [] };
  const redactedReason = getSecretTracker(project).getRedactor().redactText(reason);
  (yield* TimingSink).recordFallback({ file: WHOLE_SUITE, to: "cold", reason: redactedReason });
  const message = `Every mutant ran cold, which is slower: ${reason}.`;
  return { conclusions, uses: new Map(), notices: [{ kind: "fallback", message }] };
});
