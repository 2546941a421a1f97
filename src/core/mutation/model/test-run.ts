/** The value of `TestRunRequest.mutant` in an unmutated run. */
export const NO_MUTANT = -1;

/** The test index of code that runs outside any one test, such as a file's top level or a hook. */
export const OUTSIDE_TESTS = -1;

/** The path of the one "test file" of a runner that loads its whole suite into one process, as Mocha does. */
export const WHOLE_SUITE = "";

/** One run of one test file in a warm worker, which evaluates the project's modules anew for it. */
export interface TestRunRequest {
  /** The index of the test file in its suite. */
  readonly file: number;
  /** The index of the active mutant, or `NO_MUTANT`. */
  readonly mutant: number;
  /** The indexes of the only tests to run. Without it the whole file runs. */
  readonly tests?: ReadonlyArray<number>;
  /** Whether to record coverage. A recording continues after a failure; any other run stops at the first. */
  readonly record: boolean;
  readonly needsNewWorker: boolean;
  /** Whether no other test run may overlap with it. */
  readonly exclusive: boolean;
  /** Whether timers take their real time. Otherwise the clock skips ahead while the worker is idle. */
  readonly realTime: boolean;
  /** The names of the tests whose failures do not count. */
  readonly ignoredTestNames: ReadonlyArray<string>;
  /** The metrics of these tests with no mutant, against which loop detection measures the run. */
  readonly baseline: RunMetrics | undefined;
  /** The worker is killed if it sends nothing for this long. */
  readonly silenceTimeoutMs: number;
}

export interface RunMetrics {
  readonly ms: number;
  /** The time that the clock skipped. */
  readonly skippedMs: number;
  /** Loop iterations plus evaluations of mutant switches. */
  readonly ticks: number;
}

/** What a test run used besides the project's own modules. */
export type SideEffect =
  | "random"
  | "clock"
  /** A package that stays loaded between runs, and may keep state. */
  | "dependency"
  /** A project module that cannot be evaluated anew. */
  | "kept-module"
  /** Files or loopback servers that no other worker knows of. */
  | "io"
  /** Files in the copy of the project, or with a fixed name in its home or temporary directory. */
  | "writes"
  | "spawns"
  /** A fixed port, a server that outlives the run, or a file elsewhere. */
  | "port";

export type RunStatus =
  | "passed"
  | "failed"
  /** An infinite loop, a promise that nothing can settle, or memory that grows without bound. */
  | "non-terminating"
  /** The worker was silent for `silenceTimeoutMs`, and was killed. */
  | "timed-out"
  /** The write guard stopped a write outside the copy. */
  | "blocked"
  /** The worker died, or stopped a long loop that may have ended. Only a cold run can decide. */
  | "inconclusive";

export interface TestRunFailure {
  readonly test: number;
  /** Empty for a failure of the file as a whole. */
  readonly name: string;
  /** The test's own file, in a `WHOLE_SUITE`. */
  readonly file?: string | undefined;
  readonly message: string;
}

export interface TestRunResult extends RunMetrics {
  readonly status: RunStatus;
  /** The cause of every status but `passed`. */
  readonly failures: ReadonlyArray<TestRunFailure>;
  /** The part of `ms` that was spent inside tests. */
  readonly testsMs: number;
  /** Whether the active mutant's switch was evaluated. */
  readonly reached: boolean;
  readonly sideEffects: ReadonlyArray<SideEffect>;
  /** The project files and package entry points that it used, less those that its worker has already reported. */
  readonly usedFiles: ReadonlyArray<string>;
  /** The source positions from which installed packages printed a warning. */
  readonly warnings?: ReadonlyArray<string>;
  readonly workerId: number;
  /** Whether the worker should be replaced, as when its heap has grown too large. */
  readonly needsRestart: boolean;
  readonly recording?: CoverageRecording;
}

export interface CoverageRecording {
  readonly tests: ReadonlyArray<RecordedTest>;
  readonly coverage: ReadonlyArray<TestCoverage>;
  readonly samples: ReadonlyArray<OperandSample>;
  /** The mutants whose instrumented source text a test read, so that a switch cannot simulate them. */
  readonly stringifiedMutants: ReadonlyArray<number>;
  /** The largest of the runner's timeouts for these tests. */
  readonly maxTestTimeoutMs: number;
}

export interface RecordedTest {
  readonly name: string;
  /** The test's own file, in a `WHOLE_SUITE`. */
  readonly file?: string | undefined;
  readonly ran: boolean;
  readonly ms: number;
  /** Its share of the file's ticks, which is 0 if it may overlap with other tests. */
  readonly ticks: number;
  /** A hash of the sequence of mutant switches that it evaluated. */
  readonly trace: number;
}

/** The mutants whose code one test executed. */
export interface TestCoverage {
  readonly test: number;
  /** Those that would have produced the original's value every time. */
  readonly same: ReadonlyArray<number>;
  /** Those that would, or might, have produced another value. */
  readonly differing: ReadonlyArray<number>;
  /** Those of `differing` that were observed to produce another value. */
  readonly changed: ReadonlyArray<number>;
  /** Those of `differing` whose value could not be computed. The rest can differ only in their side effects. */
  readonly unsure: ReadonlyArray<number>;
}

/** The operands of one evaluation in which a mutant would have produced the original's value. */
export interface OperandSample {
  readonly mutant: number;
  /** Whether `values` holds the value of the whole expression, because its operands could not be read. */
  readonly isWholeExpression: boolean;
  /** Formatted for a report. A value that could not be read is empty. */
  readonly values: ReadonlyArray<string>;
}
