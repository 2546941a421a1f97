import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareRuns, type Comparison } from "../../../../src/core/eval/analysis/compare.ts";
import { evaluateGate } from "../../../../src/core/eval/analysis/gate.ts";
import type { RunIdentity } from "../../../../src/core/eval/model/run.ts";
import { computePermutationTails } from "../../../../src/core/eval/analysis/paired-statistics.ts";
import type { MetricAssertion } from "../../../../src/core/eval/model/suite.ts";
import { outcomePairArbitrary, listCombinations, createRandom, createRun, simulateOutcomes } from "../runs.ts";

const compareOutcomes = (before: string[], after: string[]): Comparison =>
  compareRuns({ run: createRun({ a: before }) }, { run: createRun({ a: after }) }, []);
const countPassLetters = (letters: Iterable<string>): number => [...letters].filter((letter) => letter === "p").length;
const measureFrequency = (sampleCount: number, sampleEvent: () => boolean): number =>
  Array.from({ length: sampleCount }, sampleEvent).filter(Boolean).length / sampleCount;
const repeatProbability = (tasks: number, probability: number): number[] => Array<number>(tasks).fill(probability);

test("compareRuns computes the same p-value as enumerating every split of each task's trials", async () => {
  const outcomesArbitrary = fc.stringMatching(/^[pf]{1,3}$/);
  await fc.assert(
    fc.property(fc.array(fc.tuple(outcomesArbitrary, outcomesArbitrary), { minLength: 1, maxLength: 3 }), (tasks) => {
      const totals = tasks
        .map(([before, after]) => listCombinations((before + after).split(""), after.length).map(countPassLetters))
        .reduce((sums, counts) => sums.flatMap((total) => counts.map((count) => total + count)));
      const [before, after] = [tasks.map(([outcomes]) => outcomes), tasks.map(([, outcomes]) => outcomes)];
      const observedPasses = countPassLetters(after.join(""));
      const smallerTailCount = Math.min(
        totals.filter((n) => n <= observedPasses).length,
        totals.filter((n) => n >= observedPasses).length,
      );
      expect(compareOutcomes(before, after).targets[0]!.pValue).toBeCloseTo(
        Math.min(1, (2 * smallerTailCount) / totals.length),
        10,
      );
    }),
  );
});

test("computePermutationTails is exact for thousands of trials", () => {
  const createHalfPassing = (measured: number) => ({ passed: measured / 2, measured });
  const createPair = (measured: number) => ({
    baseline: createHalfPassing(measured),
    candidate: createHalfPassing(measured),
  });
  for (const pairs of [[createPair(5000)], Array.from({ length: 1000 }, () => createPair(4))]) {
    const { lowerTail, upperTail } = computePermutationTails(pairs);
    expect(lowerTail).toBeCloseTo(upperTail, 9);
    expect(lowerTail).toBeCloseTo(0.508, 2);
  }
});

test("compareRuns returns the opposite result if the sides are swapped", async () => {
  const oppositeVerdicts = { better: "worse", worse: "better", inconclusive: "inconclusive" };
  await fc.assert(
    fc.property(outcomePairArbitrary, ([a, b]) => {
      const [forward, reverse] = [compareOutcomes(a, b).targets[0]!, compareOutcomes(b, a).targets[0]!];
      expect(reverse.verdict).toBe(oppositeVerdicts[forward.verdict]);
      expect(Number(reverse.pValue)).toBeCloseTo(Number(forward.pValue), 10);
      expect(Number(reverse.interval?.low ?? 0)).toBeCloseTo(-Number(forward.interval?.high ?? 0), 10);
      expect(forward.tooFewTrials && forward.verdict !== "inconclusive").toBe(false);
    }),
    { numRuns: 300 },
  );
});

test.each([
  ["30 tasks, 5 repeats", repeatProbability(30, 0.8), 5],
  ["tasks of every difficulty", Array.from({ length: 30 }, (_, index) => index / 29), 5],
  ["one repeat", repeatProbability(60, 0.5), 1],
  ["one task", [0.5], 40],
])("compareRuns reports a false regression at most 5%% of the time: %s", (_, probabilities, repeats) => {
  const random = createRandom(11);
  const drawSample = () => simulateOutcomes(probabilities, repeats, random);
  expect(
    measureFrequency(400, () => compareOutcomes(drawSample(), drawSample()).verdict === "worse"),
  ).toBeLessThanOrEqual(0.05);
});

test("compareRuns reports a false regression at most 5% of the time with many targets", () => {
  const random = createRandom(12);
  const drawTargets = () =>
    "abcdefgh".split("").map((id) => [id, simulateOutcomes(repeatProbability(5, 0.5), 5, random)] as const);
  const drawSample = () => ({ run: createRun(Object.fromEntries(drawTargets())) });
  expect(
    measureFrequency(300, () => compareRuns(drawSample(), drawSample(), []).verdict === "worse"),
  ).toBeLessThanOrEqual(0.05);
});

test("compareRuns detects a drop from 80% to 50% on 30 tasks with 5 repeats, and its interval contains the drop", () => {
  const random = createRandom(13);
  const drawSample = (probability: number) => simulateOutcomes(repeatProbability(30, probability), 5, random);
  const actual = Array.from({ length: 400 }, () => compareOutcomes(drawSample(0.8), drawSample(0.5)).targets[0]!);
  expect(actual.filter(({ verdict }) => verdict === "worse").length).toBeGreaterThanOrEqual(360);
  expect(actual.filter(({ interval }) => interval!.low <= -0.3 && -0.3 <= interval!.high).length).toBeGreaterThan(372);
});

test.each([
  [["ppp"], ["fff"], "inconclusive", true],
  [["pppp"], ["ffff"], "worse", false],
  [["pppp"], ["pppp"], "inconclusive", false],
  [["ff", "ff", "ff"], ["pp", "pp", "pp"], "better", false],
  [["pppp"], ["uuuu"], "inconclusive", true],
])("compareRuns of %j and %j returns %s", (before, after, verdict, tooFewTrials) => {
  expect(compareOutcomes(before, after)).toMatchObject({ verdict, targets: [{ tooFewTrials }] });
});

test("compareRuns excludes a task that only one side measured", () => {
  expect(compareOutcomes(["ppppp", "uuuuu"], ["ppppp", "fffff"]).targets[0]).toMatchObject({
    difference: 0,
    unpaired: ["t1"],
  });
});

const identity = { platform: "linux", "probe.version": "1", "targets.a.model": "old", "targets.b.model": "other" };
const createSide = (fields: RunIdentity, model = "seen") => ({
  run: createRun({ a: ["pppp"], b: ["ffff"] }, { identity: { ...identity, ...fields } }, () => ({
    observed: { model },
  })),
});

test.each([
  [{ "targets.a.model": "new" }, [], "incomparable"],
  [{ "targets.a.model": "new" }, ["model"], "inconclusive"],
  [{ "targets.a.model": "new" }, ["targets.a"], "inconclusive"],
  [{ "targets.a.model": "new" }, ["targets.b.model"], "incomparable"],
  [{ platform: "darwin", "targets.a.model": "new" }, ["model"], "incomparable"],
  [{ "tasks.v1.2.prompt": "new" }, ["tasks.v1"], "incomparable"],
  [{ "tasks.v1.2.prompt": "new" }, ["tasks"], "inconclusive"],
  [{ "probe.version": "2" }, ["version"], "incomparable"],
  [{ "probe.version": "2" }, ["probe.version"], "inconclusive"],
])("compareRuns with a change of %j and --vary %j returns %s", (fields, vary, verdict) => {
  const actual = compareRuns(createSide({}), createSide(fields), vary);
  expect([actual.verdict, actual.differences.map(({ field }) => field)]).toEqual([verdict, Object.keys(fields)]);
});

test("compareRuns treats the observed model as the model field", () => {
  const [a, b] = [createSide({}), createSide({}, "swapped")];
  const field = "targets.a.observed.model";
  expect(compareRuns(a, b, []).differences[0]).toEqual({
    field,
    baseline: "seen",
    candidate: "swapped",
    varied: false,
  });
  expect(compareRuns(a, b, ["targets.a.model", "targets.b.model"]).verdict).toBe("inconclusive");
});

test("compareRuns allows only target fields to differ between two named targets", () => {
  const createTargetSide = (target: string, fields: RunIdentity = {}) => ({ ...createSide(fields), target });
  expect(compareRuns(createTargetSide("a"), createTargetSide("b"), [])).toMatchObject({
    verdict: "worse",
    differences: [{ field: "targets.a.model", baseline: "old", candidate: "other", varied: true }],
  });
  expect(compareRuns(createTargetSide("a"), createTargetSide("b", { platform: "darwin" }), []).verdict).toBe(
    "incomparable",
  );
  expect(compareRuns(createTargetSide("a"), createTargetSide("a", { "targets.a.model": "new" }), []).verdict).toBe(
    "incomparable",
  );
  expect(compareRuns(createTargetSide("a"), createSide({ "targets.b.model": "new" }), []).verdict).toBe("inconclusive");
});

test("compareRuns returns worse if any target is worse, and incomparable without a common target", () => {
  const [good, bad] = [["ppppp"], ["fffff"]];
  const before = { run: createRun({ a: bad, b: good }) };
  expect(compareRuns(before, { run: createRun({ a: good, b: bad }) }, []).verdict).toBe("worse");
  expect(compareRuns(before, { run: createRun({ c: good }) }, ["targets"]).verdict).toBe("incomparable");
});

const createMinThreshold = (metric: string, value: number): MetricAssertion => ({ metric, op: "gte", value });

test.each([
  [["ppppf", "ppppf", "ppppf"], [createMinThreshold("passRate", 0.8)], []],
  [
    ["pf"],
    [createMinThreshold("passRate", 0.8), createMinThreshold("pass@2", 1), createMinThreshold("pass^2", 0.1)],
    ["passRate", "pass^2"],
  ],
  [["pu"], [createMinThreshold("passRate", 1)], ["coverage"]],
  [["p-"], [], ["coverage"]],
  [["pu"], [createMinThreshold("coverage", 0.5)], []],
  [["uu"], [createMinThreshold("coverage", 0), createMinThreshold("passRate", 0)], ["passRate"]],
  [
    ["pp"],
    [
      createMinThreshold("cost.usd", 2),
      createMinThreshold("cost.usd.mean", 1.5),
      createMinThreshold("cost.usd.p90", 2),
    ],
    ["cost.usd"],
  ],
  [
    ["pp"],
    [createMinThreshold("passRate.low", 0.9), createMinThreshold("constructor", 0)],
    ["passRate.low", "constructor"],
  ],
])("evaluateGate on %j with the thresholds %j misses %j", (taskOutcomes, thresholds, expectedMissed) => {
  const run = createRun({ a: taskOutcomes }, { thresholds }, ({ repeat }) => ({ metrics: { "cost.usd": repeat } }));
  const { checks, exitCode } = evaluateGate({ run });
  expect(checks.filter(({ met }) => !met).map(({ metric }) => metric)).toEqual(expectedMissed);
  expect(exitCode).toBe(Math.min(1, expectedMissed.length));
});
