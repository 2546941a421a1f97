import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { isPassingRun } from "../../../core/mutation/cold/cold-run.ts";
import {
  type BaselineFailure,
  diagnoseFailedFiles,
  findWidespreadFailures,
  recordTestFiles,
} from "../../../core/mutation/warm/record.ts";
import { createSchedulerState, type SchedulerState } from "../../../core/mutation/warm/scheduler-state.ts";
import { getRelativePath } from "../../platform/paths.ts";
import { Progress } from "../../platform/progress.ts";
import type { HostTestSuite } from "../../worker/protocol/adapter.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { VerdictCache } from "../cache/verdict-cache.ts";
import type { TestSuite } from "../suite/suite.ts";
import type { RunnerHost } from "./host.ts";
import type { SuiteInstrumentation } from "./instrument-copy.ts";
import { createWorkerPool, type RunSchedules } from "./worker-pool.ts";
import type { WarmUnavailable } from "./worker-process.ts";
import type { OpenWorker } from "./workers.ts";

/** A runner that has loaded the instrumented project. */
export interface StartedRunner {
  readonly workspace: Workspace;
  readonly host: RunnerHost;
  readonly openWorker: OpenWorker;
  readonly listing: HostTestSuite;
  /** Whether the tests run on what a build made from the sources. */
  readonly usesBuild: boolean;
}

export interface RecordedSuite extends Pick<StartedRunner, "workspace" | "usesBuild"> {
  readonly state: SchedulerState;
  readonly instrumentation: SuiteInstrumentation;
  /** The test files that `state` omits, because the cache shows that these mutants cannot affect them. */
  readonly unaffectedFiles: ReadonlySet<string>;
  readonly workerCount: number;
  readonly runSchedules: RunSchedules;
}

/** Runs each test file once with no mutant, which gives its baseline and the tests that reach each mutant. */
export const recordCoverage = Effect.fn("recordCoverage")(function* (
  { project, runner, options, cold }: TestSuite,
  { workspace, host, openWorker, listing, usesBuild }: StartedRunner,
  instrumentation: SuiteInstrumentation,
): Effect.fn.Return<RecordedSuite, ProbeError | WarmUnavailable, Scope.Scope> {
  const { mutants, texts } = instrumentation;
  const allFiles = listing.files.map((file) => ({
    ...file,
    path: file.path && getRelativePath(workspace.cwd, file.path),
  }));
  const unaffectedFiles = (yield* VerdictCache).findUnaffectedTestFiles(runner.dir, allFiles, new Set(texts.keys()));
  const files = allFiles.filter((file) => !unaffectedFiles.has(file.path));
  const state = createSchedulerState(
    files,
    mutants.length,
    instrumentation.uninstrumented,
    instrumentation.requiresRewrite,
  );

  const workerCount = listing.serial ? 1 : options.jobs;
  const usedFiles = new Set<string>();
  const runInPool = yield* createWorkerPool({
    workspace,
    listing: { ...listing, files },
    openWorker,
    workerCount,
    mutantCount: mutants.length,
    onFileUsed: (file) => void usedFiles.add(file.replaceAll(path.sep, "/")),
  });
  const runSchedules: RunSchedules = (...args) => host.failIfEnded(runInPool(...args));

  const pendingFiles = state.files.filter(({ tier }) => tier !== "cold");
  const failures: BaselineFailure[] = [];
  const { report } = yield* Progress;
  const progress = { phase: "Recording", done: 0, total: pendingFiles.length };
  const reportFile = (): Effect.Effect<void> => report({ ...progress, done: ++progress.done });
  yield* report(progress);
  yield* runSchedules(workerCount, () => recordTestFiles(state, pendingFiles, failures, true), reportFile);
  const failedFiles = findWidespreadFailures(failures);
  if (failedFiles !== undefined) {
    // End the run now if they fail cold too, before time is spent on diagnosing them.
    if (!isPassingRun(yield* cold.getBaseline(failedFiles))) yield* cold.requirePassingBaseline();
    yield* runSchedules(workerCount, () => recordTestFiles(state, pendingFiles, failures), reportFile);
  }
  yield* runSchedules(1, () => diagnoseFailedFiles(state, failures));
  yield* host.checkGuardEvents;
  yield* rejectLoadedOriginals(project.cwd, [...texts.keys()], usedFiles.union(host.loadedModules));
  return { workspace, usesBuild, state, instrumentation, unaffectedFiles, workerCount, runSchedules };
});

/** An absolute path in the runner's configuration can lead tests to an original source, in which they would see no mutant. */
function rejectLoadedOriginals(
  cwd: string,
  sources: ReadonlyArray<string>,
  loaded: ReadonlySet<string>,
): Effect.Effect<void, ProbeError> {
  const listModuleIds = (file: string): string[] => [file, `/@fs${file}`, `/@fs/${file}`, `file://${file}`];
  const original = sources.find((file) =>
    listModuleIds(path.resolve(cwd, file).replaceAll(path.sep, "/")).some((id) => loaded.has(id)),
  );
  if (original === undefined) return Effect.void;
  return new ProbeError({
    code: "outside-copy",
    message: `Cannot mutate ${original}: the tests load it from the original project, not from probe's copy`,
    next: "Make the alias or path that leads there relative to its configuration file, as with import.meta.url.",
  });
}
