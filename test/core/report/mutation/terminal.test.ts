import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatMutantDiff, COMPACT_DIFF_LIMITS, NO_DIFF_LIMITS } from "../../../../src/core/report/mutation/diff.ts";
import { formatErrorDetails } from "../../../../src/core/report/shared/error-details.ts";
import {
  formatMutationDetails,
  formatMutantList,
  formatMutationSummary,
} from "../../../../src/core/report/mutation/terminal.ts";
import { createTerminalStyle } from "../../../../src/core/text/format.ts";
import {
  mutationResultArbitrary,
  createTestedMutant,
  createMutantsOnLines,
  createMutationResult,
  SAMPLE_SOURCE,
} from "../samples.ts";

const plainStyle = createTerminalStyle(false);
const lateReturnTest = { file: "refund.test.js", name: "refuses late returns" };
const survivor = createTestedMutant(SAMPLE_SOURCE, "days > 30", "days >= 30", {
  coveredBy: [lateReturnTest],
  why: "same-value",
  operands: ["days = 3", "days = 45"],
});
const killed = createTestedMutant(SAMPLE_SOURCE, "cents - 1", "cents + 1", {
  status: "Killed",
  killedBy: lateReturnTest,
  reason: "expected 1",
});

test("formatMutationSummary groups uncaught mutants by function, then shows notices and the score", () => {
  const unreached = ['throw new Error("late");', '"late"'].map((code) =>
    createTestedMutant(SAMPLE_SOURCE, code, ";", { status: "NoCoverage", why: "not-reached" }),
  );
  const unasserted = createTestedMutant(SAMPLE_SOURCE, "cents - 1", "cents", {
    why: "not-asserted",
    changedIn: [lateReturnTest],
  });
  const ignored = createTestedMutant(SAMPLE_SOURCE, "1;", "2;", { status: "Ignored" });
  const result = createMutationResult(SAMPLE_SOURCE, [survivor, ...unreached, unasserted, killed, ignored]);
  const notices = [{ kind: "serial", message: "One worker was used." }] as const;
  expect(formatMutationSummary({ ...result, notices }, 50, "out/mutation.html", plainStyle)).toMatchInlineSnapshot(`
    "refund in src/refund.js: 4 uncaught
    NoCoverage  src/refund.js:3:5  Operator  m61
      - throw new Error("late");
      + ;
      not-reached: No test runs this code.
      Add a test that reaches line 3 of refund, and assert on its effect.
      Also represents 1 more uncaught mutant in the code that no test runs.

    Survived  src/refund.js:5:10  Operator  m99
      - return cents - 1;
      + return cents;
      not-asserted: It changed a value or skipped code, and no assertion noticed.
        Unnoticed by: refund.test.js > refuses late returns
      Add an assertion on its effect, with an input that exposes it. If it has no effect: // probe-ignore Operator: <reason>

    Survived  src/refund.js:2:7  Operator  m44
      - if (days > 30) {
      + if (days >= 30) {
      same-value: It ran, and always gave the same value as the original.
        Seen: days = 3
        Seen: days = 45
        Reached by: refund.test.js > refuses late returns
      Add an input for which the two differ. If none exists, the mutant is equivalent: // probe-ignore Operator: <reason>

    Note: One worker was used.

    6 mutants in 1.2s on vitest 3.2.7: 1 Killed, 2 Survived, 2 NoCoverage, 1 Ignored
    Score 20% (1 of 5 caught, 1 ignored), below the minimum of 50%
    Report: out/mutation.html
    "
  `);
});

test("formatMutationSummary fits one screen, and counts the omitted mutants", () => {
  const text = "x\n".repeat(90);
  const mutants = [
    ...createMutantsOnLines(text, 90, "Survived", "f"),
    ...createMutantsOnLines(text, 5, "RuntimeError", "g"),
  ];
  const summary = formatMutationSummary(createMutationResult(text, mutants), undefined, "r", plainStyle);
  const shownCount = summary.match(/^Survived/gm)!.length;
  expect(summary).toContain(`The reports list ${90 - shownCount} more uncaught mutants and 3 more RuntimeErrors.`);
  expect(summary.split("\n").findIndex((line) => line.startsWith("The reports"))).toSatisfy(
    (lineIndex: number) => lineIndex > 40 && lineIndex <= 48,
  );
});

test("formatMutationDetails includes caught mutants and their tests", () => {
  expect(formatMutationDetails(createMutationResult(SAMPLE_SOURCE, [survivor, killed]), undefined, plainStyle))
    .toMatchInlineSnapshot(`
    "Survived  src/refund.js:2:7  Operator  m44
      - if (days > 30) {
      + if (days >= 30) {
      In: refund
      Engine: warm
      same-value: It ran, and always gave the same value as the original.
        Seen: days = 3
        Seen: days = 45
        Reached by: refund.test.js > refuses late returns
      Add an input for which the two differ. If none exists, the mutant is equivalent: // probe-ignore Operator: <reason>

    Killed  src/refund.js:5:10  Operator  m99
      - return cents - 1;
      + return cents + 1;
      In: refund
      Engine: warm
      Killed by: refund.test.js > refuses late returns
      Reason: expected 1

    2 mutants in 1.2s on vitest 3.2.7: 1 Killed, 1 Survived
    Score 50% (1 of 2 caught, 0 ignored)
    "
  `);
});

test("formatMutantList prints one line for each mutant", () => {
  expect(
    formatMutantList(createMutationResult(SAMPLE_SOURCE, [survivor, { ...killed, ignored: "equivalent" }]), plainStyle),
  ).toMatchInlineSnapshot(`
    "src/refund.js:2:7  m44  Operator  days > 30 → days >= 30
    src/refund.js:5:10  m99  Operator  cents - 1 → cents + 1  (ignored: equivalent)

    2 mutants in 1 file, 1 ignored
    "
  `);
});

test("terminal formatters escape the control characters of user-provided text", async () => {
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      const { message } = result.notices[0]!;
      const printed = [
        formatMutationSummary(result, undefined, message, plainStyle),
        formatMutationDetails(result, undefined, plainStyle),
        formatMutantList(result, plainStyle),
        formatErrorDetails({ code: "code", message, next: message }, plainStyle),
      ];
      expect(printed.join("").replaceAll(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
  );
});

test("formatMutantDiff removes the byte order mark, carriage returns and common indentation", () => {
  const text = "\uFEFF\tlet a = 1;\r\nlet b;\r\n";
  expect(formatMutantDiff(text, createTestedMutant(text, "1", "2"), COMPACT_DIFF_LIMITS)).toEqual([
    "- let a = 1;",
    "+ let a = 2;",
  ]);
});

test("formatMutantDiff omits unchanged leading and trailing lines", () => {
  const text = "f(a &&\n  b &&\n  c);\n";
  const mutant = createTestedMutant(text, "a &&\n  b &&\n  c", "a &&\n  b ||\n  c");
  expect(formatMutantDiff(text, mutant, COMPACT_DIFF_LIMITS)).toEqual(["- b &&", "+ b ||"]);
});

test("formatMutantDiff counts the truncated lines", () => {
  const text = `{\n${"x;\n".repeat(10)}}`;
  const mutant = createTestedMutant(text, text, "{}");
  expect(formatMutantDiff(text, mutant, COMPACT_DIFF_LIMITS).slice(3)).toEqual(["- x;", "- … 8 more lines", "+ {}"]);
  expect(formatMutantDiff(text, mutant, NO_DIFF_LIMITS)).toHaveLength(13);
});

test("formatMutantDiff keeps the change visible at any column of a long line", async () => {
  await fc.assert(
    fc.property(fc.nat(400), fc.nat(400), fc.nat(200), (before, after, indent) => {
      const text = `${" ".repeat(indent)}${"a".repeat(before)}OLD${"b".repeat(after)}`;
      const lines = formatMutantDiff(text, createTestedMutant(text, "OLD", "NEW"), COMPACT_DIFF_LIMITS);
      expect(lines).toEqual([expect.stringContaining("OLD"), expect.stringContaining("NEW")]);
      expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(COMPACT_DIFF_LIMITS.maxWidth + 2);
    }),
  );
});
