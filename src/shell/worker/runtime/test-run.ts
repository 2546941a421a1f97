import { getHeapStatistics } from "node:v8";
import { SWITCH_GLOBAL } from "../../../core/mutation/instrument/text-patch.ts";
import type {
  SideEffect,
  RunStatus,
  TestRunFailure,
  RecordedTest,
  TestRunRequest,
  TestRunResult,
} from "../../../core/mutation/model/test-run.ts";
import { NO_MUTANT, OUTSIDE_TESTS } from "../../../core/mutation/model/test-run.ts";
import type { RunnerAdapter, TestRunListener, WorkerArguments } from "../protocol/adapter.ts";
import type { WorkerClock } from "./clock.ts";
import { loopGuard } from "./loop-guard.ts";
import { drainMutantLog, setTestRunVariable } from "./child-switch.ts";
import type { CoverageRecorder } from "../recording/recorder.ts";
import { ValueComparison } from "../recording/value-comparison.ts";
import { getCallSites } from "../isolation/stack.ts";
import { setSwitch } from "./switch.ts";

/** The worker's state that persists across test runs. */
export interface WorkerState {
  readonly workerArguments: WorkerArguments;
  readonly adapter: RunnerAdapter;
  readonly clock: WorkerClock;
  readonly recorder: CoverageRecorder;
  readonly sideEffects: Set<SideEffect>;
  /** The source of the instrumented functions that tests converted to strings. */
  readonly stringifiedFunctions: Set<string>;
  /** The call sites at which packages logged warnings. */
  readonly warnings: Set<string>;
  /** The files that the current test run loaded or read. */
  readonly usedFiles: Set<string>;
  /** Tells the shell that the test run is making progress. */
  sendHeartbeat(): void;
  /** Reverts all state that the test run changed. */
  restore(): void;
}

const MAX_HEAP_BYTES = 400 * 2 ** 20;
const MAX_MESSAGE_LENGTH = 10_000;
const HEARTBEAT_INTERVAL_MS = 250;
/** A test run counts as non-terminating once it has skipped this much time beyond a multiple of its baseline's. */
const MAX_EXTRA_SKIPPED_MS = 600_000;
const SKIPPED_TIME_MULTIPLIER = 3;

/** The used files that were already reported to the shell, by test file index. */
const reportedFilesByTestFile = new Map<number, Set<string>>();

/**
 * Executes `request` on the test file `file`. If `isWorkerUnusable` is true, the runner never returned and the worker
 * cannot execute another test run.
 */
export async function executeTestRun(
  state: WorkerState,
  request: TestRunRequest,
  file: unknown,
): Promise<{ result: TestRunResult; isWorkerUnusable: boolean }> {
  const { adapter, clock, recorder, sideEffects, workerArguments } = state;
  const { mutantLogFile } = workerArguments;
  const failures: TestRunFailure[] = [];
  const tests: Array<{ -readonly [K in keyof RecordedTest]: RecordedTest[K] }> = [];
  const selectedTests = request.tests && new Set(request.tests);
  const startTime = clock.now();
  let status: RunStatus | undefined;
  let reached = false;
  let maxTestTimeoutMs = 0;
  let lastHeartbeatTime = startTime;
  let currentTest: { testIndex: number; ticks: number } | undefined;
  const getTotalTicks = (): number => loopGuard.getTickCount() + recorder.getMaxEvaluationCount();

  const abortRun = (abortStatus: RunStatus, message: string): void => {
    if (status === undefined && failures.length === 0) failures.push({ test: OUTSIDE_TESTS, name: "", message });
    status ??= failures[0]!.message === message ? abortStatus : "failed";
  };
  const listener: TestRunListener = {
    selectedTests,
    declareTest(testIndex, name, timeoutMs, file) {
      tests[testIndex] = { name, file, ran: false, ms: 0, ticks: 0, trace: 0 };
      if (timeoutMs > maxTestTimeoutMs) maxTestTimeoutMs = timeoutMs;
      return selectedTests?.has(testIndex) ?? true;
    },
    onTestStart(testIndex, isSerial) {
      const now = clock.now();
      tests[testIndex]!.ran = true;
      tests[testIndex]!.ms = -now;
      if (request.record && isSerial) {
        recorder.switchToTest(testIndex);
        currentTest = { testIndex, ticks: getTotalTicks() };
      }
      if (now - lastHeartbeatTime < HEARTBEAT_INTERVAL_MS) return;
      lastHeartbeatTime = now;
      state.sendHeartbeat();
    },
    onTestEnd(testIndex) {
      tests[testIndex]!.ms += clock.now();
      if (request.record) tests[testIndex]!.trace = recorder.switchToTest(OUTSIDE_TESTS);
      if (currentTest?.testIndex === testIndex) tests[testIndex]!.ticks = getTotalTicks() - currentTest.ticks;
    },
    onFailure(testIndex, message) {
      const name = tests[testIndex]?.name ?? "";
      if (status === undefined && !request.ignoredTestNames.includes(name))
        failures.push({
          test: testIndex,
          name,
          file: tests[testIndex]?.file,
          message: message.slice(0, MAX_MESSAGE_LENGTH),
        });
    },
    isUnmutated: () => !reached && failures.length === 0,
    isResultKnown: () => status !== undefined || (!request.record && failures.length > 0),
  };

  sideEffects.clear();
  state.stringifiedFunctions.clear();
  state.warnings.clear();
  state.usedFiles.clear();
  setTestRunVariable(request.mutant, mutantLogFile);
  loopGuard.reset(request.mutant === NO_MUTANT ? undefined : request.baseline, (diagnosis) =>
    abortRun(diagnosis.status, diagnosis.message),
  );
  setSwitch(request.mutant, request.record, {
    ...recorder,
    onMutantReached: () => (reached = true),
    onModuleLoad(caller) {
      if (request.record && adapter.isPersistentModule(getCallSites(caller, 1)[0]?.getFileName() ?? ""))
        sideEffects.add("kept-module");
    },
  });
  const isWorkerUnusable = await new Promise<boolean>((resolve) => {
    clock.start(
      !request.realTime,
      MAX_EXTRA_SKIPPED_MS + SKIPPED_TIME_MULTIPLIER * (request.baseline?.skippedMs ?? 0),
      () => {
        abortRun("non-terminating", "The tests never finish: they await a promise that nothing can settle.");
        resolve(true);
      },
    );
    adapter.runTestFile(file, listener).then(
      () => resolve(false),
      (error) => {
        abortRun("inconclusive", String(error?.message));
        resolve(true);
      },
    );
  });

  const ticks = loopGuard.getTickCount();
  const childMutants = sideEffects.has("spawns") ? drainMutantLog(mutantLogFile) : [];
  for (const mutant of request.record ? childMutants : []) recorder.recordEvaluation(mutant, ValueComparison.unknown);
  const reportedFiles = reportedFilesByTestFile.getOrInsert(request.file, new Set());
  const usedFiles = [...state.usedFiles].filter((usedFile) => reportedFiles.size < reportedFiles.add(usedFile).size);
  const { coverage, samples, maxEvaluationCount } = recorder.drainRecording();
  const observedSideEffects = [...sideEffects];
  const stringifiedMutants = [...state.stringifiedFunctions].flatMap(findMutantIndexes);
  loopGuard.reset(undefined);
  state.restore();
  const skippedMs = clock.stop();
  const result: TestRunResult = {
    status: status ?? (failures.length > 0 ? "failed" : "passed"),
    failures,
    reached: reached || childMutants.length > 0,
    sideEffects: observedSideEffects,
    usedFiles,
    warnings: [...state.warnings],
    workerId: workerArguments.id,
    needsRestart: getHeapStatistics().used_heap_size > MAX_HEAP_BYTES,
    ms: clock.now() - startTime,
    testsMs: tests.reduce((sum, test) => sum + Math.max(0, test.ms), 0),
    skippedMs,
    ticks: ticks + maxEvaluationCount,
    ...(request.record && {
      recording: {
        tests: Array.from(tests, normalizeTestRecord),
        coverage,
        samples,
        stringifiedMutants,
        maxTestTimeoutMs,
      },
    }),
  };
  return { result, isWorkerUnusable };
}

/** Clamps the duration of a test that never ended to 0, and fills in the record of a test whose file was not loaded. */
function normalizeTestRecord(test: RecordedTest = { name: "", ran: false, ms: 0, ticks: 0, trace: 0 }): RecordedTest {
  return { ...test, ms: Math.max(0, test.ms) };
}

/** Returns the indexes of the mutants whose switch calls appear in the instrumented source `text`. */
function findMutantIndexes(text: string): number[] {
  const switchPattern = new RegExp(
    String.raw`${SWITCH_GLOBAL}\.(?:on|ask|is|made|negate)\((\d+)|, ?(\d+), ?["'][-+*/%<>=!&|^]+["']`,
    "g",
  );
  return [...text.matchAll(switchPattern)].map((match) => Number(match[1] ?? match[2]));
}
