import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { sumUsd } from "./budget.ts";
import { findIdentityDifferences, formatFieldList } from "./identity.ts";
import { getCellKey, withTrials } from "./matrix.ts";
import type { Run, RunHeader } from "../model/run.ts";

/**
 * Merges the shards in `runs` into one run whose budget is the sum of theirs. A cell that no shard has stays missing.
 * Fails if two runs differ in identity or have a cell in common.
 */
export function mergeShardRuns(
  runs: ReadonlyArray<Run>,
  metadata: Pick<RunHeader, "id" | "startedAt">,
): Result.Result<Run, ProbeError> {
  for (const [index, run] of runs.entries()) {
    for (const earlier of runs.slice(0, index)) {
      const fields = findIdentityDifferences(earlier, run);
      if (fields.length === 0) continue;
      const message = `Cannot merge ${earlier.id} and ${run.id}: they differ in ${formatFieldList(fields)}`;
      const next = "Run every shard with the same suite, filters, agents and version of probe.";
      return Result.fail(new ProbeError({ code: "identity-changed", message, next }));
    }
  }
  const entries = runs.flatMap((run) => run.trials.map((trial) => ({ run, trial })));
  const [original, duplicate] =
    Map.groupBy(entries, ({ trial }) => getCellKey(trial))
      .values()
      .find((group) => group.length > 1) ?? [];
  if (original !== undefined && duplicate !== undefined) {
    const { repeat, task, target } = original.trial;
    const message = `Cannot merge ${original.run.id} and ${duplicate.run.id}: both have repeat ${repeat} of ${task} for ${target}`;
    const next = "Name each shard of one run once. To compare complete runs, use probe eval compare.";
    return Result.fail(new ProbeError({ code: "runs-overlap", message, next }));
  }
  const { shard: _shard, maxCostUsd: _budget, ...firstRun } = runs[0]!;
  const budgets = runs.flatMap((run) => run.maxCostUsd ?? []);
  const header = {
    ...firstRun,
    ...metadata,
    repeats: Math.max(...runs.map((run) => run.repeats)),
    ...(budgets.length === runs.length && { maxCostUsd: sumUsd(budgets) }),
  };
  return Result.succeed(
    withTrials(
      header,
      runs.flatMap((run) => run.trials),
    ),
  );
}
