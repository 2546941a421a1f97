import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { TestedMutant } from "../../../../src/core/mutation/model/result.ts";
import { isConflicting, sampleWarmVerdicts } from "../../../../src/core/mutation/verdicts/verify.ts";

const anyTestedMutant = fc.record({
  id: fc.string(),
  status: fc.constantFrom("Killed", "Timeout", "Survived", "NoCoverage", "Ignored"),
  engine: fc.constantFrom("warm", "cold", "none"),
});

test("sampleWarmVerdicts returns the requested number of verdicts that no cold run gave", async () => {
  const property = fc.property(fc.array(anyTestedMutant), fc.nat(12), (mutants, count) => {
    const eligible = mutants.flatMap(({ engine, status }, index) =>
      engine === "cold" || status === "Ignored" ? [] : index,
    );
    const sample = sampleWarmVerdicts(mutants as TestedMutant[], count);
    expect(new Set(sample).size).toBe(Math.min(count, eligible.length));
    expect(eligible).toEqual(expect.arrayContaining(sample));
  });
  await fc.assert(property);
});

test("isConflicting is true only for a caught and an uncaught status", () => {
  expect([isConflicting("Killed", "Timeout"), isConflicting("NoCoverage", "Survived")]).toEqual([false, false]);
  expect([isConflicting("Timeout", "Survived"), isConflicting("NoCoverage", "Killed")]).toEqual([true, true]);
});
