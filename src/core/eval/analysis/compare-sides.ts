import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import type { Run } from "../model/run.ts";

/** An operand of a comparison: a run or, with `RUN:TARGET`, one of its targets. */
export interface ComparisonSide {
  readonly run: Run;
  readonly target?: string;
}

/** Returns the side for `target` of `run`. Fails if `run` has no such target. */
export function selectTargetSide(run: Run, target: string): Result.Result<ComparisonSide, ProbeError> {
  if (run.targets.includes(target)) return Result.succeed({ run, target });
  return Result.fail(
    new ProbeError({
      code: "unknown-target",
      message: `Cannot find the target ${JSON.stringify(target)}: the run ${run.id} has no such target`,
      next: formatDidYouMean(findClosestMatches(target, run.targets)) ?? `Its targets are: ${run.targets.join(", ")}`,
    }),
  );
}

export function listSideTargets({ run, target }: ComparisonSide): ReadonlyArray<string> {
  return target === undefined ? run.targets : [target];
}

/** Returns the pairs of target ids to compare: the only target of each side, or else the ids that both have. */
export function matchTargets(
  baseline: ComparisonSide,
  candidate: ComparisonSide,
): Array<readonly [before: string, after: string]> {
  const [before, after] = [listSideTargets(baseline), listSideTargets(candidate)];
  if (before.length === 1 && after.length === 1) return [[before[0]!, after[0]!]];
  return before.filter((id) => after.includes(id)).map((id) => [id, id]);
}

/** Returns `run` with only the trials and identity fields of `target`, which is renamed to `name`. */
export function narrowRunToTarget(run: Run, target: string, name: string): Run {
  const fields = Object.entries(run.identity).flatMap(([field, value]): Array<[string, string]> => {
    const [, targetId, key] = /^targets\.(.*)\.([^.]+)$/s.exec(field) ?? [];
    if (targetId === undefined) return [[field, value]];
    return targetId === target ? [[`targets.${name}.${key}`, value]] : [];
  });
  const trials = run.trials.filter((trial) => trial.target === target).map((trial) => ({ ...trial, target: name }));
  return { ...run, identity: Object.fromEntries(fields), targets: [name], trials };
}
