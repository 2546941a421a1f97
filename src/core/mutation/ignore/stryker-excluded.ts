import * as Result from "effect/Result";
import type { ProbeError } from "../../errors/probe-error.ts";
import { markIgnoredMutants } from "./mark-ignored.ts";
import type { PlannedSource } from "../planning/plan.ts";

/**
 * Sets `ignored` on the mutants of the excluded StrykerJS `families` and on the equivalent `guards` mutants, like a
 * `Stryker disable` comment before the first statement of `source` that is never restored.
 */
export function markExcludedMutants(
  source: PlannedSource,
  families: ReadonlyArray<string>,
): Result.Result<PlannedSource, ProbeError> {
  const start = source.program.body[0]?.start;
  if (families.length === 0 || start === undefined) return Result.succeed(source);
  const value = `Stryker disable ${families.join(",")}: Excluded by mutator.excludedMutations`;
  const result = markIgnoredMutants({ ...source, comments: [{ type: "Line", value, start, end: start }] });
  return Result.map(result, (marked) => ({ ...marked, comments: source.comments }));
}
