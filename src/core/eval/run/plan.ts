import * as Result from "effect/Result";
import { ProbeError, type ProbeErrorCode } from "../../errors/probe-error.ts";
import type { Shard } from "../../mutation/model/options.ts";
import { formatShard } from "../../options/shard.ts";
import { computeShardBudget } from "./budget.ts";
import { findDeclaredDifferences, formatFieldList } from "./identity.ts";
import { listRounds, applySelection } from "./matrix.ts";
import type { RunIdentity, RunHeader, MatrixSelection } from "../model/run.ts";
import { MAX_TRIALS, type Suite } from "../model/suite.ts";

/** The flags of `probe eval run` that affect the plan. */
export interface EvalRunOptions {
  readonly selection: MatrixSelection;
  readonly shard: Shard | undefined;
  readonly inPlace: boolean;
}

export interface EvalRunPlan {
  /** The suite after the selection is applied. */
  readonly suite: Suite;
  readonly header: Omit<RunHeader, "id" | "startedAt" | "identity">;
}

/**
 * Plans a run. A `resumed` run keeps its shard, its matrix order, and any selection that `options` does not override.
 * Its repeat count can only increase, and it takes the current budget and thresholds of `fullSuite`.
 */
export function planRun(
  fullSuite: Suite,
  options: EvalRunOptions,
  resumed?: RunHeader,
): Result.Result<EvalRunPlan, ProbeError> {
  return Result.gen(function* () {
    const selection = mergeSelections(resumed?.selection, options.selection);
    const suite = yield* applySelection(fullSuite, selection);
    const tasks = resumed?.tasks ?? suite.tasks.map((task) => task.id);
    const targets = resumed?.targets ?? suite.matrix.targets.map((target) => target.id);
    const repeats = Math.max(suite.matrix.repeats, resumed?.repeats ?? 1);
    const shard = resumed === undefined ? options.shard : resumed.shard;
    const failWithError = (code: ProbeErrorCode, cause: string, next: string) =>
      Result.fail(new ProbeError({ code, message: `Cannot run ${suite.id}: ${cause}`, next }));

    const trialCount = tasks.length * targets.length * repeats;
    if (trialCount > MAX_TRIALS) {
      yield* failWithError(
        "too-many-trials",
        `it has ${trialCount} trials, and the limit is ${MAX_TRIALS}`,
        "Lower --repeats.",
      );
    }
    if (options.inPlace && trialCount > 1) {
      const next = "Choose one with --task, --target and --repeats 1.";
      yield* failWithError("in-place", `--in-place runs one trial, and there are ${trialCount}`, next);
    }
    if (options.shard !== undefined && (shard === undefined || formatShard(shard) !== formatShard(options.shard))) {
      const cause = `the resumed run is ${shard === undefined ? "not sharded" : `shard ${formatShard(shard)}`}`;
      yield* failWithError("invalid-flag", cause, "Remove --shard: a resumed run keeps its original shard.");
    }

    const dimensions = { tasks, targets, repeats, ...(shard && { shard }) };
    const { maxCostUsd } = suite.matrix;
    const budget = maxCostUsd !== undefined && {
      maxCostUsd: computeShardBudget(maxCostUsd, listRounds(dimensions).length, tasks.length * repeats),
    };
    return { suite, header: { suite: suite.id, ...dimensions, selection, ...budget, thresholds: suite.thresholds } };
  });
}

/** Fails if `identity` differs from the saved identity of the `resumed` run. */
export function checkIdentityUnchanged(resumed: RunHeader, identity: RunIdentity): Result.Result<void, ProbeError> {
  const fields = findDeclaredDifferences(resumed.identity, identity);
  if (fields.length === 0) return Result.void;
  const message = `Cannot resume ${resumed.id}: its identity has changed in ${formatFieldList(fields)}`;
  const next = "Undo the change, or start a new run without --resume.";
  return Result.fail(new ProbeError({ code: "identity-changed", message, next }));
}

function mergeSelections(previous: MatrixSelection | undefined, requested: MatrixSelection): MatrixSelection {
  const pickList = (key: "tasks" | "tags" | "targets") =>
    requested[key].length > 0 ? requested[key] : (previous?.[key] ?? []);
  const repeats = requested.repeats ?? previous?.repeats;
  return {
    tasks: pickList("tasks"),
    tags: pickList("tags"),
    targets: pickList("targets"),
    ...(repeats && { repeats }),
  };
}
