import { sumNumbers } from "../../collections/sum.ts";
import type { Verdict } from "../model/result.ts";
import {
  type SideEffect,
  type CoverageRecording,
  NO_MUTANT,
  OUTSIDE_TESTS,
  type RecordedTest,
  type OperandSample,
  type TestRunRequest,
  type TestRunResult,
  type RunMetrics,
} from "../model/test-run.ts";
import { FIRST_RUN_TIMEOUT_MS, getWarmTimeoutMs } from "../model/timeouts.ts";

/** What the scheduler asks of the shell: a test run, or a new worker for the test file with that index. */
export type ScheduleStep = TestRunRequest | { readonly restartWorkerFor: number };

/** The work of one worker slot, as a generator. The shell answers each test run with its result. */
export type Schedule<A> = Generator<ScheduleStep, A, TestRunResult | undefined>;

/** What is known of one test file. */
export interface TestFileState {
  readonly id: number;
  /** Relative to `cwd`, or `WHOLE_SUITE`. */
  readonly path: string;
  /** Where it runs: in a reused worker, in a new worker each time, or through the runner's own command. */
  tier: "warm" | "fresh" | "cold";
  /** Why `tier` is not `warm`. */
  fallbackReason: string;
  /** Whether it does not terminate in a warm worker, even with no mutant. */
  hangs: boolean;
  realTime: boolean;
  baseline: RunMetrics | undefined;
  recording: CoverageRecording | undefined;
  readonly sideEffects: Set<SideEffect>;
  /** The files that any of its runs has loaded or read. */
  readonly usedFiles: Set<string>;
  /** The mutants with which the whole file has passed. */
  readonly passedMutants: Set<number>;
  /** The names of the tests that fail nondeterministically, and so kill no mutant. */
  readonly flakyTests: Set<string>;
  /** The names of the tests that failed once with no mutant, and so must fail more often to kill. */
  readonly suspectTests: Set<string>;
  /** The tests that fail, or take another path, without the tests before them. */
  readonly orderDependentTests: Set<number>;
  /** The subsets of tests, as joined indexes, that have passed unmutated without the others. */
  readonly independentSubsets: Set<string>;
  /** How many controls have passed, by test. The key `OUTSIDE_TESTS` counts those of the whole file. */
  readonly passedControlCounts: Map<number, number>;
  diagnosisCount: number;
  /** A moving average, from 0 to 1, of how often its runs kill. */
  killRate: number;
  /** The duration of its shortest run so far, and of the shortest in which the whole file passed. */
  readonly minDurationMs: { anyRun: number; wholeFile: number };
}

/** The tests of one file that execute a mutant's code. */
export interface MutantCoverage {
  readonly tests: number[];
  /** Those in which the mutant may change a value. */
  readonly differing: number[];
  /** Those in which it was observed to. */
  readonly changed: number[];
  /** Whether its value could not always be computed. */
  undetermined: boolean;
  readonly samples: OperandSample[];
}

/** The mutable state that all worker slots of one suite share. Mutants are identified by their index. */
export interface SchedulerState {
  readonly files: ReadonlyArray<TestFileState>;
  /** For each mutant, its coverage by test file. */
  readonly coverage: ReadonlyArray<Map<TestFileState, MutantCoverage>>;
  /** The mutants that wait for a worker. */
  readonly queue: number[];
  /** The final warm verdicts: Killed, Timeout, and Ignored for a blocked write. */
  readonly verdicts: Map<number, Verdict>;
  /** The test that last failed with each mutant, or the file that did not terminate. */
  readonly killers: Map<number, { readonly file: TestFileState; readonly test: number }>;
  /** The test files that must run cold for each mutant. */
  readonly coldFiles: Map<number, Set<TestFileState>>;
  /** By source position, whether a package prints its warning every time. Warnings of the recording count as such. */
  readonly repeatingWarnings: Map<string, boolean>;
  /** The mutants that have no switch. */
  readonly uninstrumented: ReadonlySet<number>;
  /** The mutants whose survival only a rewritten source file can prove. */
  readonly requiresRewrite: ReadonlySet<number>;
}

const INITIAL_KILL_RATE = 0.5;
/** The most that loading a test file is taken to cost in a worker that has loaded it before. */
const MAX_RELOAD_MS = 200;

/** @param files `unsupportedReason` says why a file cannot run warm at all. */
export function createSchedulerState(
  files: ReadonlyArray<{ readonly path: string; readonly unsupportedReason?: string | undefined }>,
  mutantCount: number,
  uninstrumented: Iterable<number>,
  requiresRewrite: Iterable<number> = [],
): SchedulerState {
  return {
    files: files.map(({ path, unsupportedReason }, id) => ({
      id,
      path,
      tier: unsupportedReason === undefined ? "warm" : "cold",
      fallbackReason: unsupportedReason ?? "",
      hangs: false,
      realTime: false,
      baseline: undefined,
      recording: undefined,
      sideEffects: new Set(),
      usedFiles: new Set(),
      passedMutants: new Set(),
      flakyTests: new Set(),
      suspectTests: new Set(),
      orderDependentTests: new Set(),
      independentSubsets: new Set(),
      passedControlCounts: new Map(),
      diagnosisCount: 0,
      killRate: INITIAL_KILL_RATE,
      minDurationMs: { anyRun: Infinity, wholeFile: Infinity },
    })),
    coverage: Array.from({ length: mutantCount }, () => new Map()),
    queue: Array.from({ length: mutantCount }, (_, index) => index),
    verdicts: new Map(),
    killers: new Map(),
    coldFiles: new Map(),
    repeatingWarnings: new Map(),
    uninstrumented: new Set(uninstrumented),
    requiresRewrite: new Set(requiresRewrite),
  };
}

export function hasAnySideEffect(file: TestFileState, ...sideEffects: SideEffect[]): boolean {
  return sideEffects.some((sideEffect) => file.sideEffects.has(sideEffect));
}

/** Returns true if `file` uses a resource that two concurrent runs would share. */
export function isExclusive(file: TestFileState): boolean {
  return hasAnySideEffect(file, "writes", "spawns", "port");
}

/** Returns true if `file.usedFiles` is complete: the file was recorded, and runs no code that its worker cannot observe. */
export function hasCompleteDependencies(file: TestFileState): boolean {
  return file.recording !== undefined && !hasAnySideEffect(file, "spawns", "kept-module");
}

export function deferToColdRun(state: SchedulerState, mutant: number, file: TestFileState): void {
  state.coldFiles.getOrInsert(mutant, new Set()).add(file);
}

export function getSilenceTimeoutMs({ baseline, recording }: TestFileState): number {
  return baseline === undefined
    ? FIRST_RUN_TIMEOUT_MS
    : getWarmTimeoutMs(baseline.ms, recording?.maxTestTimeoutMs ?? 0);
}

/** Returns the recorded duration of the tests of `file`. It excludes loading, for which a first run may wait on a compiler. */
export function getRecordedTestsMs(file: TestFileState): number {
  return file.recording!.tests.reduce((total, { ms }) => total + ms, 1);
}

/** Scales the baseline of `file` to a run of only `tests`. */
function estimateBaseline(
  file: TestFileState,
  { ms, skippedMs, ticks }: RunMetrics,
  tests: TestRunRequest["tests"],
): RunMetrics {
  const recorded = file.recording!.tests;
  const sumTicks = (subset: ReadonlyArray<RecordedTest | undefined>): number =>
    sumNumbers(subset.map((test) => test?.ticks ?? 0));
  const omittedTicks = tests === undefined ? 0 : sumTicks(recorded) - sumTicks(tests.map((test) => recorded[test]));
  const estimatedMs = Math.min(ms, file.minDurationMs.wholeFile, getRecordedTestsMs(file) + MAX_RELOAD_MS);
  return { ms: estimatedMs, skippedMs, ticks: ticks - omittedTicks };
}

/** Requests one run of `file`. Without `overrides` it is an unmutated run of the whole file. */
export function* runTestFile(file: TestFileState, overrides: Partial<TestRunRequest>): Schedule<TestRunResult> {
  const result = (yield {
    file: file.id,
    mutant: NO_MUTANT,
    record: false,
    needsNewWorker: file.tier === "fresh",
    exclusive: isExclusive(file),
    realTime: file.realTime,
    ignoredTestNames: [...file.flakyTests],
    baseline: file.baseline && estimateBaseline(file, file.baseline, overrides.tests),
    silenceTimeoutMs: getSilenceTimeoutMs(file),
    ...overrides,
  })!;
  for (const usedFile of result.usedFiles) file.usedFiles.add(usedFile);
  const { minDurationMs } = file;
  const passed = result.status === "passed";
  if (passed || (result.status === "failed" && result.failures[0]!.test !== OUTSIDE_TESTS)) {
    minDurationMs.anyRun = Math.min(minDurationMs.anyRun, result.ms);
  }
  if (passed && overrides.tests === undefined) minDurationMs.wholeFile = Math.min(minDurationMs.wholeFile, result.ms);
  return result;
}
