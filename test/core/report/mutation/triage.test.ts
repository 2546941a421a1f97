import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { TestedMutant } from "../../../../src/core/mutation/model/result.ts";
import { isUncaught } from "../../../../src/core/mutation/model/score.ts";
import { renderTriageHtml } from "../../../../src/core/report/mutation/triage-html.ts";
import { prioritizeFindings, countFindingMutants, triageMutants } from "../../../../src/core/report/mutation/triage.ts";
import { planText } from "../../mutation/planning-helpers.ts";
import {
  mutationResultArbitrary,
  createTestedMutant,
  createMutantsOnLines,
  SAMPLE_SOURCE,
  MUTANT_STATUSES,
} from "../samples.ts";

const planned = planText(
  `${SAMPLE_SOURCE}function g(a) { switch (a) { case 1: return a.map((b) => b < 2 && "c"); } }`,
).plannedMutants;

/** Generates the planned mutants, which are nested, with arbitrary statuses. */
const mutantsArbitrary = fc
  .array(fc.constantFrom(...MUTANT_STATUSES, "Survived", "NoCoverage"), {
    minLength: planned.length,
    size: "max",
    maxLength: planned.length,
  })
  .map((verdicts) =>
    planned.map(({ mutant }, index): TestedMutant => ({ ...mutant, status: verdicts[index]!, engine: "warm" })),
  );

const getSortedIds = (mutants: ReadonlyArray<TestedMutant>) => mutants.map(({ id }) => id).toSorted();

test("triageMutants puts every uncaught mutant in exactly one finding", async () => {
  await fc.assert(
    fc.property(mutantsArbitrary, (mutants) => {
      const found = prioritizeFindings(triageMutants(mutants)).flatMap(({ mutant, folded }) => [mutant, ...folded]);
      expect(getSortedIds(found)).toEqual(getSortedIds(mutants.filter(({ status }) => isUncaught(status))));
    }),
  );
});

test("triageMutants folds only inside uncovered or removed code, and always inside removed code", async () => {
  const isRemoval = (mutant: TestedMutant) =>
    planned.some(
      (plannedMutant) =>
        plannedMutant.mutant.id === mutant.id &&
        (plannedMutant.edit.kind === "skip" || plannedMutant.node.type === "ArrowFunctionExpression"),
    );
  const containsMutant = (outer: TestedMutant, inner: TestedMutant) =>
    outer !== inner && outer.start <= inner.start && inner.end <= outer.end;
  await fc.assert(
    fc.property(mutantsArbitrary, (mutants) => {
      const findings = prioritizeFindings(triageMutants(mutants));
      for (const { mutant, folded } of findings) {
        expect(folded.every((inner) => containsMutant(mutant, inner))).toBe(true);
        if (mutant.status === "NoCoverage") expect(folded.every(({ status }) => status === "NoCoverage")).toBe(true);
        else if (isRemoval(mutant))
          expect(findings.filter((other) => containsMutant(mutant, other.mutant))).toEqual([]);
        else expect(folded).toEqual([]);
      }
    }),
  );
});

test("prioritizeFindings lists one finding of every function before a second of any", async () => {
  await fc.assert(
    fc.property(mutantsArbitrary, (mutants) => {
      const groups = triageMutants(mutants);
      const first = prioritizeFindings(groups).slice(0, groups.length);
      expect(first.map(({ mutant }) => mutant.symbol)).toEqual(groups.map(({ symbol }) => symbol));
    }),
  );
});

test("triageMutants folds uncovered code into one finding for each file", () => {
  const block = createTestedMutant(SAMPLE_SOURCE, '{\n    throw new Error("late");\n  }', "{}", {
    status: "NoCoverage",
  });
  const inner = createTestedMutant(SAMPLE_SOURCE, '"late"', '""', { status: "NoCoverage" });
  const groups = triageMutants([block, inner, { ...inner, file: "other.js" }]);
  expect(groups.map(({ findings }) => [findings.length, countFindingMutants(findings)])).toEqual([
    [1, 2],
    [1, 1],
  ]);
});

test("triageMutants ranks functions by mutant count, with less weight for possibly equivalent mutants", () => {
  const text = "x\n".repeat(3);
  const same = createMutantsOnLines(text, 3, "Survived", "same").map((mutant): TestedMutant => ({
    ...mutant,
    why: "same-value",
  }));
  const mutants = [
    ...createMutantsOnLines(text, 1, "Survived", "one"),
    ...same,
    ...createMutantsOnLines(text, 2, "Survived", "two"),
  ];
  expect(triageMutants(mutants).map(({ symbol }) => symbol)).toEqual(["two", "same", "one"]);
});

test("renderTriageHtml lists every uncaught and ignored mutant, and escapes user-provided text", async () => {
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      const html = renderTriageHtml(result);
      const expected = result.mutants.filter(({ status }) => isUncaught(status) || status === "Ignored");
      expect((html.match(/(?<= )m\d+(?=<)/g) ?? []).toSorted()).toEqual(getSortedIds(expected));
      expect(html).not.toMatch(/<\/script|<!--|\u202e/);
    }),
  );
});
