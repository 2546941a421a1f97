import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  createMutationDetailJson,
  createMutantListJson,
  createMutationSummaryJson,
} from "../../../../src/core/report/mutation/json.ts";
import {
  mutationResultArbitrary,
  createTestedMutant,
  createMutantsOnLines,
  createMutationResult,
  SAMPLE_SOURCE,
} from "../samples.ts";

const tests = Array.from({ length: 9 }, (_, index) => ({ file: "a.test.js", name: `test ${index}` }));
const survivor = createTestedMutant(SAMPLE_SOURCE, "days > 30", "days >= 30", { coveredBy: tests });
const killed = createTestedMutant(SAMPLE_SOURCE, "cents - 1", "cents + 1", { status: "Killed", killedBy: tests[0] });

test("createMutationSummaryJson contains the score, and the diff and tests of each survivor", () => {
  expect(
    createMutationSummaryJson(createMutationResult(SAMPLE_SOURCE, [survivor, killed]), undefined, "out/mutation.json"),
  ).toMatchObject({
    score: 50,
    counts: { Killed: 1, Survived: 1, Ignored: 0 },
    report: "out/mutation.json",
    mutants: [
      {
        id: survivor.id,
        file: "src/refund.js",
        line: 2,
        column: 7,
        diff: "- if (days > 30) {\n+ if (days >= 30) {",
        tests: tests.slice(0, 3),
        testCount: 9,
      },
    ],
    omitted: 0,
    error: undefined,
  });
});

test("createMutationSummaryJson lists 20 mutants, round-robin over symbols", () => {
  const text = "x\n".repeat(40);
  const mutants = [
    ...createMutantsOnLines(text, 1, "NoCoverage", "c"),
    ...createMutantsOnLines(text, 40, "Survived", "a"),
    ...createMutantsOnLines(text, 1, "Survived", "b"),
  ];
  const summary = createMutationSummaryJson(createMutationResult(text, mutants), undefined, "r");
  expect(summary.mutants.slice(0, 4).map(({ id }) => id)).toEqual(["a0", "c0", "b0", "a1"]);
  expect([summary.mutants.length, summary.omitted]).toEqual([20, 22]);
});

test("createMutationSummaryJson lists or counts exactly the actionable mutants", async () => {
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      const actionable = result.mutants.filter(({ status }) =>
        ["Survived", "NoCoverage", "RuntimeError"].includes(status),
      );
      const { mutants, omitted } = createMutationSummaryJson(result, undefined, "r");
      expect(mutants.length + omitted).toBe(actionable.length);
      expect(mutants.reduce((sum, { folded }) => sum + folded!, 0)).toBe(omitted);
    }),
  );
});

test.each([
  [
    { why: "same-value", operands: ["days = 3"] },
    { testCount: 9, next: expect.stringContaining("probe-ignore") },
  ],
  [{ why: "not-asserted" }, { tests: [tests[5]], testCount: 1, next: expect.stringContaining("assertion") }],
] as const)("createMutationSummaryJson explains %j", (why, expected) => {
  const result = createMutationResult(SAMPLE_SOURCE, [{ ...survivor, ...why, changedIn: [tests[5]!] }]);
  expect(createMutationSummaryJson(result, undefined, "r").mutants).toMatchObject([{ ...why, ...expected }]);
});

test("createMutationSummaryJson reports an error if RuntimeErrors make the run inconclusive", () => {
  const result = createMutationResult(SAMPLE_SOURCE, [{ ...survivor, status: "RuntimeError" }]);
  expect(createMutationSummaryJson(result, undefined, "r")).toMatchObject({
    score: null,
    error: { code: "runtime-errors" },
  });
});

test("createMutationDetailJson contains caught mutants and every test", () => {
  expect(createMutationDetailJson(createMutationResult(SAMPLE_SOURCE, [survivor, killed]), undefined)).toMatchObject({
    report: null,
    mutants: [
      { tests, engine: "warm" },
      { status: "Killed", killedBy: tests[0] },
    ],
  });
});

test("createMutantListJson contains each mutant's location and replacement", () => {
  expect(createMutantListJson(createMutationResult(SAMPLE_SOURCE, [survivor])).mutants).toMatchObject([
    { id: survivor.id, location: survivor.location, replacement: "days >= 30" },
  ]);
});
