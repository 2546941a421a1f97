import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as path from "node:path";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  applyCachedResults,
  collectCacheRecords,
  findUnaffectedTestFiles,
  type SuiteRecording,
} from "../../../core/mutation/cache/records.ts";
import { redactCacheContents } from "../../../core/mutation/cache/redact-results.ts";
import { type CacheContents, EMPTY_CACHE, type ProjectSnapshot } from "../../../core/mutation/cache/contents.ts";
import {
  createImplicitDependencyTest,
  isCacheableVerdict,
  selectValidEntries,
} from "../../../core/mutation/cache/validity.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { extractVerdict, type Verdict } from "../../../core/mutation/model/result.ts";
import { hasCompleteDependencies } from "../../../core/mutation/warm/scheduler-state.ts";
import { runInBatches, tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import type { Project } from "../../project/project.ts";
import { getSecretTracker } from "../../secrets/tracker.ts";
import type { PipelineOutcome } from "../suite/suite.ts";
import { getCacheFile, readCacheFile, writeCacheFile } from "./file.ts";
import { addPackageDigests, findPackagePrefix, markUnstableFiles, takeSnapshot } from "./snapshot.ts";

/** File timestamps come from a clock that lags by up to one tick. */
const CLOCK_TOLERANCE_MS = 20;
/** With no cache file to validate, the snapshot waits until the runner has been started. */
const SNAPSHOT_DELAY_MS = 300;

export interface VerdictCache {
  /** The results of earlier runs that are still valid. */
  readonly contents: CacheContents;
  /** Returns the paths of those of a suite's `testFiles` that no mutant of `mutatedFiles` can affect. */
  readonly findUnaffectedTestFiles: (
    suiteKey: string,
    testFiles: ReadonlyArray<{ readonly path: string }>,
    mutatedFiles: ReadonlySet<string>,
  ) => ReadonlySet<string>;
  /** Adds the cached results to a recorded suite's state, and stores whatever that state holds when the cache closes. */
  readonly trackSuite: (recording: SuiteRecording) => void;
  /** Marks the run's file dependencies as unknown, so that any change invalidates its cached verdicts. */
  readonly markDependenciesUnknown: () => void;
  /** Returns the verdict stored under `key`, or else runs `compute` and stores its verdict. */
  readonly getOrCompute: <E>(key: string, compute: Effect.Effect<Verdict, E>) => Effect.Effect<Verdict, E>;
  /** Stores the final verdicts and notices of a run. */
  readonly recordOutcome: (outcome: PipelineOutcome) => void;
}

export const DISABLED_CACHE: VerdictCache = {
  contents: EMPTY_CACHE,
  findUnaffectedTestFiles: () => new Set(),
  trackSuite: () => {},
  markDependenciesUnknown: () => {},
  getOrCompute: (_, compute) => compute,
  recordOutcome: () => {},
};

/** The cache of the running pipeline. */
export const VerdictCache = Context.Reference("probe/VerdictCache", { defaultValue: () => DISABLED_CACHE });

/** Opens the cache under `.probe/local`, and writes it when the scope closes for any reason. Its errors are ignored. */
export const openVerdictCache = Effect.fn("openVerdictCache")(function* (
  project: Project,
  options: MutationRunOptions,
): Effect.fn.Return<VerdictCache, never, Scope.Scope> {
  const { cwd } = project;
  const startMs = Date.now() - CLOCK_TOLERANCE_MS;
  const file = getCacheFile(options);
  const stored = yield* readCacheFile(file);
  const readSnapshot = runInBatches("read the project", takeSnapshot(project, options));
  const snapshotFiber = yield* Effect.forkScoped(stored ? readSnapshot : Effect.delay(readSnapshot, SNAPSHOT_DELAY_MS));
  const validateStored = (earlier: CacheContents) =>
    Effect.flatMap(Fiber.join(snapshotFiber), (snapshot) => validateCache(cwd, earlier, snapshot));
  const contents = stored ? yield* Effect.orElseSucceed(validateStored(stored), () => EMPTY_CACHE) : EMPTY_CACHE;

  const recordings: SuiteRecording[] = [];
  const verdicts = new Map(contents.verdicts);
  let { hasCompleteDependencies: isComplete, notices, runner } = contents;
  const storeVerdict = (key: string, verdict: Verdict): void => {
    if (isCacheableVerdict(verdict)) verdicts.set(key, extractVerdict(verdict));
  };

  const writeCache = Effect.gen(function* () {
    if (recordings.length === 0 && verdicts.size === contents.verdicts.size) return;
    const initialSnapshot = yield* Fiber.join(snapshotFiber);
    const testFiles = recordings.flatMap(({ state }) => state.files);
    const loadedPackages = testFiles.flatMap(({ usedFiles }) =>
      [...usedFiles].flatMap((used) => findPackagePrefix(used) ?? []),
    );
    const packages = [...new Set([...contents.packages, ...loadedPackages])];
    const updated: CacheContents = {
      snapshot: yield* tryFileOperation("check the project", () =>
        addPackageDigests(cwd, markUnstableFiles(cwd, initialSnapshot, startMs), packages),
      ),
      packages,
      hasCompleteDependencies:
        isComplete && recordings.every(({ usesBuild }) => !usesBuild) && testFiles.every(hasCompleteDependencies),
      tests: new Map([
        ...contents.tests,
        ...recordings.flatMap((recording) => collectCacheRecords(recording, contents.tests)),
      ]),
      verdicts,
      notices,
      runner,
    };
    yield* writeCacheFile(cwd, file, redactCacheContents(updated, getSecretTracker(project).getRedactor().redactText));
  });
  yield* Effect.addFinalizer(() => Effect.ignore(writeCache));

  return {
    contents,
    findUnaffectedTestFiles: (suiteKey, testFiles, mutatedFiles) =>
      findUnaffectedTestFiles(suiteKey, testFiles, mutatedFiles, contents.tests),
    trackSuite(recording) {
      applyCachedResults(recording, contents.tests);
      recordings.push(recording);
    },
    markDependenciesUnknown: () => void (isComplete = false),
    getOrCompute: (key, compute) =>
      contents.verdicts.has(key)
        ? Effect.succeed(contents.verdicts.get(key)!)
        : Effect.tap(compute, (verdict) => Effect.sync(() => storeVerdict(key, verdict))),
    recordOutcome(outcome) {
      if (outcome.mutants.length === 0) return;
      for (const mutant of outcome.mutants) storeVerdict(mutant.id, mutant);
      notices = [...new Map([...notices, ...outcome.notices()].map((notice) => [notice.message, notice])).values()];
      runner = outcome.runner;
    },
  };
});

function validateCache(
  cwd: string,
  stored: CacheContents,
  snapshot: ProjectSnapshot,
): Effect.Effect<CacheContents, ProbeError> {
  const readText = (file: string): string => readTextIfExists(path.resolve(cwd, file)) ?? "";
  return tryFileOperation("check the cache", () =>
    selectValidEntries(
      stored,
      addPackageDigests(cwd, snapshot, stored.packages),
      createImplicitDependencyTest(snapshot, readText),
    ),
  );
}
