import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { computeChargeUsd, countCoveredTrials, createBudget, sumUsd } from "../../../core/eval/run/budget.ts";
import {
  type RunProgress,
  formatRunProgress,
  formatCellName,
  createRunProgress,
  formatRunStartMessage,
  withTrialFinished,
  withTrialStarted,
} from "../../../core/report/eval/run-progress.ts";
import { getCellKey, listPendingRounds, withTrials } from "../../../core/eval/run/matrix.ts";
import { recordAttempt, createBudgetExhaustedTrial, getRetryDelayMs } from "../../../core/eval/run/retry.ts";
import type { Run } from "../../../core/eval/model/run.ts";
import type { TrialAttempt, Cell, Trial } from "../../../core/eval/model/trial.ts";
import { formatDuration } from "../../../core/text/format.ts";
import { Notices, Progress } from "../../platform/progress.ts";
import { type BudgetReservation, scheduleTrials } from "./schedule.ts";
import { type SavedRun, saveTrial } from "./store.ts";

export interface RunTrialsOptions {
  readonly runAttempt: (cell: Cell) => Effect.Effect<TrialAttempt, ProbeError>;
  readonly jobs: number;
  readonly maxTrialCostUsd: number | undefined;
  /** Whether each attempt gets a fresh workspace. If false, attempts are not retried. */
  readonly hasFreshWorkspaces: boolean;
}

/** Runs the missing and unmeasured trials of `run` within its budget. Saves each attempt when it ends. */
export const runTrials = Effect.fn("runTrials")(function* (
  { run, folder: directory }: SavedRun,
  options: RunTrialsOptions,
): Effect.fn.Return<Run, ProbeError> {
  const { maxTrialCostUsd = 0 } = options;
  const [{ report }, { tell }] = [yield* Progress, yield* Notices];
  const rounds = listPendingRounds(run);
  const pendingCount = rounds.flat().length;
  const spentUsd = sumUsd(run.trials.map((trial) => trial.chargedUsd));
  const budget = createBudget({ ...run, maxTrialCostUsd }, spentUsd);
  yield* tell(
    formatRunStartMessage(
      run,
      { pending: pendingCount, covered: countCoveredTrials(budget, rounds), spentUsd },
      maxTrialCostUsd,
    ),
  );

  const trials = new Map(run.trials.map((trial) => [getCellKey(trial), trial]));
  const recordTrial = (trial: Trial) =>
    Effect.map(saveTrial(directory, trial), () => void trials.set(getCellKey(trial), trial));
  let progress = createRunProgress(run);
  const updateProgress = (next: RunProgress): Effect.Effect<void> => {
    progress = next;
    return report({
      phase: "Running trials",
      done: progress.finishedCount,
      total: pendingCount,
      ...formatRunProgress(progress),
    });
  };

  const runWithRetries = (cell: Cell, reservation: BudgetReservation) =>
    Effect.gen(function* () {
      for (let attemptCount = 1; ; attemptCount++) {
        const attempt = yield* options.runAttempt(cell);
        const chargedUsd = computeChargeUsd(attempt, maxTrialCostUsd);
        const trial = recordAttempt(cell, trials.get(getCellKey(cell)), attempt, chargedUsd);
        yield* Effect.uninterruptible(recordTrial(trial));
        const retryDelayMs = options.hasFreshWorkspaces ? getRetryDelayMs(attempt, attemptCount) : undefined;
        if (retryDelayMs === undefined) return yield* Effect.as(reservation.settle(chargedUsd), trial);
        if (!(yield* reservation.settleAndReserveRetry(chargedUsd))) return trial;
        yield* tell(
          `Trying ${formatCellName(cell)} again in ${formatDuration(retryDelayMs)}: the provider had a transient error.`,
        );
        yield* Effect.sleep(retryDelayMs);
      }
    });

  yield* scheduleTrials(rounds, budget, options.jobs, {
    run: (cell, reservation) =>
      Effect.gen(function* () {
        const previousChargeUsd = trials.get(getCellKey(cell))?.chargedUsd ?? 0;
        yield* updateProgress(withTrialStarted(progress, cell));
        const trial = yield* runWithRetries(cell, reservation);
        yield* updateProgress(withTrialFinished(progress, trial, trial.chargedUsd - previousChargeUsd));
      }),
    skip: (cell) =>
      Effect.gen(function* () {
        const previousTrial = trials.get(getCellKey(cell));
        if (previousTrial === undefined) yield* recordTrial(createBudgetExhaustedTrial(cell));
        yield* updateProgress(withTrialFinished(progress, previousTrial ?? createBudgetExhaustedTrial(cell), 0));
      }),
  });
  return withTrials(run, trials.values());
});
