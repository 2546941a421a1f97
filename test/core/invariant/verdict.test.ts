import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getDecisionsExitCode, type InvariantFacts, decideVerdict } from "../../../src/core/invariant/verdict.ts";

const statuses = ["Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError", "CompileError", "Ignored"] as const;

const factsArbitrary: fc.Arbitrary<InvariantFacts> = fc.record({
  symbol: fc.constantFrom("runs", "runs", "runs", "runs", "missing", "declaration"),
  baseline: fc.constantFrom("green", "green", "green", "green", "red", "timeout", "crashed"),
  loaded: fc.constantFrom(true, true, true, false),
  reached: fc.constantFrom(true, true, true, false),
  statuses: fc.array(fc.constantFrom(...statuses), { maxLength: 3 }),
});

const parameters = { numRuns: 2000 };

test("decideVerdict is total, and every row of its table is reachable", async () => {
  const reasons = new Set((await fc.sample(factsArbitrary, parameters)).map((facts) => decideVerdict(facts).reason));
  expect(reasons.has(undefined!)).toBe(false);
  expect(reasons.size).toBe(11);
});

test("decideVerdict returns killed only with a passing baseline, a caught mutant, and no uncaught or crashed mutant", async () => {
  const property = fc.property(factsArbitrary, (facts) => {
    const isKilledExpected =
      facts.symbol === "runs" &&
      facts.baseline === "green" &&
      facts.loaded &&
      facts.reached &&
      facts.statuses.some((status) => status === "Killed" || status === "Timeout") &&
      !facts.statuses.some((status) => ["Survived", "NoCoverage", "RuntimeError"].includes(status));
    expect(decideVerdict(facts).verdict === "killed").toBe(isKilledExpected);
  });
  await fc.assert(property, parameters);
});

test("getDecisionsExitCode ignores advisory invariants", async () => {
  const property = fc.property(fc.array(factsArbitrary), factsArbitrary, (others, advisoryFacts) => {
    expect(
      getDecisionsExitCode([...others.map(decideVerdict), { ...decideVerdict(advisoryFacts), advisory: true }]),
    ).toBe(getDecisionsExitCode(others.map(decideVerdict)));
  });
  await fc.assert(property);
});
