// `--verify` compares a sample of warm verdicts with cold runs.
import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatCount } from "../../text/format.ts";
import type { TestedMutant, Notice, MutantStatus } from "../model/result.ts";
import { isCaught, isUncaught } from "../model/score.ts";

/**
 * Returns the indexes of up to `count` mutants that no cold run has tested, half of them uncaught if there are enough.
 * Ids are hashes, so their order spreads the sample over the project.
 */
export function sampleWarmVerdicts(mutants: ReadonlyArray<TestedMutant>, count: number): number[] {
  const listIndexes = (matches: (status: MutantStatus) => boolean): number[] =>
    mutants
      .flatMap(({ engine, status }, index) => (engine !== "cold" && matches(status) ? [index] : []))
      .toSorted((a, b) => (mutants[a]!.id < mutants[b]!.id ? -1 : 1));
  const caught = listIndexes(isCaught);
  const uncaught = listIndexes(isUncaught).slice(0, Math.max(Math.ceil(count / 2), count - caught.length));
  return [...uncaught, ...caught.slice(0, count - uncaught.length)];
}

/** Returns true if one status is caught and the other uncaught. */
export function isConflicting(first: MutantStatus, second: MutantStatus): boolean {
  return (isCaught(first) && isUncaught(second)) || (isUncaught(first) && isCaught(second));
}

/** Returns the notice for a sample in which every warm verdict agrees with its cold status, or else the error. */
export function compareWithColdStatuses(
  sample: ReadonlyArray<{ readonly mutant: TestedMutant; readonly coldStatus: MutantStatus }>,
): Result.Result<Notice, ProbeError> {
  const conflicts = sample
    .filter(({ mutant, coldStatus }) => isConflicting(mutant.status, coldStatus))
    .map(
      ({ mutant: { id, file, location, status }, coldStatus }) =>
        `${file}:${location.start.line} (${id}) is ${status} warm, ${coldStatus} cold`,
    );
  if (conflicts.length > 0) {
    const message = `Cannot trust the warm verdicts: ${conflicts.length} of ${sample.length} differ from cold\n  ${conflicts.join("\n  ")}`;
    const next = "Use --cold for this project, and report this as a bug in probe.";
    return Result.fail(new ProbeError({ code: "verify-mismatch", message, next }));
  }
  const agreed = `Verified ${formatCount(sample.length, "warm verdict")} against cold runs: all agree.`;
  return Result.succeed({
    kind: "verified",
    message: sample.length === 0 ? "There is no warm verdict to verify." : agreed,
  });
}
