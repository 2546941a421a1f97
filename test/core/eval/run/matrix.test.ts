import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeShardBudget, sumUsd } from "../../../../src/core/eval/run/budget.ts";
import { mergeShardRuns } from "../../../../src/core/eval/run/merge.ts";
import {
  getCellKey,
  listCells,
  listPendingRounds,
  listRounds,
  withTrials,
} from "../../../../src/core/eval/run/matrix.ts";
import { createBudgetExhaustedTrial } from "../../../../src/core/eval/run/retry.ts";
import { runHeaderArbitrary, createPassingTrial } from "../../../support/eval-data.ts";

const listShards = (count: number) => Array.from({ length: count }, (_, index) => ({ index: index + 1, count }));

test("listCells returns each cell once, ordered by repeat, then task, then target", async () => {
  await fc.assert(
    fc.property(runHeaderArbitrary, (header) => {
      const { tasks, targets, repeats } = header;
      const indexes = listCells(header).map(
        ({ repeat, task, target }) =>
          ((repeat - 1) * tasks.length + tasks.indexOf(task)) * targets.length + targets.indexOf(target),
      );
      expect(indexes).toEqual([...Array(repeats * tasks.length * targets.length).keys()]);
    }),
  );
});

test("listRounds splits whole rounds evenly among shards, whose budgets and merged trials equal the full run's", async () => {
  await fc.assert(
    fc.property(runHeaderArbitrary, fc.integer({ min: 1, max: 7 }), fc.nat(1000), (header, count, cents) => {
      const shards = listShards(count).map((shard) => ({ ...header, shard }));
      const sizes = shards.map((shard) => listRounds(shard).length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
      expect(shards.flatMap(listRounds).filter((round) => round.length !== header.targets.length)).toEqual([]);

      const totalBudget = sumUsd(sizes.map((size) => computeShardBudget(cents / 100, size, listRounds(header).length)));
      expect(totalBudget).toBeLessThanOrEqual(cents / 100);
      expect(totalBudget).toBeCloseTo(cents / 100, 6);

      const runs = shards.map((shard) => withTrials(shard, listCells(shard).map(createPassingTrial))).toReversed();
      const merged = Result.getOrThrow(mergeShardRuns(runs, header));
      expect(merged).toEqual({ ...header, trials: listCells(header).map(createPassingTrial) });
    }),
  );
});

test("listCells keeps each cell in its shard when repeats increase", async () => {
  await fc.assert(
    fc.property(runHeaderArbitrary, fc.constantFrom(...listShards(3)), (header, shard) => {
      const before = listCells({ ...header, shard });
      expect(listCells({ ...header, shard, repeats: header.repeats + 2 }).slice(0, before.length)).toEqual(before);
    }),
  );
});

test("listPendingRounds returns missing and unmeasured cells, and no failed cell", async () => {
  const states = fc.iterator(fc.constantFrom("pass", "fail", "unmeasured", "missing"), { minLength: Infinity });
  await fc.assert(
    fc.property(runHeaderArbitrary, states, (header, stream) => {
      const cellStates = listCells(header).map((cell) => ({ cell, state: stream.next().value as string }));
      const trials = cellStates.flatMap(({ cell, state }) => {
        if (state === "fail")
          return { ...createPassingTrial(cell), outcome: "fail", machinery: "ok", reason: "timeout" } as const;
        return state === "missing"
          ? []
          : state === "pass"
            ? createPassingTrial(cell)
            : createBudgetExhaustedTrial(cell);
      });
      const expected = cellStates.filter(({ state }) => state === "missing" || state === "unmeasured");
      expect(listPendingRounds(withTrials(header, trials)).flat().map(getCellKey)).toEqual(
        expected.map(({ cell }) => getCellKey(cell)),
      );
    }),
  );
});
