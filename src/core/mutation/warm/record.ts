// Records each test file's coverage in one unmutated run, which is also its baseline, and diagnoses the files that fail.
import { sumNumbers } from "../../collections/sum.ts";
import type { TestRunResult } from "../model/test-run.ts";
import {
  deferToColdRun,
  hasAnySideEffect,
  type MutantCoverage,
  runTestFile,
  type Schedule,
  type SchedulerState,
  type TestFileState,
} from "./scheduler-state.ts";

/** A test file whose first unmutated run did not pass. */
export interface BaselineFailure {
  readonly file: TestFileState;
  readonly result: TestRunResult;
}

/** Once this many files have failed, the suite probably fails, and a cold run is the quickest way to know. */
const WIDESPREAD_FAILURE_COUNT = 4;

/** A file moves to the next slower tier after this many diagnoses. */
const MAX_DIAGNOSES_PER_TIER = 8;

/** How many unmutated runs a diagnosis makes, and how long it may continue while they agree or disagree. */
const DIAGNOSIS = { minRuns: 3, maxRuns: 12, agreeingBudgetMs: 2000, disagreeingBudgetMs: 20_000 };

/** Returns the paths of the files that failed their first run, if there are enough to suspect the whole suite. */
export function findWidespreadFailures(failures: ReadonlyArray<BaselineFailure>): string[] | undefined {
  const paths = failures.filter(({ result }) => result.status === "failed").map(({ file }) => file.path);
  return paths.length < WIDESPREAD_FAILURE_COUNT ? undefined : [...new Set(paths)];
}

/** The schedule of one worker slot while recording. It takes files from `pendingFiles` and adds to `failures`. */
export function* recordTestFiles(
  state: SchedulerState,
  pendingFiles: TestFileState[],
  failures: BaselineFailure[],
  stopsOnWidespreadFailure = false,
): Schedule<void> {
  while (pendingFiles.length > 0 && !(stopsOnWidespreadFailure && findWidespreadFailures(failures))) {
    const file = pendingFiles.shift()!;
    const result = yield* runTestFile(file, { record: true });
    for (const sideEffect of result.sideEffects) file.sideEffects.add(sideEffect);
    for (const position of result.warnings ?? []) state.repeatingWarnings.set(position, true);
    if (result.status === "passed") storeRecording(state, file, result);
    else failures.push({ file, result });
    const keepsModule = file.sideEffects.has("kept-module");
    if (keepsModule) demoteFile(file, "fresh", "it loads project code that Node cannot load a second time");
    if (keepsModule || result.needsRestart || result.status !== "passed") yield { restartWorkerFor: file.id };
  }
}

/** Diagnoses each of `failures`. No other slot may run meanwhile. */
export function* diagnoseFailedFiles(state: SchedulerState, failures: ReadonlyArray<BaselineFailure>): Schedule<void> {
  for (const { file, result } of failures) {
    // Waiting for it again, in real time, would only repeat what the cold run must do.
    file.hangs = result.status === "timed-out" || result.status === "non-terminating";
    if (file.hangs) demoteFile(file, "cold", "it does not end in a warm worker");
    else yield* diagnoseTestFile(state, file, result);
  }
}

function storeRecording(
  state: SchedulerState,
  file: TestFileState,
  { recording, ms, skippedMs, ticks }: TestRunResult,
): void {
  if (recording === undefined) return;
  file.recording = recording;
  file.baseline = { ms, skippedMs, ticks };
  const createCoverage = (): MutantCoverage => ({
    tests: [],
    differing: [],
    changed: [],
    undetermined: false,
    samples: [],
  });
  const getCoverage = (mutant: number): MutantCoverage =>
    state.coverage[mutant]!.getOrInsertComputed(file, createCoverage);
  for (const mutant of recording.stringifiedMutants) deferToColdRun(state, mutant, file);
  for (const { test, same, differing, changed, unsure } of recording.coverage) {
    const addTest = (mutant: number, mayDiffer: boolean): void => {
      const coverage = getCoverage(mutant);
      if (coverage.tests.at(-1) !== test) coverage.tests.push(test);
      if (mayDiffer && coverage.differing.at(-1) !== test) coverage.differing.push(test);
    };
    // With random inputs, one run does not show which values the next will have.
    for (const mutant of same) addTest(mutant, file.sideEffects.has("random"));
    for (const mutant of differing) addTest(mutant, true);
    for (const mutant of changed) getCoverage(mutant).changed.push(test);
    for (const mutant of unsure) getCoverage(mutant).undetermined = true;
  }
  for (const sample of recording.samples) getCoverage(sample.mutant).samples.push(sample);
}

/**
 * Finds out why `file` gave inconsistent results, by running it unmutated several times, exclusively, in a new worker.
 * The cause was the old worker or a concurrent run, or else a test is flaky, or else the file needs a slower tier.
 *
 * @param failedRun The unmutated run that led to the diagnosis, if there was one.
 */
export function* diagnoseTestFile(
  state: SchedulerState,
  file: TestFileState,
  failedRun: TestRunResult | undefined,
): Schedule<void> {
  yield { restartWorkerFor: file.id };
  const { tier } = file;
  const runs: TestRunResult[] = [];
  while (needsAnotherRun(file, runs)) {
    const result = yield* runTestFile(file, { record: true, exclusive: true });
    for (const sideEffect of result.sideEffects) file.sideEffects.add(sideEffect);
    runs.push(result);
  }
  const failedRuns = runs.filter(({ status }) => status !== "passed");
  if (failedRuns.length > 0) yield { restartWorkerFor: file.id };
  // Another slot has found the cause meanwhile.
  if (file.tier !== tier) return;
  const failedNames = failedRuns.flatMap(({ failures }) => [...new Set(failures.map(({ name }) => name))]);
  const countFailures = (name: string): number => failedNames.filter((other) => other === name).length;
  const cause = failedRuns[0]?.failures[0]?.message ?? "";

  const alwaysFails = failedNames.some((name) => countFailures(name) === runs.length);
  if (alwaysFails || failedRuns.some(({ status }) => status !== "failed")) {
    if (file.realTime || failedRuns.every(({ skippedMs }) => skippedMs === 0)) {
      return demoteFile(file, "cold", `it does not pass in a warm worker (${cause})`);
    }
    file.realTime = true;
    return yield* diagnoseTestFile(state, file, undefined);
  }
  if (file.recording === undefined)
    storeRecording(state, file, runs.find(({ status }) => status === "passed") ?? runs[0]!);
  if (file.tier === "warm" && runs[0]!.status === "passed" && failedRuns.length === runs.length - 1) {
    return demoteFile(file, "fresh", `it passes only once in a worker (${cause})`);
  }
  for (const name of [...failedNames, ...(failedRun?.failures.map((failure) => failure.name) ?? [])]) {
    (countFailures(name) >= 2 ? file.flakyTests : file.suspectTests).add(name);
  }
  revokeFlakyKills(state, file);
  if (++file.diagnosisCount % MAX_DIAGNOSES_PER_TIER === 0) {
    demoteFile(file, file.tier === "warm" ? "fresh" : "cold", "its unmutated runs do not repeat their results");
  }
}

function needsAnotherRun(file: TestFileState, runs: ReadonlyArray<TestRunResult>): boolean {
  if (runs.some(({ status }) => status !== "passed" && status !== "failed")) return false;
  if (runs.length < DIAGNOSIS.minRuns) return true;
  const agree = runs.every(({ status }) => status === runs[0]!.status);
  if (agree && !hasAnySideEffect(file, "random", "clock", "io", "spawns", "port")) return false;
  const budgetMs = agree ? DIAGNOSIS.agreeingBudgetMs : DIAGNOSIS.disagreeingBudgetMs;
  return runs.length < DIAGNOSIS.maxRuns && sumNumbers(runs.map(({ ms }) => ms)) < budgetMs;
}

function demoteFile(file: TestFileState, tier: "fresh" | "cold", reason: string): void {
  file.tier = tier;
  file.fallbackReason = reason;
}

/** Puts the mutants that a flaky test of `file` killed back into the queue. */
function revokeFlakyKills(state: SchedulerState, file: TestFileState): void {
  for (const [mutant, { killedBy }] of state.verdicts) {
    if (killedBy === undefined || state.killers.get(mutant)?.file !== file || !file.flakyTests.has(killedBy.name))
      continue;
    state.verdicts.delete(mutant);
    state.queue.push(mutant);
  }
}
