import type { MutationResult } from "../../mutation/model/result.ts";
import { countStatuses, getScoreExitCode, isLost } from "../../mutation/model/score.ts";
import type { ErrorDetails } from "../shared/error-details.ts";
import { formatCount } from "../../text/format.ts";

export interface MutationGateResult {
  readonly exitCode: 0 | 1 | 2;
  /** Set if `exitCode` is 2: the reason why the completed run is inconclusive. */
  readonly error?: ErrorDetails;
}

/** Returns the exit code of a completed run. A shard always passes, and a lost mutant fails the run at any score. */
export function evaluateMutationGate(
  { mutants, shard }: MutationResult,
  minScore: number | undefined,
): MutationGateResult {
  if (shard !== undefined) return { exitCode: 0 };
  const counts = countStatuses(mutants);
  const code = mutants.some(isLost) ? 1 : getScoreExitCode(counts, minScore);
  if (code !== 2) return { exitCode: code };
  const error = {
    code: "runtime-errors",
    message: `Cannot tell whether the run passes: the test runner crashed on ${formatCount(counts.RuntimeError, "mutant")}.`,
    next: "Repeat one with --only ID to see the crash.",
  };
  return { exitCode: code, error };
}
