import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isFinalVerdict, mergeVerdicts } from "../../../../src/core/mutation/verdicts/merge-verdicts.ts";
import type { MutantStatus, Verdict } from "../../../../src/core/mutation/model/result.ts";

const anyTest = fc.record({ file: fc.constantFrom("a", "b"), name: fc.constantFrom("x", "y") });
const generateVerdict = (...statuses: MutantStatus[]): fc.Arbitrary<Verdict> =>
  fc.record({
    status: fc.constantFrom(...statuses),
    engine: fc.constantFrom("warm", "cold"),
    coveredBy: fc.uniqueArray(anyTest, { selector: ({ file, name }) => file + name }),
  });
const anyVerdict = generateVerdict("Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError", "CompileError");
const generateList = (verdict: fc.Arbitrary<Verdict>) => fc.array(verdict, { minLength: 1, maxLength: 5 });

test("mergeVerdicts prefers the first catch, then an error, then a survivor", async () => {
  const property = fc.property(generateList(anyVerdict), (verdicts) => {
    const findFirst = (...statuses: MutantStatus[]) => verdicts.find(({ status }) => statuses.includes(status));
    const expected =
      findFirst("Killed", "Timeout") ?? findFirst("CompileError") ?? findFirst("RuntimeError") ?? findFirst("Survived");
    expect(verdicts.reduce(mergeVerdicts).status).toBe(expected?.status ?? "NoCoverage");
  });
  await fc.assert(property);
});

test("mergeVerdicts never changes a final verdict, so later suites can be skipped", async () => {
  const property = fc.property(anyVerdict.filter(isFinalVerdict), anyVerdict, (final, later) => {
    expect(mergeVerdicts(final, later)).toBe(final);
  });
  await fc.assert(property);
});

test("mergeVerdicts lists each covering test of a survivor once, and keeps it warm if any suite was", async () => {
  const listTestNames = ({ coveredBy = [] }: Verdict) => coveredBy.map(({ file, name }) => file + name);
  const property = fc.property(generateList(generateVerdict("Survived")), (verdicts) => {
    const merged = verdicts.reduce(mergeVerdicts);
    expect(listTestNames(merged)).toEqual([...new Set(verdicts.flatMap(listTestNames))]);
    expect(merged.engine === "warm").toBe(verdicts.some(({ engine }) => engine === "warm"));
  });
  await fc.assert(property);
});
