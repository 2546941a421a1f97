import type { Mutant } from "./mutant.ts";
import type { Shard } from "./options.ts";
import type { Timings } from "./timings.ts";

/** The statuses of mutation-testing-report-schema that probe gives. */
export type MutantStatus =
  | "Killed"
  | "Timeout"
  | "Survived"
  | "NoCoverage"
  | "RuntimeError"
  | "CompileError"
  | "Ignored";

/** A test, or with an empty name a test file as a whole: its loading, hooks and unhandled errors. */
export interface TestName {
  readonly file: string;
  readonly name: string;
}

/** Why a mutant was not caught. */
export type SurvivalCause = "not-reached" | "same-value" | "not-asserted" | "unknown";

/** How the unmutated tests failed. `red` means that an assertion did. */
export type BaselineProblem = "red" | "timeout" | "crashed";

export interface Verdict {
  readonly status: MutantStatus;
  /** `none` if no test run was needed to decide it. */
  readonly engine: "warm" | "cold" | "none";
  /** The first line of the failure, or the reason for Ignored, CompileError and RuntimeError. */
  readonly reason?: string;
  /** Set for a RuntimeError that was never tested, because the tests that load its file do not pass. */
  readonly baseline?: BaselineProblem;
  /** For an uncaught mutant, the test that caught it before that test's file was edited or deleted. */
  readonly lostBy?: TestName;
  readonly killedBy?: TestName;
  /** For a mutant that is not caught, the tests that reach it. */
  readonly coveredBy?: ReadonlyArray<TestName>;
  /** Every Survived and NoCoverage mutant of a result has one. */
  readonly why?: SurvivalCause;
  /** For `same-value`, a sample of its operands, each such as `order.days = 3, LIMIT = 30`. */
  readonly operands?: ReadonlyArray<string>;
  /** For `not-asserted`, the tests in which it changed a value or skipped a statement. */
  readonly changedIn?: ReadonlyArray<TestName>;
}

/** What the warm engine has decided about a mutant. */
export interface WarmConclusion {
  /** Final, unless a cold run catches the mutant. */
  readonly verdict: Verdict;
  /** The test files that must still run cold, if any. */
  readonly cold?: ReadonlyArray<string> | "all";
}

export interface TestedMutant extends Mutant, Verdict {}

/** Returns only the cacheable fields of a verdict, without those of a mutant that it may be merged with. */
export function extractVerdict({
  status,
  engine,
  reason,
  killedBy,
  coveredBy,
  why,
  operands,
  changedIn,
}: Verdict): Verdict {
  const fields = Object.entries({ reason, killedBy, coveredBy, why, operands, changedIn });
  return { status, engine, ...Object.fromEntries(fields.filter(([, value]) => value !== undefined)) };
}

/**
 * The project's files that each test file loads or reads, by its path, which may be `WHOLE_SUITE`.
 * A test file with no list may use any file.
 */
export type TestFileDependencies = ReadonlyMap<string, ReadonlyArray<string> | undefined>;

/** A message that the summary prints besides the verdicts. */
export interface Notice {
  readonly kind:
    | "built-output"
    | "not-loaded"
    | "left-out"
    | "skipped-source"
    | "fallback"
    | "flaky-test"
    | "serial"
    | "skipped-tests"
    | "since"
    | "weakened-test"
    | "new-ignore"
    | "cached"
    | "settings"
    | "verified"
    | "write-guard";
  /** Whole sentences, ready to print. */
  readonly message: string;
}

/** Everything that the reports are made from. */
export interface MutationResult {
  /** The text of each mutated file, by `Mutant.file`. */
  readonly sources: ReadonlyMap<string, string>;
  /** In order of file, then position. */
  readonly mutants: ReadonlyArray<TestedMutant>;
  readonly notices: ReadonlyArray<Notice>;
  /** Such as `vitest 4.1.12`. */
  readonly runner: string;
  readonly durationMs: number;
  /** Present only with `timings`. */
  readonly timings?: Timings;
  /** Which part of a run this is. `plan` is the same in all shards of the same sources, targets and operators. */
  readonly shard?: Shard & { readonly plan: string };
}
