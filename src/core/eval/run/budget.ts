import { sumNumbers } from "../../collections/sum.ts";
import type { TrialRound } from "./matrix.ts";
import type { EvalMatrix } from "../model/suite.ts";
import type { TrialAttempt } from "../model/trial.ts";

/** Amounts are integer nanodollars, so that 3 x 0.1 does not exceed 0.3. */
const NANODOLLARS_PER_USD = 1e9;

/** The budget of a run, in nanodollars. Each running or committed attempt holds one `reservation`. */
export interface RunBudget {
  readonly limit: number;
  readonly reservation: number;
  readonly spent: number;
  readonly running: number;
  /** The number of trials that have not started although their round has. */
  readonly committed: number;
}

/**
 * A request to start an attempt. The `first` trial of a round starts only if the budget covers all `roundSize` trials,
 * and the others are then `promised`. A `retry` cannot use their reservations.
 */
export type BudgetRequest =
  | { readonly kind: "first"; readonly roundSize: number }
  | { readonly kind: "promised" | "retry" };

/** `wait`: repeat the request after a running attempt settles, because it may cost less than its reservation. */
export type BudgetDecision = "start" | "wait" | "refuse";

/** Creates a budget with `spentUsd` already spent. Without `limits.maxCostUsd` it is unlimited. */
export function createBudget(limits: Pick<EvalMatrix, "maxCostUsd" | "maxTrialCostUsd">, spentUsd: number): RunBudget {
  const { maxCostUsd = Infinity, maxTrialCostUsd = 0 } = limits;
  const [limit, reservation, spent] = [
    toNanodollars(maxCostUsd),
    toNanodollars(maxTrialCostUsd),
    toNanodollars(spentUsd),
  ];
  return { limit, reservation, spent, running: 0, committed: 0 };
}

/**
 * Returns the decision on `request` and the updated budget. A `promised` trial is refused only if an earlier attempt
 * cost more than its reservation.
 */
export function requestReservation(budget: RunBudget, request: BudgetRequest): readonly [BudgetDecision, RunBudget] {
  const { limit, reservation, spent, running } = budget;
  const committed =
    budget.committed + (request.kind === "first" ? request.roundSize - 1 : request.kind === "promised" ? -1 : 0);
  const reservations = running + 1 + (request.kind === "promised" ? 0 : committed);
  if (spent + reservations * reservation <= limit) return ["start", { ...budget, running: running + 1, committed }];
  return [running > 0 ? "wait" : "refuse", budget];
}

/** Releases the reservation of a finished attempt and charges `chargedUsd`. */
export function settleReservation(budget: RunBudget, chargedUsd: number): RunBudget {
  return { ...budget, spent: budget.spent + toNanodollars(chargedUsd), running: budget.running - 1 };
}

/** Returns the attempt's cost, or `maxTrialCostUsd` if it is unknown. A failed setup ran no target and costs 0. */
export function computeChargeUsd({ metrics, reason }: TrialAttempt, maxTrialCostUsd = 0): number {
  const cost = metrics["cost.usd"];
  if (typeof cost === "number" && cost >= 0) return cost;
  return reason === "setup_failed" ? 0 : maxTrialCostUsd;
}

/** Returns the number of trials in `rounds` that run if each costs its full reservation. */
export function countCoveredTrials(
  { limit, reservation, spent }: RunBudget,
  rounds: ReadonlyArray<TrialRound>,
): number {
  let count = 0;
  for (const round of rounds) {
    if (spent + (count + round.length) * reservation > limit) break;
    count += round.length;
  }
  return count;
}

/** Returns the portion of `maxCostUsd` for a shard with `shardRoundCount` of `totalRoundCount` rounds. */
export function computeShardBudget(maxCostUsd: number, shardRoundCount: number, totalRoundCount: number): number {
  return shardRoundCount === totalRoundCount
    ? maxCostUsd
    : Math.floor((toNanodollars(maxCostUsd) * shardRoundCount) / totalRoundCount) / NANODOLLARS_PER_USD;
}

/** Sums dollar `amounts` without floating-point error. */
export function sumUsd(amounts: ReadonlyArray<number>): number {
  return sumNumbers(amounts.map(toNanodollars)) / NANODOLLARS_PER_USD;
}

function toNanodollars(usd: number): number {
  return Math.round(usd * NANODOLLARS_PER_USD);
}
