import * as Effect from "effect/Effect";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createWeightedSemaphore } from "../../../src/shell/platform/weighted-semaphore.ts";

test("createWeightedSemaphore never exceeds its permits, and reports concurrent tasks", () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 4 }),
      fc.array(fc.constantFrom(1, 1, 2, Infinity)),
      async (permitCount, weights) => {
        const withPermits = createWeightedSemaphore(permitCount);
        const active = new Set<{ weight: number; overlapped: boolean }>();
        const tasks = weights.map((weight) =>
          withPermits(weight, (ranConcurrently) =>
            Effect.gen(function* () {
              const self = { weight: Math.min(weight, permitCount), overlapped: false };
              active.add(self);
              if (active.size > 1) for (const task of active) task.overlapped = true;
              expect([...active].reduce((sum, task) => sum + task.weight, 0)).toBeLessThanOrEqual(permitCount);
              yield* Effect.yieldNow;
              active.delete(self);
              expect(ranConcurrently()).toBe(self.overlapped);
            }),
          ),
        );
        await Effect.runPromise(Effect.all(tasks, { concurrency: "unbounded" }));
      },
    ),
  ));
