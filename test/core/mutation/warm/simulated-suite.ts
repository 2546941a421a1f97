import {
  type SideEffect,
  OUTSIDE_TESTS,
  type TestRunRequest,
  type TestRunResult,
} from "../../../../src/core/mutation/model/test-run.ts";
import { sortQueue } from "../../../../src/core/mutation/warm/order.ts";
import {
  type BaselineFailure,
  diagnoseFailedFiles,
  recordTestFiles,
} from "../../../../src/core/mutation/warm/record.ts";
import {
  createSchedulerState,
  type Schedule,
  type SchedulerState,
} from "../../../../src/core/mutation/warm/scheduler-state.ts";
import { testQueuedMutants } from "../../../../src/core/mutation/warm/test-mutants.ts";

const MAX_REQUEST_COUNT = 20_000;

export interface FakeTest {
  readonly ms: number;
  /** The mutants that change a value in it. */
  readonly infectedBy: ReadonlyArray<number>;
  /** The mutants with which it fails, if they change a value anywhere in its file. */
  readonly kills: ReadonlyArray<number>;
  /** Whether it fails without the test before it. */
  readonly needsPrevious?: boolean;
  /** Returns true if it fails in this run, whatever the mutant. */
  readonly failsRegardless?: (earlierRunsInWorker: number) => boolean;
}

export interface SimulatedSuite {
  readonly mutantCount: number;
  readonly files: ReadonlyArray<ReadonlyArray<FakeTest>>;
  readonly sideEffects?: ReadonlyArray<SideEffect>;
  /** After one of these, every test fails in that worker. */
  readonly stateCorruptingMutants?: ReadonlyArray<number>;
  /** These hang their worker wherever they change a value. */
  readonly hangingMutants?: ReadonlyArray<number>;
  /** These cause a warning that a package prints once for each worker, and that fails the test which sees it. */
  readonly warningMutants?: ReadonlyArray<number>;
}

/** The oracle: returns true if a cold run catches `mutant`. */
export function isCaughtCold(
  { files, hangingMutants = [], warningMutants = [] }: SimulatedSuite,
  mutant: number,
): boolean {
  return files.some(
    (tests) =>
      tests.some(({ infectedBy }) => infectedBy.includes(mutant)) &&
      ([...hangingMutants, ...warningMutants].includes(mutant) || tests.some(({ kills }) => kills.includes(mutant))),
  );
}

/** Runs the warm scheduler against `suite`, with slots that advance in turn. */
export function simulateScheduler(
  suite: SimulatedSuite,
  slotCount = 2,
): { state: SchedulerState; requests: TestRunRequest[] } {
  const paths = suite.files.map((_, index) => ({ path: `${index}.test.js` }));
  const state = createSchedulerState(paths, suite.mutantCount, []);
  const requests: TestRunRequest[] = [];
  let workerCount = 0;
  const createWorker = () => ({ id: ++workerCount, isCorrupted: false, hasWarned: false, runCount: 0 });
  const workers = Array.from({ length: slotCount }, createWorker);

  const runRequest = (request: TestRunRequest, slotIndex: number): TestRunResult => {
    if (requests.push(request) > MAX_REQUEST_COUNT) throw new Error("The scheduler does not terminate");
    const { mutant } = request;
    const worker = request.needsNewWorker ? createWorker() : workers[slotIndex]!;
    const tests = suite.files[request.file]!;
    const isSelected = (test: number) => request.tests?.includes(test) ?? true;
    const reached = tests.some(({ infectedBy }, test) => isSelected(test) && infectedBy.includes(mutant));
    const warns = reached && !worker.hasWarned && suite.warningMutants?.includes(mutant) === true;
    worker.hasWarned ||= warns;
    const allFailures = tests.flatMap(({ infectedBy, kills, needsPrevious, failsRegardless }, test) => {
      const lacksPrevious = needsPrevious === true && test > 0 && !isSelected(test - 1);
      const isKill = (reached && kills.includes(mutant)) || (warns && infectedBy.includes(mutant));
      const fails = worker.isCorrupted || lacksPrevious || failsRegardless?.(worker.runCount) || isKill;
      return isSelected(test) && fails && !request.ignoredTestNames.includes(`t${test}`)
        ? [{ test, name: `t${test}`, message: "failed" }]
        : [];
    });
    worker.runCount++;
    if (reached && suite.stateCorruptingMutants?.includes(mutant)) worker.isCorrupted = true;
    const result: TestRunResult = {
      status: "passed",
      failures: [],
      reached,
      sideEffects: suite.sideEffects ?? [],
      usedFiles: [],
      warnings: warns ? ["package.js:1:1"] : [],
      workerId: worker.id,
      needsRestart: false,
      ms: 9,
      testsMs: 0,
      skippedMs: 0,
      ticks: 0,
    };
    if (reached && suite.hangingMutants?.includes(mutant)) {
      workers[slotIndex] = createWorker();
      return { ...result, status: "timed-out", failures: [{ test: OUTSIDE_TESTS, name: "", message: "silent" }] };
    }
    const recording: TestRunResult["recording"] = {
      tests: tests.map(({ ms }, test) => ({ name: `t${test}`, ran: isSelected(test), ms, ticks: 0, trace: 0 })),
      coverage: tests.map(({ infectedBy }, test) => ({
        test,
        same: [],
        differing: infectedBy,
        changed: [],
        unsure: infectedBy,
      })),
      samples: [],
      stringifiedMutants: [],
      maxTestTimeoutMs: 5000,
    };
    const failures = request.record ? allFailures : allFailures.slice(0, 1);
    return {
      ...result,
      status: failures.length > 0 ? "failed" : "passed",
      failures,
      ...(request.record && { recording }),
    };
  };

  const runSchedules = (count: number, createSchedule: () => Schedule<void>) => {
    const schedules = Array.from({ length: count }, createSchedule);
    const results: Array<TestRunResult | undefined> = [];
    for (let isBusy = true; isBusy;) {
      isBusy = false;
      for (const [slotIndex, schedule] of schedules.entries()) {
        const step = schedule.next(results[slotIndex]);
        if (step.done) continue;
        isBusy = true;
        if ("restartWorkerFor" in step.value) workers[slotIndex] = createWorker();
        else results[slotIndex] = runRequest(step.value, slotIndex);
      }
    }
  };

  const pendingFiles = [...state.files];
  const failures: BaselineFailure[] = [];
  runSchedules(slotCount, () => recordTestFiles(state, pendingFiles, failures));
  runSchedules(1, () => diagnoseFailedFiles(state, failures));
  sortQueue(state);
  runSchedules(slotCount, () => testQueuedMutants(state));
  return { state, requests };
}
