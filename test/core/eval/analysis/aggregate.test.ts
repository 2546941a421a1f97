import * as fc from "fast-check";
import { expect, test } from "vitest";
import { aggregate } from "../../../../src/core/eval/analysis/aggregate.ts";
import {
  computeClusteredInterval,
  computePassHatK,
  computePassAtK,
  computeWilsonInterval,
} from "../../../../src/core/eval/analysis/statistics.ts";
import { outcomePairArbitrary, listCombinations, createRandom, createRun, simulateOutcomes } from "../runs.ts";

const aggregateOutcomes = (taskOutcomes: string[]) => aggregate(createRun({ a: taskOutcomes })).targets[0]!;

test("aggregate computes the same pass@k and pass^k as enumerating every draw", () => {
  for (let measured = 1; measured <= 9; measured++) {
    for (let passed = 0; passed <= measured; passed++) {
      const outcomes = "p".repeat(passed).padEnd(measured, "f");
      const { passAtK, passHatK } = aggregateOutcomes([outcomes]);
      for (let k = 1; k <= measured; k++) {
        const draws = listCombinations(outcomes.split(""), k);
        expect(passAtK[k]).toBeCloseTo(draws.filter((draw) => draw.includes("p")).length / draws.length, 11);
        expect(passHatK[k]).toBeCloseTo(draws.filter((draw) => !draw.includes("f")).length / draws.length, 11);
      }
    }
  }
});

test("computePassAtK and computePassHatK do not overflow for thousands of repeats", () => {
  expect(computePassAtK({ passed: 1, measured: 5000 })[2499]).toBeCloseTo(0.5, 9);
  expect(computePassHatK({ passed: 4999, measured: 5000 })[2499]).toBeCloseTo(0.5, 9);
});

test("aggregate weights tasks equally, and limits k to the smallest measured trial count", () => {
  expect(aggregateOutcomes(["pppp", "pfu-", "bb--"])).toMatchObject({
    planned: 12,
    measured: 6,
    passed: 5,
    failed: 1,
    unmeasured: 3,
    coverage: 0.5,
    passRate: 0.75,
    reasons: { verifier_failed: 1, setup_failed: 1, budget_exhausted: 2 },
  });
  expect(aggregateOutcomes(["pppp", "pfu-", "bb--"]).passHatK).toEqual({ 1: 0.75, 2: 0.5 });
  expect(aggregateOutcomes(["ub"])).toMatchObject({ passRate: null, interval: null, coverage: 0 });
});

test("aggregate is independent of other targets and of trial order", async () => {
  await fc.assert(
    fc.property(outcomePairArbitrary, ([a, b]) => {
      const run = createRun({ b, a }, { repeats: 6 });
      const [expected] = aggregate(createRun({ a }, { repeats: 6 })).targets;
      expect(aggregate({ ...run, trials: run.trials.toReversed() }).targets[1]).toEqual(expected);
    }),
  );
});

test("aggregate excludes unmeasured trials from rates, and counts them against coverage", async () => {
  await fc.assert(
    fc.property(outcomePairArbitrary, ([taskOutcomes]) => {
      const totals = aggregateOutcomes(taskOutcomes);
      const { passRate, interval, passAtK, passHatK } = aggregateOutcomes(
        taskOutcomes.map((outcomes) => outcomes.replaceAll(/[ub]/g, "-")),
      );
      expect(totals).toMatchObject({ passRate, interval, passAtK, passHatK });
      expect(totals.coverage).toBeCloseTo(taskOutcomes.join("").replaceAll(/[^pf]/g, "").length / totals.planned, 11);
    }),
  );
});

test("aggregate returns an interval that contains the pass rate, a rising pass@k and a falling pass^k", async () => {
  await fc.assert(
    fc.property(outcomePairArbitrary, ([taskOutcomes]) => {
      const { passRate, interval, passAtK, passHatK } = aggregateOutcomes(taskOutcomes);
      fc.pre(passRate !== null);
      const bounds = [0, interval!.low, passRate, interval!.high, 1];
      const curve = [0, ...Object.values(passHatK).toReversed(), passRate, ...Object.values(passAtK), 1];
      for (const values of [bounds, curve]) expect(values).toEqual(values.toSorted((x, y) => x - y));
      expect([passAtK[1], passHatK[1]]).toEqual([passRate, passRate]);
    }),
  );
});

test("aggregate excludes unmeasured trials and trials without a metric from its mean and p90", () => {
  const run = createRun({ a: [`${"p".repeat(11)}u`] }, {}, ({ repeat }) =>
    repeat === 11 ? {} : { metrics: { size: repeat, even: repeat % 2 === 0, tenth: 0.1 } },
  );
  expect(aggregate(run).targets[0]!.metrics).toEqual({
    size: { count: 10, mean: 5.5, p90: 9 },
    even: { count: 10, mean: 0.5, p90: 1 },
    tenth: { count: 10, mean: 0.1, p90: 0.1 },
  });
});

test.each([
  [undefined, 0],
  [0.3, 0],
  [0.25, 0.05],
])("aggregate with maxCostUsd %s reports an overshoot of %s", (maxCostUsd, overshootUsd) => {
  const run = createRun({ a: ["pfu"] }, maxCostUsd ? { maxCostUsd } : {}, () => ({ chargedUsd: 0.1 }));
  expect(aggregate(run)).toMatchObject({ chargedUsd: 0.3, overshootUsd });
});

test("aggregate does not narrow the interval for repeats with identical outcomes", () => {
  const computeInterval = (repeats: number) =>
    aggregateOutcomes(["p", "p", "f", "p"].map((outcome) => outcome.repeat(repeats))).interval;
  expect(computeInterval(50)).toEqual(computeInterval(1));
  expect(computeWilsonInterval(0.5, 10)).toEqual({ low: expect.closeTo(0.2366, 4), high: expect.closeTo(0.7634, 4) });
});

test.each([
  ["are equally difficult", () => 0.7],
  ["vary", (random: () => number) => 0.4 + 0.6 * random()],
  ["are always or never solved", (random: () => number) => Number(random() < 0.7)],
])("computeClusteredInterval contains the true rate about 95%% of the time if tasks %s", (_, drawProbability) => {
  const random = createRandom(7);
  const intervals = Array.from({ length: 2000 }, () => {
    const probabilities = Array.from({ length: 20 }, () => drawProbability(random));
    const taskOutcomes = simulateOutcomes(probabilities, 5, random);
    return computeClusteredInterval(
      taskOutcomes.map((outcomes) => ({ passed: outcomes.replaceAll("f", "").length, measured: 5 })),
    );
  });
  const coverageRate = intervals.filter(({ low, high }) => low <= 0.7 && 0.7 <= high).length / intervals.length;
  expect(coverageRate).toBeGreaterThan(0.94);
  expect(coverageRate).toBeLessThan(0.99);
});
