import * as Effect from "effect/Effect";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { countCoveredTrials, createBudget } from "../../../../src/core/eval/run/budget.ts";
import { listCells, listRounds } from "../../../../src/core/eval/run/matrix.ts";
import type { Cell } from "../../../../src/core/eval/model/trial.ts";
import { type BudgetReservation, scheduleTrials } from "../../../../src/shell/eval/run/schedule.ts";
import { runHeaderArbitrary } from "../../../support/eval-data.ts";

const RESERVATION_CENTS = 10;

/** Generates a matrix, a budget in cents, a job count, and each attempt's cost in cents, duration and retry flag. */
function createScenarioArbitrary(cents: fc.Arbitrary<number>, retry = fc.constantFrom(false, false, false, true)) {
  return fc.record({
    header: runHeaderArbitrary,
    limit: fc.nat(300),
    jobs: fc.integer({ min: 1, max: 12 }),
    attempts: fc.iterator(fc.record({ cents, yieldCount: fc.nat(6), retry }), { minLength: Infinity }),
  });
}

type Scenario = ReturnType<typeof createScenarioArbitrary> extends fc.Arbitrary<infer A> ? A : never;

/**
 * Runs a scenario with independent accounting. `maxCommitted` is the peak of spent plus reserved cents at an attempt's
 * start.
 */
async function runScenario({ header, limit, jobs, attempts }: Scenario) {
  const totals = { spent: 0, running: 0, maxRunning: 0, maxCommitted: 0, ran: [] as Cell[], skipped: [] as Cell[] };
  const runAttempt = (reservation: BudgetReservation): Effect.Effect<void> =>
    Effect.gen(function* () {
      const { cents, yieldCount, retry } = attempts.next().value as {
        cents: number;
        yieldCount: number;
        retry: boolean;
      };
      totals.maxRunning = Math.max(totals.maxRunning, ++totals.running);
      totals.maxCommitted = Math.max(totals.maxCommitted, totals.spent + totals.running * RESERVATION_CENTS);
      for (let index = 0; index <= yieldCount; index++) yield* Effect.yieldNow;
      totals.running--;
      totals.spent += cents;
      if (!retry) yield* reservation.settle(cents / 100);
      else if (yield* reservation.settleAndReserveRetry(cents / 100)) yield* runAttempt(reservation);
    });
  const budget = createBudget({ maxCostUsd: limit / 100, maxTrialCostUsd: RESERVATION_CENTS / 100 }, 0);
  await Effect.runPromise(
    scheduleTrials(listRounds(header), budget, jobs, {
      run: (cell, reservation) =>
        Effect.andThen(
          Effect.sync(() => totals.ran.push(cell)),
          runAttempt(reservation),
        ),
      skip: (cell) => Effect.sync(() => void totals.skipped.push(cell)),
    }),
  );
  return { ...totals, covered: countCoveredTrials(budget, listRounds(header)) };
}

test("scheduleTrials starts no attempt beyond the budget, even if costs exceed the reservation", async () => {
  await fc.assert(
    fc.property(createScenarioArbitrary(fc.nat(3 * RESERVATION_CENTS)), async (scenario) => {
      const { maxCommitted, maxRunning, ran, skipped } = await runScenario(scenario);
      expect(maxCommitted).toBeLessThanOrEqual(scenario.limit);
      expect(maxRunning).toBeLessThanOrEqual(scenario.jobs);
      expect([...ran, ...skipped]).toEqual(listCells(scenario.header));
    }),
    { numRuns: 300 },
  );
});

test("scheduleTrials stays within the budget, and skips only whole rounds that it cannot cover", async () => {
  await fc.assert(
    fc.property(createScenarioArbitrary(fc.nat(RESERVATION_CENTS)), async (scenario) => {
      const { spent, ran, skipped } = await runScenario(scenario);
      const { length: targetCount } = scenario.header.targets;
      expect(spent).toBeLessThanOrEqual(scenario.limit);
      expect(ran.length % targetCount).toBe(0);
      expect(skipped.length === 0 || spent + targetCount * RESERVATION_CENTS > scenario.limit).toBe(true);
    }),
    { numRuns: 300 },
  );
});

test("scheduleTrials runs the predicted number of trials if each costs its reservation", async () => {
  await fc.assert(
    fc.property(createScenarioArbitrary(fc.constant(RESERVATION_CENTS), fc.constant(false)), async (scenario) => {
      const result = await runScenario(scenario);
      const { length: targetCount } = scenario.header.targets;
      const affordable = Math.floor(scenario.limit / RESERVATION_CENTS / targetCount) * targetCount;
      expect(result.ran).toHaveLength(Math.min(affordable, listCells(scenario.header).length));
      expect(result.covered).toBe(result.ran.length);
    }),
  );
});
