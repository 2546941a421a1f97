// Reads the results off a `SchedulerState` whose queue is empty.
import { isPackagePath } from "../../project/path-globs.ts";
import { isCanary } from "../instrument/canary.ts";
import type { InfectionAnalysis } from "../instrument/infection-analysis.ts";
import type { Mutant } from "../model/mutant.ts";
import type { TestName, TestFileDependencies, WarmConclusion } from "../model/result.ts";
import { OUTSIDE_TESTS } from "../model/test-run.ts";
import { mergeDependencies } from "../verdicts/merge-verdicts.ts";
import { explainSurvival, type MutantObservations } from "../verdicts/survival-cause.ts";
import { hasCompleteDependencies, type SchedulerState, type TestFileState } from "./scheduler-state.ts";

/**
 * Returns the warm verdict of `mutant`, and the test files that must still run cold.
 *
 * @param ranOutsideTestRuns Whether a process that no test run controls executed its code, such as a global set-up. Only
 * a cold run of the whole suite can then test it.
 */
export function concludeMutant(state: SchedulerState, mutant: number, ranOutsideTestRuns: boolean): WarmConclusion {
  const verdict = state.verdicts.get(mutant);
  if (verdict !== undefined && !ranOutsideTestRuns) return { verdict };
  const coverage = state.coverage[mutant]!;
  const mayDiffer = (file: TestFileState): boolean => (coverage.get(file)?.differing.length ?? 0) > 0;
  const needsColdRun = (file: TestFileState): boolean =>
    state.coldFiles.get(mutant)?.has(file) === true ||
    (file.tier === "cold" && (file.recording === undefined || mayDiffer(file)));
  const coldFiles = [...new Set(state.files.filter(needsColdRun).map(({ path }) => path))];
  const coveredBy = listTests(state, mutant, "tests");
  if (ranOutsideTestRuns || coldFiles.length > 0) {
    return { verdict: { status: "Survived", engine: "cold", coveredBy }, cold: ranOutsideTestRuns ? "all" : coldFiles };
  }
  if (coverage.size === 0) return { verdict: { status: "NoCoverage", engine: "none" } };
  return { verdict: { status: "Survived", engine: "warm", coveredBy } };
}

export interface InstrumentedMutant {
  readonly mutant: Mutant;
  readonly index: number;
  readonly ranOutsideTestRuns: boolean;
  readonly analyzeInfection: () => InfectionAnalysis;
}

/** As `concludeMutant`, and adds why a mutant survived where the recording shows it. Test names are not yet redacted. */
export function concludeAndExplain(
  state: SchedulerState,
  { mutant, index, ranOutsideTestRuns, analyzeInfection }: InstrumentedMutant,
  redactSample: (sample: string) => string,
): WarmConclusion {
  const conclusion = concludeMutant(state, index, ranOutsideTestRuns);
  // A mutant with no switch counts as covered wherever its file is loaded.
  if (!conclusion.verdict.coveredBy?.length || state.uninstrumented.has(index) || isCanary(mutant)) return conclusion;
  const explanation = explainSurvival(
    analyzeInfection(),
    collectObservations(state, index, ranOutsideTestRuns),
    redactSample,
  );
  return { ...conclusion, verdict: { ...conclusion.verdict, ...explanation } };
}

function listTests(state: SchedulerState, mutant: number, kind: "tests" | "differing" | "changed"): TestName[] {
  return [...state.coverage[mutant]!]
    .toSorted(([a], [b]) => a.id - b.id)
    .flatMap(([file, coverage]) => [...new Set(coverage[kind])].map((test) => getTestName(file, test)));
}

function collectObservations(state: SchedulerState, mutant: number, ranOutsideTestRuns: boolean): MutantObservations {
  const coverages = [...state.coverage[mutant]!].toSorted(([a], [b]) => a.id - b.id).map(([, coverage]) => coverage);
  const hasUnrecordedRun = ranOutsideTestRuns || state.files.some(({ recording }) => recording === undefined);
  return {
    reachedIn: listTests(state, mutant, "tests"),
    mayDifferIn: listTests(state, mutant, "differing"),
    changedIn: listTests(state, mutant, "changed"),
    undetermined: hasUnrecordedRun || coverages.some(({ undetermined }) => undetermined),
    samples: coverages.flatMap(({ samples }) => samples),
  };
}

/** Returns the project files that each test file uses. A file without complete dependencies has no list. */
export function collectDependencies({ files }: SchedulerState): TestFileDependencies {
  const listProjectFiles = (file: TestFileState): string[] | undefined =>
    hasCompleteDependencies(file) ? [...file.usedFiles].filter((used) => !isPackagePath(used)) : undefined;
  return mergeDependencies(files.map((file) => new Map([[file.path, listProjectFiles(file)]])));
}

export interface RecordingSummary {
  /** The test files that only the cold engine can run. */
  readonly coldFiles: string[];
  readonly hasHangingFile: boolean;
  readonly executedTestCount: number;
  readonly skippedTestCount: number;
}

export function summarizeRecording({ files }: SchedulerState): RecordingSummary {
  const tests = files.flatMap(({ recording }) => recording?.tests ?? []);
  const executedTestCount = tests.filter((test) => test.ran).length;
  return {
    coldFiles: [...new Set(files.filter(({ tier }) => tier === "cold").map(({ path }) => path))],
    hasHangingFile: files.some((file) => file.hangs),
    executedTestCount,
    skippedTestCount: tests.length - executedTestCount,
  };
}

/** Returns the tests that passed when they were recorded, in files that have since moved to the cold tier. */
export function listDemotedPassingTests({ files }: SchedulerState): TestName[] {
  return files
    .filter(({ tier }) => tier === "cold")
    .flatMap((file) => file.recording?.tests.map((_, test) => getTestName(file, test)) ?? []);
}

function getTestName(file: TestFileState, test: number): TestName {
  const recorded = test === OUTSIDE_TESTS ? undefined : file.recording!.tests[test];
  return { file: recorded?.file ?? file.path, name: recorded?.name ?? "" };
}
