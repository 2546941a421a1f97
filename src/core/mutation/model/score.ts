import type { MutantStatus, Verdict } from "./result.ts";

/** How many mutants have each status. */
export type StatusCounts = Readonly<Record<MutantStatus, number>>;

/** Counts mutants by status. Every status is present. */
export function countStatuses(mutants: Iterable<{ readonly status: MutantStatus }>): StatusCounts {
  const counts = { Killed: 0, Timeout: 0, Survived: 0, NoCoverage: 0, RuntimeError: 0, CompileError: 0, Ignored: 0 };
  for (const { status } of mutants) counts[status]++;
  return counts;
}

/** Returns true if the tests noticed the mutant. */
export function isCaught(status: MutantStatus): boolean {
  return status === "Killed" || status === "Timeout";
}

/** Returns true if `status` shows a gap in the tests. */
export function isUncaught(status: MutantStatus): boolean {
  return status === "Survived" || status === "NoCoverage";
}

/** Returns true if a test caught the mutant before that test was edited or deleted, and none does now. */
export function isLost({ status, lostBy }: Verdict): boolean {
  return lostBy !== undefined && isUncaught(status);
}

/** RuntimeError, CompileError and Ignored count as neither caught nor uncaught. */
export function countCaughtAndUncaught(counts: StatusCounts): { readonly caught: number; readonly uncaught: number } {
  return { caught: counts.Killed + counts.Timeout, uncaught: counts.Survived + counts.NoCoverage };
}

/**
 * Returns the caught mutants as a percentage of caught and uncaught ones, or `undefined` if there are neither.
 * It is rounded down to two decimals, so 100 means that all were caught.
 */
export function computeScore(counts: StatusCounts): number | undefined {
  const { caught, uncaught } = countCaughtAndUncaught(counts);
  return caught + uncaught === 0 ? undefined : Math.floor((caught * 10_000) / (caught + uncaught)) / 100;
}

/**
 * Returns 1 for a finding: an uncaught mutant or, given `minScore`, a score below it.
 * Returns 2 if there is none, but there would be one if the RuntimeErrors were survivors. Otherwise 0.
 */
export function getScoreExitCode(counts: StatusCounts, minScore: number | undefined): 0 | 1 | 2 {
  const failsGate = (candidate: StatusCounts): boolean => (computeScore(candidate) ?? 100) < (minScore ?? 100);
  if (failsGate(counts)) return 1;
  return failsGate({ ...counts, Survived: counts.Survived + counts.RuntimeError }) ? 2 : 0;
}
