import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatProgressBar, formatProgressLine } from "../../../../src/core/report/shared/progress.ts";
import { formatDuration } from "../../../../src/core/text/format.ts";

const quarterDone = { phase: "Mutants", done: 25, total: 100, detail: "3 survived", elapsedMs: 30_000 };

test("formatProgressLine and formatProgressBar estimate the remaining time from the average rate", () => {
  expect(formatProgressLine(quarterDone)).toBe("Mutants: 25/100, 1m 30s left, 3 survived");
  expect(formatProgressBar(quarterDone, 79)).toBe("Mutants  █████░░░░░░░░░░░░░░░  25/100  1m 30s left  3 survived");
});

test("formatProgressBar shows the elapsed time if the total is unknown", () => {
  expect(formatProgressBar({ phase: "Baseline", done: 0, total: 0, elapsedMs: 2500 }, 79)).toBe("Baseline  2.5s");
});

test("formatProgressBar fits any terminal width", async () => {
  const stateArbitrary = fc.record({ phase: fc.string(), done: fc.nat(99), total: fc.nat(99), elapsedMs: fc.nat() });
  await fc.assert(
    fc.property(stateArbitrary, fc.integer({ min: 1, max: 200 }), (state, width) => {
      expect(formatProgressBar(state, width).length).toBeLessThanOrEqual(width);
      expect(formatProgressBar(state, width)).not.toMatch(/NaN|Infinity/);
    }),
  );
});

test.each([
  [9_960, "10s"],
  [59_600, "1m 00s"],
  [3_599_900, "1h 00m"],
])("formatDuration formats %i ms as %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});
