import type { Mutant } from "../../mutation/model/mutant.ts";
import type {
  TestedMutant,
  MutationResult,
  Notice,
  MutantStatus,
  TestName,
  SurvivalCause,
} from "../../mutation/model/result.ts";
import { type StatusCounts, countStatuses, computeScore } from "../../mutation/model/score.ts";
import { type DiffLimits, formatMutantDiff, COMPACT_DIFF_LIMITS, NO_DIFF_LIMITS } from "./diff.ts";
import { evaluateMutationGate } from "./gate.ts";
import type { ErrorDetails } from "../shared/error-details.ts";
import type { PlannedMutantList } from "./terminal.ts";
import { prioritizeFindings, countFindingMutants, triageMutants } from "./triage.ts";
import { describeSurvivor, getRelevantTests } from "../../mutation/verdicts/describe-survivor.ts";

const MAX_MUTANTS = 20;
const MAX_TESTS = 3;
/** The number of entries reserved for RuntimeErrors, regardless of how many mutants are uncaught. */
const RESERVED_RUNTIME_ERROR_COUNT = 3;

export interface MutantJson {
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly symbol: string;
  readonly operator: string;
  readonly diff: string;
}

export interface TestedMutantJson extends MutantJson {
  readonly status: MutantStatus;
  readonly reason: string | undefined;
  readonly killedBy: TestName | undefined;
  /** The test that caught the mutant before that test was edited or deleted. */
  readonly lostBy: TestName | undefined;
  readonly why: SurvivalCause | undefined;
  readonly operands: ReadonlyArray<string> | undefined;
  /** Advice on how to catch the mutant. */
  readonly next: string | undefined;
  /**
   * For `not-asserted`, the tests in which the mutant changed a value; otherwise the covering tests. May be truncated:
   * `testCount` is the total.
   */
  readonly tests: ReadonlyArray<TestName>;
  readonly testCount: number;
  /** In a summary, the number of nested uncaught mutants that this one implies. */
  readonly folded?: number;
}

export interface MutationRunJson {
  readonly score: number | null;
  readonly counts: StatusCounts;
  /** The path of `mutation.json`, if it was written. */
  readonly report: string | null;
  readonly mutants: ReadonlyArray<TestedMutantJson>;
  /** The number of actionable mutants that `mutants` omits, including folded ones. */
  readonly omitted: number;
  readonly notices: ReadonlyArray<Notice>;
  readonly runner: string;
  readonly durationMs: number;
  readonly timings: MutationResult["timings"];
  readonly shard: MutationResult["shard"];
  /** The reason why a completed run exits with 2. */
  readonly error: ErrorDetails | undefined;
}

/**
 * Creates a summary that is short enough for a coding agent: the `MAX_MUTANTS` actionable mutants of highest priority.
 */
export function createMutationSummaryJson(
  result: MutationResult,
  minScore: number | undefined,
  reportPath: string | null,
): MutationRunJson {
  const findings = prioritizeFindings(triageMutants(result.mutants));
  const runtimeErrors = result.mutants
    .filter(({ status }) => status === "RuntimeError")
    .map((mutant) => ({ mutant, folded: [] }));
  const mutants = [
    ...findings.slice(0, MAX_MUTANTS - Math.min(RESERVED_RUNTIME_ERROR_COUNT, runtimeErrors.length)),
    ...runtimeErrors,
  ]
    .slice(0, MAX_MUTANTS)
    .map(({ mutant, folded }) => ({
      ...createTestedMutantJson(result.sources, mutant, COMPACT_DIFF_LIMITS, MAX_TESTS),
      folded: folded.length,
    }));
  return createRunJson(result, minScore, {
    report: reportPath,
    mutants,
    omitted: countFindingMutants(findings) + runtimeErrors.length - mutants.length,
  });
}

/** Creates the JSON output with every detail of every mutant, regardless of its status. */
export function createMutationDetailJson(result: MutationResult, minScore: number | undefined): MutationRunJson {
  const mutants = result.mutants.map((mutant) => ({
    ...createTestedMutantJson(result.sources, mutant, NO_DIFF_LIMITS, Infinity),
    engine: mutant.engine,
  }));
  return createRunJson(result, minScore, { report: null, mutants, omitted: 0 });
}

export interface MutantListJson {
  readonly mutants: ReadonlyArray<MutantJson & Pick<Mutant, "location" | "replacement" | "ignored">>;
  readonly notices: ReadonlyArray<Notice>;
}

/** Creates the JSON output for planned mutants, with the location and replacement needed to apply each. */
export function createMutantListJson({ sources, mutants, notices }: PlannedMutantList): MutantListJson {
  return {
    mutants: mutants.map((mutant) => {
      const { location, replacement, ignored } = mutant;
      return { ...createMutantJson(sources, mutant, COMPACT_DIFF_LIMITS), location, replacement, ignored };
    }),
    notices,
  };
}

function createRunJson(
  result: MutationResult,
  minScore: number | undefined,
  listedFields: Pick<MutationRunJson, "report" | "mutants" | "omitted">,
): MutationRunJson {
  const { mutants, notices, runner, durationMs, timings, shard } = result;
  const counts = countStatuses(mutants);
  const error = evaluateMutationGate(result, minScore).error;
  return {
    score: computeScore(counts) ?? null,
    counts,
    ...listedFields,
    notices,
    runner,
    durationMs: Math.round(durationMs),
    timings,
    shard,
    error,
  };
}

function createMutantJson(sources: ReadonlyMap<string, string>, mutant: Mutant, limits: DiffLimits): MutantJson {
  const { id, file, location, symbol, operator } = mutant;
  const diff = formatMutantDiff(sources.get(file)!, mutant, limits).join("\n");
  return { id, file, line: location.start.line, column: location.start.column, symbol, operator, diff };
}

/** Converts `mutant` to JSON, with at most `maxTests` of its relevant tests. */
export function createTestedMutantJson(
  sources: ReadonlyMap<string, string>,
  mutant: TestedMutant,
  limits: DiffLimits,
  maxTests: number,
): TestedMutantJson {
  const { status, reason, killedBy, lostBy, why, operands } = mutant;
  const relevantTests = getRelevantTests(mutant);
  return {
    ...createMutantJson(sources, mutant, limits),
    status,
    reason,
    killedBy,
    lostBy,
    why,
    operands,
    next: describeSurvivor(mutant, { operands: 0, tests: 0 })?.advice,
    tests: relevantTests.slice(0, maxTests),
    testCount: relevantTests.length,
  };
}
