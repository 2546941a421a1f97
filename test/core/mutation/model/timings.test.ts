import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTimingRecorder, WORK_KINDS } from "../../../../src/core/mutation/model/timings.ts";
import { createTerminalStyle } from "../../../../src/core/text/format.ts";
import { formatTimings } from "../../../../src/core/report/mutation/timings.ts";
import { sumNumbers } from "../../../../src/core/collections/sum.ts";

test("TimingRecorder adds the phases up to the run, and merges those of packages", async () => {
  const steps = fc.array(fc.tuple(fc.constantFrom("Starting", "Judging in a", "Judging in b"), fc.nat(1000)));
  const property = fc.property(steps, (phases) => {
    const recorder = createTimingRecorder();
    let now = 0;
    for (const [phase, ms] of phases) {
      recorder.enterPhase(phase, now);
      now += ms;
    }
    const recordedPhases = recorder.finish(now).phases;
    expect(sumNumbers(recordedPhases.map(({ ms }) => ms))).toBe(now);
    expect(recordedPhases.map(({ phase }) => phase)).toEqual([
      ...new Set(phases.map(([phase]) => phase.split(" ")[0])),
    ]);
  });
  await fc.assert(property);
});

test("TimingRecorder counts each test run once by kind and once by file, slowest file first", async () => {
  const anyTestRun = fc.tuple(
    fc.constantFrom("a", "b", "c"),
    fc.constantFrom(...WORK_KINDS),
    fc.nat(1000),
    fc.nat(1000),
  );
  const property = fc.property(fc.array(anyTestRun), (trials) => {
    const recorder = createTimingRecorder();
    for (const testRun of trials) recorder.recordWork(...testRun);
    const { work, files } = recorder.finish(0);
    for (const rows of [work, files]) {
      expect(sumNumbers(rows.map((row) => row.trials))).toBe(trials.length);
      expect(sumNumbers(rows.map((row) => row.ms))).toBe(sumNumbers(trials.map(([, , ms]) => ms)));
      expect(rows.filter(({ ms, testsMs }) => testsMs > ms)).toEqual([]);
    }
    expect(files.map(({ ms }) => ms)).toEqual(files.map(({ ms }) => ms).toSorted((a, b) => b - a));
  });
  await fc.assert(property);
});

test("the timings report names every fallback and escapes control characters", () => {
  const recorder = createTimingRecorder();
  for (let i = 0; i < 12; i++) {
    recorder.recordWork(`\x1b${i}.test.js`, "cold", 1500, 0);
    recorder.recordFallback({ file: `${i}.test.js`, to: "cold", reason: "it \x1b fails" });
  }
  const text = formatTimings(recorder.finish(0), createTerminalStyle(false)).flat().join("\n");
  expect(text).toContain("18s  Cold runs (12 test runs)");
  expect(text).toContain("and 2 faster files");
  expect(text).toContain("11.test.js ran cold: it \\u001b fails");
  expect(text).not.toContain("\x1b");
});

test("the timings report of a run without test runs does not claim that all stayed warm", () => {
  expect(formatTimings(createTimingRecorder().finish(0), createTerminalStyle(false)).flat()).toEqual([
    "No test run was needed.",
  ]);
});
