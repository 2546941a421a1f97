import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import {
  requestReservation,
  type RunBudget,
  type BudgetRequest,
  settleReservation,
} from "../../../core/eval/run/budget.ts";
import type { TrialRound } from "../../../core/eval/run/matrix.ts";
import type { Cell } from "../../../core/eval/model/trial.ts";

/** A running trial's reservation of the budget. */
export interface BudgetReservation {
  /** Releases the attempt's reservation and charges `chargedUsd`. */
  readonly settle: (chargedUsd: number) => Effect.Effect<void>;
  /** Like `settle`, then reserves a retry before any other trial can. Returns true if the budget covers it. */
  readonly settleAndReserveRetry: (chargedUsd: number) => Effect.Effect<boolean>;
}

export interface TrialHandlers<E> {
  /** Runs a trial whose first attempt is already reserved. It must settle every attempt. */
  readonly run: (cell: Cell, reservation: BudgetReservation) => Effect.Effect<void, E>;
  /** Handles a cell that the budget does not cover. */
  readonly skip: (cell: Cell) => Effect.Effect<void, E>;
}

/**
 * Runs the cells of `rounds` in order, `jobs` at a time. Skips the first that the budget does not cover, and all later
 * ones.
 */
export function scheduleTrials<E>(
  rounds: ReadonlyArray<TrialRound>,
  initialBudget: RunBudget,
  jobs: number,
  handlers: TrialHandlers<E>,
): Effect.Effect<void, E> {
  return Effect.gen(function* () {
    const queue = rounds.flatMap((round) =>
      round.map((cell, index): [Cell, BudgetRequest] => [
        cell,
        index === 0 ? { kind: "first", roundSize: round.length } : { kind: "promised" },
      ]),
    );
    const queueMutex = yield* Semaphore.make(1);
    let budget = initialBudget;
    let settled = Deferred.makeUnsafe<void>();
    let nextIndex = 0;
    let isBudgetExhausted = false;

    const reserveBudget = (request: BudgetRequest): Effect.Effect<boolean> => {
      const [decision, next] = requestReservation(budget, request);
      budget = next;
      if (decision !== "wait") return Effect.succeed(decision === "start");
      return Effect.flatMap(Deferred.await(settled), () => reserveBudget(request));
    };
    const settleThen = <A>(chargedUsd: number, next: () => Effect.Effect<A>): Effect.Effect<A> =>
      Effect.suspend(() => {
        const previousSettled = settled;
        [budget, settled] = [settleReservation(budget, chargedUsd), Deferred.makeUnsafe()];
        return Effect.andThen(Deferred.succeed(previousSettled, undefined), next());
      });
    const reservation: BudgetReservation = {
      settle: (chargedUsd) => settleThen(chargedUsd, () => Effect.void),
      settleAndReserveRetry: (chargedUsd) => settleThen(chargedUsd, () => reserveBudget({ kind: "retry" })),
    };

    const takeNextJob = Effect.gen(function* () {
      const entry = queue[nextIndex++];
      if (entry === undefined) return undefined;
      const [cell, request] = entry;
      isBudgetExhausted ||= !(yield* reserveBudget(request));
      return isBudgetExhausted ? handlers.skip(cell) : handlers.run(cell, reservation);
    }).pipe(queueMutex.withPermits(1));
    const worker = Effect.gen(function* () {
      for (let job = yield* takeNextJob; job !== undefined; job = yield* takeNextJob) yield* job;
    });
    yield* Effect.replicateEffect(worker, Math.min(jobs, queue.length), { concurrency: "unbounded", discard: true });
  });
}
