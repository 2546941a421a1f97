import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type * as Scope from "effect/Scope";
import { memoize } from "../../../core/collections/memoize.ts";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { NO_MUTANT, type TestRunRequest, type TestRunResult } from "../../../core/mutation/model/test-run.ts";
import { classifyWork } from "../../../core/mutation/model/timings.ts";
import type { Schedule } from "../../../core/mutation/warm/scheduler-state.ts";
import { failIfDiskFull } from "../../platform/file-operations.ts";
import { isInside, getRelativePath } from "../../platform/paths.ts";
import { createWeightedSemaphore } from "../../platform/weighted-semaphore.ts";
import type { HostTestSuite } from "../../worker/protocol/adapter.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { TimingSink } from "../progress/timings.ts";
import { sanitizeFailureMessage } from "../runners/failure-messages.ts";
import type { WarmUnavailable } from "./worker-process.ts";
import type { OpenWorker, WarmWorker } from "./workers.ts";

type PoolEffect<A> = Effect.Effect<A, ProbeError | WarmUnavailable>;

/** Runs one schedule in each of the first `slotCount` slots until all have ended. `onTestRun` runs after each test run. */
export type RunSchedules = (
  slotCount: number,
  createSchedule: () => Schedule<void>,
  onTestRun?: () => Effect.Effect<void>,
) => PoolEffect<void>;

export interface WorkerPoolOptions {
  readonly workspace: Workspace;
  readonly listing: HostTestSuite;
  readonly openWorker: OpenWorker;
  readonly workerCount: number;
  readonly mutantCount: number;
  /** Receives the absolute path of each file that a test run uses. */
  readonly onFileUsed: (file: string) => void;
}

/**
 * Creates `workerCount` slots, each of which keeps one worker for each group of test files. A slot takes no work until its
 * first worker is ready, so a short run does not wait for a worker that it does not need.
 */
export const createWorkerPool = Effect.fnUntraced(function* (
  options: WorkerPoolOptions,
): Effect.fn.Return<RunSchedules, never, Scope.Scope> {
  const { workspace, listing, openWorker, mutantCount } = options;
  const { recordWork } = yield* TimingSink;
  const workers = new Map<string, WarmWorker>();
  const normalizeResult = createResultNormalizer(options);

  const getWorker = (key: string, group: number, slotIndex: number): PoolEffect<WarmWorker> =>
    workers.has(key)
      ? Effect.succeed(workers.get(key)!)
      : // Runners number their workers from 1.
        Effect.tap(openWorker(listing.groups[group]!, slotIndex + 1, mutantCount), (worker) =>
          Effect.sync(() => workers.set(key, worker)),
        );

  const closeWorker = (key: string): Effect.Effect<void> => {
    const worker = workers.get(key);
    workers.delete(key);
    return worker?.close ?? Effect.void;
  };

  const runRequest = (slotIndex: number, request: TestRunRequest): PoolEffect<TestRunResult> => {
    const { path, groupIndex, spec } = listing.files[request.file]!;
    const startMs = performance.now();
    const key = `${slotIndex} ${request.needsNewWorker ? "new" : groupIndex}`;
    const run = Effect.flatMap(getWorker(key, groupIndex, slotIndex), (worker) => worker.run(request, spec));
    return Effect.flatMap(run, ({ result, isWorkerLost }) => {
      recordWork(path, classifyWork(request, result), performance.now() - startMs, result.testsMs);
      const finish = Effect.as(
        isWorkerLost || request.needsNewWorker ? closeWorker(key) : Effect.void,
        normalizeResult(result),
      );
      const failedUnmutated = request.mutant === NO_MUTANT && result.status !== "passed";
      return failedUnmutated ? Effect.andThen(failIfDiskFull(workspace.root), finish) : finish;
    });
  };

  const firstGroup = listing.files.find(({ unsupportedReason }) => unsupportedReason === undefined)?.groupIndex;
  const prepareSlot = (slotIndex: number): PoolEffect<unknown> =>
    firstGroup === undefined ? Effect.void : getWorker(`${slotIndex} ${firstGroup}`, firstGroup, slotIndex);
  const slotIndexes = Array.from({ length: options.workerCount }, (_, index) => index);
  const preparations = yield* Effect.forEach(slotIndexes, (slotIndex) =>
    Effect.forkScoped(prepareSlot(slotIndex), { startImmediately: true }),
  );

  return (slotCount, createSchedule, onTestRun = () => Effect.void) => {
    const withPermits = createWeightedSemaphore(slotCount);
    // The copy is restored only while no other test run uses it.
    const runAndRestore = (slotIndex: number, request: TestRunRequest): PoolEffect<TestRunResult> => {
      const restoreCopy = (result: TestRunResult): PoolEffect<TestRunResult> => Effect.as(workspace.restore(), result);
      const run = (): PoolEffect<TestRunResult> => runRequest(slotIndex, request);
      if (request.exclusive) {
        return withPermits(Infinity, () =>
          Effect.flatMap(run(), (result) => (mayHaveWritten(result) ? restoreCopy(result) : Effect.succeed(result))),
        );
      }
      return Effect.flatMap(withPermits(1, run), (result) =>
        mayHaveWritten(result) ? withPermits(Infinity, () => restoreCopy(result)) : Effect.succeed(result),
      );
    };
    const runSlot = Effect.fnUntraced(function* (slotIndex: number, queueDrained: Deferred.Deferred<void>) {
      const awaitWorker = Effect.as(Fiber.join(preparations[slotIndex]!), true);
      if (!(yield* Effect.raceFirst(awaitWorker, Effect.as(Deferred.await(queueDrained), false)))) return;
      const schedule = createSchedule();
      let next = schedule.next();
      while (!next.done) {
        if ("restartWorkerFor" in next.value) {
          yield* closeWorker(`${slotIndex} ${listing.files[next.value.restartWorkerFor]!.groupIndex}`);
          next = schedule.next();
        } else {
          next = schedule.next(yield* runAndRestore(slotIndex, next.value));
          yield* onTestRun();
        }
      }
      yield* Deferred.succeed(queueDrained, undefined);
    });
    return Effect.flatMap(Deferred.make<void>(), (queueDrained) =>
      Effect.forEach(slotIndexes.slice(0, slotCount), (slotIndex) => runSlot(slotIndex, queueDrained), {
        concurrency: "unbounded",
        discard: true,
      }),
    );
  };
});

function mayHaveWritten({ sideEffects }: TestRunResult): boolean {
  return sideEffects.includes("writes") || sideEffects.includes("spawns");
}

/** Returns a function that makes the paths of a worker's result relative to `cwd`, and its messages fit for a report. */
function createResultNormalizer({
  workspace,
  onFileUsed,
}: WorkerPoolOptions): (result: TestRunResult) => TestRunResult {
  // A linked package lies in the original project.
  const toRelativePath = memoize((file) =>
    getRelativePath(isInside(workspace.root, file) ? workspace.cwd : workspace.originalCwd, file),
  );
  const normalizeFile = <T extends { readonly file?: string | undefined }>(test: T): T =>
    test.file === undefined ? test : { ...test, file: toRelativePath(test.file) };
  return (result) => {
    for (const file of result.usedFiles) onFileUsed(file);
    const failures = result.failures.map((failure) => ({
      ...normalizeFile(failure),
      message: sanitizeFailureMessage(workspace, failure.message),
    }));
    const recording = result.recording && { ...result.recording, tests: result.recording.tests.map(normalizeFile) };
    return { ...result, failures, usedFiles: result.usedFiles.map(toRelativePath), ...(recording && { recording }) };
  };
}
