import * as fc from "fast-check";
import { expect, it } from "vitest";
import { gradeTests } from "../../../../src/core/eval/grading/mutation-grade.ts";
import { countStatuses, computeScore } from "../../../../src/core/mutation/model/score.ts";

const mutantsArbitrary = fc.array(
  fc.record({
    file: fc.constantFrom("a.js", "b.js"),
    symbol: fc.constantFrom("f", "g"),
    status: fc.constantFrom("Killed", "Timeout", "Survived", "NoCoverage", "CompileError", "Ignored"),
    targetAction: fc.constantFrom("kept", "removed", "ignored"),
  }),
);

it("gradeTests returns the score of probe mutate, however many survivors the target removes or ignores", async () => {
  const property = fc.property(mutantsArbitrary, (mutants) => {
    const originals = mutants.map((mutant) => (mutant.status === "Ignored" ? { ...mutant, ignored: "why" } : mutant));
    const remaining = mutants.flatMap((mutant) => {
      if (mutant.status !== "Survived" || mutant.targetAction === "kept") return [mutant];
      return mutant.targetAction === "removed" ? [] : [{ ...mutant, status: "Ignored" as const }];
    });
    const expectedScore = computeScore(countStatuses(mutants));
    const grade = gradeTests(originals, remaining, 50);
    expect(grade.score).toBe(expectedScore);
    expect(grade.check.status).toBe(expectedScore !== undefined && expectedScore >= 50 ? "passed" : "failed");
  });
  await fc.assert(property, { numRuns: 1000 });
});

it("gradeTests counts a RuntimeError and an ignored mutant of new code as uncaught", () => {
  const tested = (["Killed", "Killed", "RuntimeError", "Ignored"] as const).map((status) => ({
    file: "a.js",
    symbol: "f",
    status,
  }));
  expect(gradeTests([], tested, 50)).toEqual({ score: 50, check: { status: "passed" } });
});
