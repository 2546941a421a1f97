import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  type StatusCounts,
  countStatuses,
  getScoreExitCode,
  computeScore,
} from "../../../../src/core/mutation/model/score.ts";

const ZERO_COUNTS = countStatuses([]);
const anyCount = fc.oneof(fc.constant(0), fc.nat(5), fc.nat(100_000));
const anyCounts: fc.Arbitrary<StatusCounts> = fc.record({
  Killed: anyCount,
  Timeout: anyCount,
  Survived: anyCount,
  NoCoverage: anyCount,
  RuntimeError: anyCount,
  CompileError: anyCount,
  Ignored: anyCount,
});
const anyMinimum = fc.option(fc.nat(100), { nil: undefined });

test.each<[Partial<StatusCounts>, number | undefined, number | undefined, number]>([
  [{}, undefined, undefined, 0],
  [{ Ignored: 3 }, 100, undefined, 0],
  [{ Killed: 1, Timeout: 1, NoCoverage: 1 }, undefined, 66.66, 1],
  [{ Killed: 2, Survived: 1 }, 66.66, 66.66, 0],
  [{ Killed: 57, Survived: 43 }, 57, 57, 0],
  [{ Killed: 57, Survived: 43 }, 57.01, 57, 1],
  [{ Survived: 1 }, 0, 0, 0],
  [{ Killed: 9, RuntimeError: 1 }, undefined, 100, 2],
  [{ Killed: 9, RuntimeError: 1 }, 90, 100, 0],
  [{ Killed: 9, RuntimeError: 1 }, 91, 100, 2],
  [{ RuntimeError: 1 }, 50, undefined, 2],
])(
  "computeScore of %j with a minimum of %s is %s, and the exit code is %i",
  (partialCounts, minimum, expectedScore, expectedCode) => {
    const counts = { ...ZERO_COUNTS, ...partialCounts };
    expect([computeScore(counts), getScoreExitCode(counts, minimum)]).toEqual([expectedScore, expectedCode]);
  },
);

test("getScoreExitCode without a minimum is 1 exactly if a mutant is uncaught", async () => {
  await fc.assert(
    fc.property(anyCounts, (counts) => {
      expect(getScoreExitCode(counts, undefined) === 1).toBe(counts.Survived + counts.NoCoverage > 0);
    }),
    { numRuns: 500 },
  );
});

test("getScoreExitCode with a minimum is 1 exactly if the unrounded score is below it", async () => {
  await fc.assert(
    fc.property(anyCounts, fc.nat(100), (counts, minimum) => {
      const caught = counts.Killed + counts.Timeout;
      const isBelow = caught * 100 < minimum * (caught + counts.Survived + counts.NoCoverage);
      expect(getScoreExitCode(counts, minimum) === 1).toBe(isBelow);
    }),
    { numRuns: 500 },
  );
});

test("getScoreExitCode is 0 only if it would be so with every RuntimeError as a survivor", async () => {
  await fc.assert(
    fc.property(anyCounts, anyMinimum, (counts, minimum) => {
      const worst = { ...counts, RuntimeError: 0, Survived: counts.Survived + counts.RuntimeError };
      expect(getScoreExitCode(counts, minimum) === 0).toBe(getScoreExitCode(worst, minimum) === 0);
    }),
    { numRuns: 500 },
  );
});

test("computeScore does not depend on errors or ignored mutants", async () => {
  await fc.assert(
    fc.property(anyCounts, (counts) => {
      expect(computeScore(counts)).toBe(computeScore({ ...counts, RuntimeError: 0, CompileError: 0, Ignored: 0 }));
    }),
    { numRuns: 500 },
  );
});
