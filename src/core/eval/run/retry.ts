import { sumUsd } from "./budget.ts";
import type { TrialAttempt, Cell, Trial } from "../model/trial.ts";

/** The delay before each retry. Agents retry internally first, so two retries are enough. */
const RETRY_DELAYS_MS = [1000, 4000];

/** Returns the delay before the next attempt after `attemptCount` attempts, or undefined if there is no retry. */
export function getRetryDelayMs(lastAttempt: TrialAttempt, attemptCount: number): number | undefined {
  return lastAttempt.reason === "provider_error" && lastAttempt.transient === true
    ? RETRY_DELAYS_MS[attemptCount - 1]
    : undefined;
}

/** Returns the trial of `cell` after `attempt`, adding the attempt count and charges of `previous`. */
export function recordAttempt(
  cell: Cell,
  previous: Trial | undefined,
  attempt: TrialAttempt,
  chargedUsd: number,
): Trial {
  const attempts = (previous?.attempts ?? 0) + 1;
  return { ...cell, ...attempt, attempts, chargedUsd: sumUsd([previous?.chargedUsd ?? 0, chargedUsd]) };
}

export function createBudgetExhaustedTrial(cell: Cell): Trial {
  const verdict = { outcome: "unmeasured", machinery: "ok", reason: "budget_exhausted" } as const;
  const detail = "The budget does not cover this trial. Raise maxCostUsd, and run it with --resume.";
  return { ...cell, ...verdict, detail, metrics: {}, sources: {}, observed: {}, attempts: 0, chargedUsd: 0 };
}
