import { OUTSIDE_TESTS, type TestCoverage, type OperandSample } from "../../../core/mutation/model/test-run.ts";
import { formatValue } from "./safe-read.ts";
import { releaseRegexes, reportRegexComparisons, trackRegex } from "./regex-tracking.ts";
import { ValueComparison } from "./value-comparison.ts";

/** After this many evaluations of a mutant in one test, its value is no longer compared, to limit the overhead. */
const MAX_COMPARISONS_PER_TEST = 20_000;
/** Per mutant and test run: the number of evaluations that are sampled, and of distinct samples that are stored. */
const MAX_SAMPLE_ATTEMPTS = 40;
const MAX_DISTINCT_SAMPLES = 5;

const { imul } = Math;

/** Receives the events of instrumented code while coverage is recorded. */
export interface CoverageListener {
  recordEvaluation(mutant: number, comparison: ValueComparison): void;
  /** Returns true if `mutant` has not differed yet in this test and is below `MAX_COMPARISONS_PER_TEST`. */
  needsComparison(mutant: number): boolean;
  /** Records the `value` of the original expression. `isEqual` is true if `mutant` would produce the same value. */
  recordOriginalValue(mutant: number, isEqual: boolean, value: unknown): void;
  /** Samples the operands of an evaluation in which `mutant` produced the original value. */
  recordSample(mutant: number, readOperands: () => unknown[]): void;
  /** Tracks a newly created regular expression, whose mutants can only be compared by the calls made on it. */
  readonly trackRegex: typeof trackRegex;
}

/** Records which mutants each test reaches. */
export interface CoverageRecorder extends CoverageListener {
  /** Attributes subsequent events to `testIndex`. Returns the trace hash of the events since the previous switch. */
  switchToTest(testIndex: number): number;
  /** Returns an upper bound on the evaluation count of any single mutant, up to the last `switchToTest`. */
  getMaxEvaluationCount(): number;
  /** Returns everything recorded, and resets the recorder. */
  drainRecording(): { coverage: TestCoverage[]; samples: OperandSample[]; maxEvaluationCount: number };
}

export function createCoverageRecorder(mutantCount: number): CoverageRecorder {
  const comparisons = new Uint8Array(mutantCount);
  const evaluationCounts = new Uint32Array(mutantCount);
  const pendingCounts = new Uint32Array(mutantCount);
  const reachedMutants = new Int32Array(mutantCount);
  const sampleAttempts = new Uint8Array(mutantCount);
  let samples: Record<number, OperandSample[] | undefined> = Object.create(null);
  let reachedCount = 0;
  let trace = 0;
  let maxEvaluationCount = 0;
  let currentTest = OUTSIDE_TESTS;
  let coverage: TestCoverage[] = [];

  const switchToTest = (testIndex: number): number => {
    reportRegexComparisons({ recordComparison, recordSample });
    const lists = { same: [] as number[], differing: [] as number[], unsure: [] as number[], changed: [] as number[] };
    const append = (list: number[], mutant: number): number => (list[list.length] = mutant);
    let maxCount = 0;
    for (let i = 0; i < reachedCount; i++) {
      const mutant = reachedMutants[i]!;
      const comparison = comparisons[mutant];
      append(comparison === ValueComparison.same ? lists.same : lists.differing, mutant);
      if (comparison === ValueComparison.changed) append(lists.changed, mutant);
      else if (comparison === ValueComparison.unknown || pendingCounts[mutant]! > 0) append(lists.unsure, mutant);
      if (evaluationCounts[mutant]! > maxCount) maxCount = evaluationCounts[mutant]!;
      comparisons[mutant] = evaluationCounts[mutant] = pendingCounts[mutant] = 0;
    }
    maxEvaluationCount += maxCount;
    if (reachedCount > 0) coverage[coverage.length] = { test: currentTest, ...lists };
    const finishedTrace = trace;
    reachedCount = trace = 0;
    currentTest = testIndex;
    return finishedTrace;
  };

  const recordComparison = (mutant: number, comparison: ValueComparison): void => {
    if (comparisons[mutant] === 0) reachedMutants[reachedCount++] = mutant;
    if (comparisons[mutant]! < comparison) comparisons[mutant] = comparison;
  };

  const recordSample = (mutant: number, readOperands: () => unknown[], isWholeExpression = false): void => {
    if (sampleAttempts[mutant]! >= MAX_SAMPLE_ATTEMPTS) return;
    sampleAttempts[mutant]!++;
    const values = readOperands().map(formatValue);
    const mutantSamples = (samples[mutant] ??= []);
    if (mutantSamples.some((other) => other.values.join() === values.join())) return;
    if (mutantSamples.push({ mutant, isWholeExpression, values }) === MAX_DISTINCT_SAMPLES)
      sampleAttempts[mutant] = MAX_SAMPLE_ATTEMPTS;
  };

  return {
    recordEvaluation(mutant, comparison) {
      recordComparison(mutant, comparison);
      if (comparison === ValueComparison.pending) pendingCounts[mutant]!++;
      evaluationCounts[mutant]!++;
      trace = (imul(trace, 31) + mutant + 1) | 0;
    },
    needsComparison: (mutant) =>
      comparisons[mutant]! <= ValueComparison.same && evaluationCounts[mutant]! < MAX_COMPARISONS_PER_TEST,
    recordOriginalValue(mutant, isEqual, value) {
      if (!isEqual) recordComparison(mutant, ValueComparison.changed);
      if (pendingCounts[mutant] === 0) return;
      pendingCounts[mutant]!--;
      if (isEqual) recordSample(mutant, () => [value], true);
    },
    recordSample,
    trackRegex,
    switchToTest,
    getMaxEvaluationCount: () => maxEvaluationCount,
    drainRecording() {
      switchToTest(OUTSIDE_TESTS);
      releaseRegexes();
      const recording = {
        coverage,
        samples: Object.values(samples).flatMap((mutantSamples) => mutantSamples!),
        maxEvaluationCount,
      };
      if (coverage.length > 0) sampleAttempts.fill(0);
      samples = Object.create(null);
      coverage = [];
      maxEvaluationCount = 0;
      return recording;
    },
  };
}
