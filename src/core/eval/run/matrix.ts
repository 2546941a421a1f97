import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import type { Run, RunHeader, MatrixSelection } from "../model/run.ts";
import type { Suite } from "../model/suite.ts";
import type { Cell, Trial } from "../model/trial.ts";

/** The fields that determine the cells of a run. */
export type MatrixDimensions = Pick<RunHeader, "tasks" | "targets" | "repeats" | "shard">;

/** The cells of one repeat of one task, one for each target. Shards and the budget never split a round. */
export type TrialRound = ReadonlyArray<Cell>;

/** Returns the rounds ordered by repeat, then task. They are assigned to shards round-robin. */
export function listRounds({ tasks, targets, repeats, shard }: MatrixDimensions): TrialRound[] {
  return Array.from({ length: repeats }, (_, index) => index + 1)
    .flatMap((repeat) => tasks.map((task) => targets.map((target) => ({ task, target, repeat }))))
    .filter((_, index) => shard === undefined || index % shard.count === shard.index - 1);
}

/** Returns the cells in start order. */
export function listCells(dimensions: MatrixDimensions): Cell[] {
  return listRounds(dimensions).flat();
}

/** Returns a string that uniquely identifies a cell. */
export function getCellKey({ task, target, repeat }: Cell): string {
  return JSON.stringify([task, target, repeat]);
}

/**
 * Returns a run with those of `trials` that are in the matrix of `header`, in matrix order. The last trial of a cell
 * wins.
 */
export function withTrials(header: RunHeader, trials: Iterable<Trial>): Run {
  const byCell = new Map(Array.from(trials, (trial) => [getCellKey(trial), trial]));
  return { ...header, trials: listCells(header).flatMap((cell) => byCell.get(getCellKey(cell)) ?? []) };
}

/** Returns the rounds of `run` without their measured cells. */
export function listPendingRounds(run: Run): TrialRound[] {
  const measured = new Set(run.trials.filter((trial) => trial.outcome !== "unmeasured").map(getCellKey));
  return listRounds(run)
    .map((round) => round.filter((cell) => !measured.has(getCellKey(cell))))
    .filter((round) => round.length > 0);
}

/** Returns true if every cell of `run` has a passing trial. */
export function hasAllTrialsPassed(run: Run): boolean {
  return run.trials.filter((trial) => trial.outcome === "pass").length === listCells(run).length;
}

/**
 * Filters `suite` by `selection`. A task must match both `selection.tasks` and `selection.tags`. Fails on an unknown
 * name, or if no task matches.
 */
export function applySelection(suite: Suite, selection: MatrixSelection): Result.Result<Suite, ProbeError> {
  const { matrix } = suite;
  const error =
    checkSelectedNames(
      "task",
      selection.tasks,
      suite.tasks.map((task) => task.id),
    ) ??
    checkSelectedNames(
      "tag",
      selection.tags,
      suite.tasks.flatMap((task) => task.tags),
    ) ??
    checkSelectedNames(
      "target",
      selection.targets,
      matrix.targets.map((target) => target.id),
    );
  if (error !== undefined) return Result.fail(error);
  const isSelected = (requested: ReadonlyArray<string>, names: ReadonlyArray<string>): boolean =>
    requested.length === 0 || names.some((name) => requested.includes(name));
  const tasks = suite.tasks.filter(
    (task) => isSelected(selection.tasks, [task.id]) && isSelected(selection.tags, task.tags),
  );
  if (tasks.length === 0) {
    const message = `Cannot run suite ${suite.id}: no task matches both --task ${selection.tasks.join(",")} and --tag ${selection.tags.join(",")}`;
    return Result.fail(new ProbeError({ code: "no-trials", message, next: "Remove --task or --tag." }));
  }
  const targets = matrix.targets.filter((target) => isSelected(selection.targets, [target.id]));
  return Result.succeed({
    ...suite,
    tasks,
    matrix: { ...matrix, targets, repeats: selection.repeats ?? matrix.repeats },
  });
}

function checkSelectedNames(
  flagName: "task" | "tag" | "target",
  requested: ReadonlyArray<string>,
  known: string[],
): ProbeError | undefined {
  const name = requested.find((candidate) => !known.includes(candidate));
  if (name === undefined) return undefined;
  const [suggestions, uniqueNames] = [findClosestMatches(name, known), [...new Set(known)]];
  const listed = `${uniqueNames.slice(0, 10).join(", ")}${uniqueNames.length > 10 ? ", …" : ""}`;
  const fallback = uniqueNames.length === 0 ? `Remove --${flagName}.` : `Name one of these: ${listed}`;
  return new ProbeError({
    code: `unknown-${flagName}`,
    message: `Cannot use --${flagName} ${name}: the suite has no such ${flagName}`,
    next: formatDidYouMean(suggestions) ?? fallback,
  });
}
