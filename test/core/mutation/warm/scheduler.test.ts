import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { SchedulerState } from "../../../../src/core/mutation/warm/scheduler-state.ts";
import { concludeMutant } from "../../../../src/core/mutation/warm/conclude.ts";
import { getWarmNotices } from "../../../../src/core/mutation/warm/notices.ts";
import { NO_MUTANT } from "../../../../src/core/mutation/model/test-run.ts";
import { simulateScheduler, isCaughtCold, type SimulatedSuite } from "./simulated-suite.ts";

const MUTANT_COUNT = 12;
const allMutants = Array.from({ length: MUTANT_COUNT }, (_, index) => index);
const pickMutants = (maxLength: number) => fc.subarray(allMutants, { maxLength });
const anyTest = fc.record({
  ms: fc.constantFrom(0, 1, 50),
  infectedBy: pickMutants(6),
  kills: pickMutants(3),
  needsPrevious: fc.boolean(),
});
const anySuite = fc.record({
  mutantCount: fc.constant(MUTANT_COUNT),
  files: fc.array(fc.array(anyTest, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 4 }),
  sideEffects: fc.subarray(["dependency", "clock"] as const),
});

function expectColdVerdicts(suite: SimulatedSuite, state: SchedulerState) {
  for (const mutant of allMutants) {
    const { verdict, cold } = concludeMutant(state, mutant, false);
    const caught = verdict.status === "Killed" || verdict.status === "Timeout";
    if (caught || cold === undefined) expect(caught, `mutant ${mutant}`).toBe(isCaughtCold(suite, mutant));
  }
}

test("testQueuedMutants matches cold verdicts when tests depend on their order", async () => {
  const property = fc.property(anySuite, fc.integer({ min: 1, max: 3 }), (suite, slotCount) => {
    const { state } = simulateScheduler(suite, slotCount);
    expectColdVerdicts(suite, state);
    expect(getWarmNotices(state, slotCount, new Set())).toEqual([]);
  });
  await fc.assert(property, { numRuns: 200 });
});

test("testQueuedMutants matches cold verdicts when a mutant corrupts or hangs its worker", async () => {
  const property = fc.property(anySuite, pickMutants(3), pickMutants(2), (base, corrupting, hanging) => {
    const suite: SimulatedSuite = {
      ...base,
      sideEffects: ["dependency"],
      stateCorruptingMutants: corrupting,
      hangingMutants: hanging,
    };
    expectColdVerdicts(suite, simulateScheduler(suite).state);
  });
  await fc.assert(property, { numRuns: 200 });
});

test("testQueuedMutants matches cold verdicts when a package prints a warning only once", async () => {
  const property = fc.property(anySuite, pickMutants(4), (base, warning) => {
    const suite: SimulatedSuite = { ...base, sideEffects: ["dependency"], warningMutants: warning };
    expectColdVerdicts(suite, simulateScheduler(suite).state);
  });
  await fc.assert(property, { numRuns: 200 });
});

test("testQueuedMutants runs only the files in which a mutant changes a value, and all of them for a survivor", async () => {
  const property = fc.property(anySuite, (suite) => {
    const { requests } = simulateScheduler(suite);
    for (const mutant of allMutants) {
      const differing = suite.files.flatMap((tests, file) =>
        tests.some(({ infectedBy }) => infectedBy.includes(mutant)) ? file : [],
      );
      const own = requests.filter((request) => request.mutant === mutant);
      expect(differing).toEqual(expect.arrayContaining(own.map(({ file }) => file)));
      const whole = new Set(own.filter(({ tests }) => tests === undefined).map(({ file }) => file));
      if (!isCaughtCold(suite, mutant)) expect(whole).toEqual(new Set(differing));
    }
  });
  await fc.assert(property, { numRuns: 100 });
});

test("testQueuedMutants reports a flaky test and counts none of its failures as a kill", async () => {
  const anyFlakyOutcomes = fc.iterator(fc.noBias(fc.boolean()), { minLength: Infinity });
  const property = fc.property(fc.noShrink(anyFlakyOutcomes), (flakyOutcomes) => {
    const flaky = { ms: 1, infectedBy: allMutants, kills: [], failsRegardless: () => flakyOutcomes.next().value! };
    const suite: SimulatedSuite = {
      mutantCount: MUTANT_COUNT,
      sideEffects: ["random"],
      files: [[flaky, { ms: 1, infectedBy: allMutants, kills: [3] }]],
    };
    const { state } = simulateScheduler(suite);
    expect([...state.verdicts.keys()]).toEqual([3]);
    expect(getWarmNotices(state, 2, new Set())[0]?.message).toContain("0.test.js > t0");
  });
  await fc.assert(property, { numRuns: 50 });
});

test("diagnoseTestFile moves a file that passes only once in a worker to the fresh tier", () => {
  const once = { ms: 1, infectedBy: allMutants, kills: [5], failsRegardless: (earlier: number) => earlier > 0 };
  const { state } = simulateScheduler({ mutantCount: MUTANT_COUNT, files: [[once]] });
  expect([...state.verdicts.keys()]).toEqual([5]);
  expect(state.files[0]!.tier).toBe("fresh");
});

test("concludeMutant defers a file that never passes warm to the cold engine, for every uncaught mutant", () => {
  const files = [
    [{ ms: 1, infectedBy: [], kills: [], failsRegardless: () => true }],
    [{ ms: 1, infectedBy: [0], kills: [0] }],
  ];
  const { state, requests } = simulateScheduler({ mutantCount: 2, files });
  expect([0, 1].map((mutant) => concludeMutant(state, mutant, false).cold)).toEqual([undefined, ["0.test.js"]]);
  expect(requests.filter(({ file, mutant }) => file === 0 && mutant !== NO_MUTANT)).toEqual([]);
});
