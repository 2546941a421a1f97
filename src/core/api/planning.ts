import * as EffectResult from "effect/Result";
import type { ProbeError } from "../errors/probe-error.ts";
import { listCells } from "../eval/run/matrix.ts";
import type { Suite } from "../eval/model/suite.ts";
import type { Cell } from "../eval/model/trial.ts";
import { planUpgrade as plan } from "../harness/upgrade/plan.ts";
import type { HarnessUpgradePlan, UpgradeInput } from "../harness/upgrade/types.ts";
import { markIgnoredMutants } from "../mutation/ignore/mark-ignored.ts";
import type { Mutant } from "../mutation/model/mutant.ts";
import { selectOperators } from "../mutation/operators/sets.ts";
import { type ParsedSource, planSource } from "../mutation/planning/plan.ts";
import type { ErrorDetails } from "../report/shared/error-details.ts";

/** A value or an error as plain data, so that callers need no dependency on Effect. */
export type Result<A> = { readonly ok: true; readonly value: A } | { readonly ok: false; readonly error: ErrorDetails };

/**
 * Lists the mutants of one source file.
 *
 * @param source The parsed file, as returned by `parse` from `probe-kit`.
 * @param operators Names of operators or operator sets.
 * @returns The mutants in source order; `ignored` is set on those that a comment excludes. Fails on an unknown operator
 * or an invalid `probe-ignore` comment.
 */
export function planMutants(
  source: ParsedSource,
  operators: ReadonlyArray<string> = ["all"],
): Result<ReadonlyArray<Mutant>> {
  const planned = EffectResult.flatMap(selectOperators(operators), (selected) =>
    markIgnoredMutants(planSource(source, selected)),
  );
  return toPlainResult(EffectResult.map(planned, ({ plannedMutants }) => plannedMutants.map(({ mutant }) => mutant)));
}

/**
 * Decides the action for every file of a stamp, an adoption or an upgrade.
 *
 * @param input The template versions and the mode. The project is read only through `input.look` and `input.list`.
 * @returns The plan, or the error that prevents one. Nothing is written.
 */
export function planUpgrade(input: UpgradeInput): Result<HarnessUpgradePlan> {
  return toPlainResult(plan(input));
}

/**
 * Lists the trials of a suite.
 *
 * @param suite A suite with its defaults filled in, such as the output of `suiteSchema`.
 * @returns One cell for each trial, in start order: by repeat, then task, then target.
 */
export function expandMatrix({ tasks, matrix }: Suite): ReadonlyArray<Cell> {
  return listCells({
    tasks: tasks.map(({ id }) => id),
    targets: matrix.targets.map(({ id }) => id),
    repeats: matrix.repeats,
  });
}

function toPlainResult<A>(result: EffectResult.Result<A, ProbeError>): Result<A> {
  return EffectResult.match(result, {
    onSuccess: (value) => ({ ok: true, value }),
    onFailure: ({ code, message, next }) => ({ ok: false, error: { code, message, next } }),
  });
}
