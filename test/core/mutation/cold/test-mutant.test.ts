import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { ColdRun, TestFileSelection } from "../../../../src/core/mutation/cold/cold-run.ts";
import { createFlakinessState } from "../../../../src/core/mutation/cold/flakiness.ts";
import { type MutantRunOptions, testMutantCold } from "../../../../src/core/mutation/cold/test-mutant.ts";

const FILES = ["a", "b"];

/** A run of a suite with one test in each file, where `failing` holds the message of each file that fails. */
function createRun(files: TestFileSelection, failing: Record<string, string | false> = {}, bail = false): ColdRun {
  const failures = (files ?? FILES)
    .flatMap((file) => (failing[file] ? [{ file, name: "t", message: failing[file] }] : []))
    .slice(0, bail ? 1 : undefined);
  const outcome = failures.length > 0 ? "failed" : "passed";
  return {
    outcome,
    failures,
    files: files ?? FILES,
    ran: 1,
    skipped: 0,
    serial: false,
    errorSummary: "",
    durationMs: 1000,
  };
}

function runScenario(
  runMutant: (options: MutantRunOptions) => ColdRun,
  { control = (files: TestFileSelection) => createRun(files), canRunConcurrently = true } = {},
) {
  const flakiness = createFlakinessState();
  const schedule = testMutantCold(flakiness, undefined);
  let next = schedule.next();
  while (!next.done) {
    const step = next.value;
    if (step.type === "mutant") next = schedule.next({ ...runMutant(step), ranConcurrently: !step.exclusive });
    else if (step.type === "concurrency-check") next = schedule.next(canRunConcurrently);
    else next = schedule.next(step.type === "control" ? control(step.files) : createRun(step.files));
  }
  return { ...next.value, flaky: [...flakiness.flakyTests.values()].map(({ file }) => file) };
}

test("testMutantCold neither counts a flaky failure as a kill nor lets it hide one", async () => {
  await fc.assert(
    fc.property(fc.array(fc.boolean()), fc.boolean(), fc.boolean(), (flakyOutcomes, inControl, isKillable) => {
      const fails = inControl ? [...flakyOutcomes] : [true];
      const verdict = runScenario(
        ({ files, bail }) => createRun(files, { a: fails.shift() === true && "no", b: isKillable && "no" }, bail),
        {
          control: (files) => createRun(files, { a: inControl && "no" }),
        },
      );
      expect([verdict.status, verdict.killedBy?.file]).toEqual(isKillable ? ["Killed", "b"] : ["Survived", undefined]);
      expect(verdict.flaky).toEqual(inControl && flakyOutcomes[0] ? ["a"] : []);
    }),
  );
});

test.each([
  ["listen EADDRINUSE", true],
  ["expected 2 rows", false],
])("testMutantCold ignores %s in a concurrent run, and still finds a real kill", (message, canRunConcurrently) => {
  for (const isKillable of [false, true]) {
    const verdict = runScenario(
      ({ files, bail, exclusive }) => createRun(files, { a: exclusive ? isKillable && "no" : message }, bail),
      {
        canRunConcurrently,
      },
    );
    expect(verdict.status).toBe(isKillable ? "Killed" : "Survived");
  }
});

test("testMutantCold counts a failure that needs another test file as a kill", () => {
  expect(runScenario(({ files, bail }) => createRun(files, { b: files === undefined && "no" }, bail)).status).toBe(
    "Killed",
  );
});

test("testMutantCold reports a timeout only if the control has not slowed down as much", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1000, max: 500_000 }), fc.boolean(), (durationMs, loops) => {
      const verdict = runScenario(
        ({ files, timeoutMs }) => ({
          ...createRun(files),
          outcome: loops || durationMs > timeoutMs ? "timed-out" : "passed",
        }),
        { control: (files) => ({ ...createRun(files), durationMs }) },
      );
      expect(verdict.status).toBe(loops ? "Timeout" : "Survived");
    }),
  );
});

test("testMutantCold reports a crash only if it repeats in an exclusive run", () => {
  expect(runScenario(({ files }) => ({ ...createRun(files), outcome: "crashed" })).status).toBe("RuntimeError");
  expect(
    runScenario(({ files, exclusive }) => ({ ...createRun(files), outcome: exclusive ? "passed" : "crashed" })).status,
  ).toBe("Survived");
});

const workerCrash: ColdRun = {
  ...createRun(undefined, { a: "no" }),
  failures: [{ file: "", name: "", message: "A worker of the runner died: no cause" }],
};

test("testMutantCold neither counts an externally killed process as a kill nor lets it hide one", async () => {
  const anyCrashes = fc.array(
    fc.constantFrom(undefined, workerCrash, { ...createRun(undefined), outcome: "crashed" as const }),
    {
      maxLength: 6,
    },
  );
  await fc.assert(
    fc.property(anyCrashes, fc.boolean(), (flakyOutcomes, isKillable) => {
      const remainingCrashes = [...flakyOutcomes];
      const { status } = runScenario(
        ({ files, bail }) => remainingCrashes.shift() ?? createRun(files, { b: isKillable && "no" }, bail),
      );
      expect([isKillable ? "Killed" : "Survived", "RuntimeError"]).toContain(status);
    }),
    { numRuns: 500 },
  );
});

test("testMutantCold counts a worker that crashes every time as a kill", () => {
  expect(runScenario(() => workerCrash).status).toBe("Killed");
});
