import * as Result from "effect/Result";
import { describe, expect, test } from "vitest";
import { markIgnoredMutants } from "../../../../src/core/mutation/ignore/mark-ignored.ts";
import { planText } from "../planning-helpers.ts";

const planAndMark = (text: string, operators = "all") => markIgnoredMutants(planText(text, operators, "a.tsx"));

function listIgnoredMutants(text: string, operators?: string) {
  const source = Result.getOrThrow(planAndMark(text, operators));
  return source.plannedMutants.map(({ mutant }) => mutant).filter((mutant) => mutant.ignored !== undefined);
}

/** Returns the numbers in `text` whose mutants are ignored. */
const listIgnoredNumbers = (text: string) =>
  listIgnoredMutants(text, "ShiftConstant").map(({ start, end }) => Number(text.slice(start, end)));

describe("markIgnoredMutants with probe-ignore comments", () => {
  test.each([
    "// probe-ignore: a cache",
    "//probe-ignore:a cache",
    "// probe-ignore a cache",
    "// probe-ignore -- a cache",
    "// probe-ignore--a cache",
    "// probe-ignore - a cache",
    "  //   probe-ignore  :  a cache  \r",
    "// probe-ignore-next-line: a cache",
    "/* probe-ignore: a cache */",
    "/**\r\n * Sizes.\r\n * probe-ignore: a\r\n *   cache\r\n * @internal\r\n */",
    "// probe-ignore ShiftConstant: a cache",
    "// probe-ignore Regex , shiftconstant -- a cache",
    "// probe-ignore ShiftConstant a cache",
    "// probe-ignore guards: a cache",
  ])("parses %j", (comment) => {
    expect(listIgnoredMutants(`${comment}\na = 1;\nb = 2;`)).toMatchObject([{ replacement: "2", ignored: "a cache" }]);
  });

  test.each(["https://example.com/1", "JavaScript rounds it: always", "all is well", "well, fine"])(
    "treats %j as the reason",
    (reason) => expect(listIgnoredMutants(`// probe-ignore ${reason}\na = 1;`)).toMatchObject([{ ignored: reason }]),
  );

  test.each<[string, number[]]>([
    ["a = 1;\nb = 2; // §: r\nc = 3;", [2]],
    ["// §: r\n\n// more\na = [1,\n2];\nb = 3;", [1, 2]],
    ["/* other */ // §: r\na = 1;", [1]],
    ["// §: r\nif (a > 1 &&\nb > 2) {\nc = 3;\n}", [1, 2]],
    ["// §: r\nfor (const a of [1])\nb = 2;", [1]],
    ["if (a) {\nb = 1;\n// §: r\n} else if (c > 2) {\nd = 3;\n}", [2]],
    ["// §: r\nexport function f() {\nif (a) {\nreturn 1;\n}\n}\nb = 2;", [1]],
    ["class A {\n// §: r\nf() {\nreturn 1;\n}\ng = 2;\n}", [1]],
    ["a = {\nb: 1,\n// §: r\nc: 2,\nd: 3 };", [2]],
    ["a = <p>\n{/* §: r */}\n<b c={1}>\n{2}</b>\n{3} {/* §: r */}\n{4}</p>;", [1, 2, 3]],
    ["a = 1;\n// §-start: r\nb = 2;\nc = 3;\n// §-end\nd = 4;", [2, 3]],
    ["// §-start: r\n// §-start Regex: r\na = 1;\n// §-end\nb = 2;\n// §-end\nc = 3;", [1, 2]],
    ["a = 1;\n// §-file: r\nb = 2;", [1, 2]],
    ["\uFEFF// §: 😀 r\r\na = 1;\r\nb = 2;", [1]],
    ["// § Regex: r\na = 1;", []],
    ['a = "// §";\nb = 1;\nc = `\n// §: r\n${2}`;\n// See § in the manual.\nd = 3;', []],
    ["a = 1;\n// §: r", []],
  ])("in %j covers %j", (text, expected) => {
    expect(listIgnoredNumbers(text.replaceAll("§", "probe-ignore"))).toEqual(expected);
  });

  test("covers the call on the next line of a method chain", () => {
    const text = "a\n  .trim()\n  // probe-ignore: r\n  .toLowerCase();";
    expect(listIgnoredMutants(text)).toMatchObject([{ replacement: expect.stringContaining("toUpperCase") }]);
  });

  test.each([
    ["ShiftBoundary", "all"],
    ["EqualityOperator", "ShiftBoundary"],
  ])("applies a comment for %s to the same change from %s", (name, operators) => {
    expect(listIgnoredMutants(`a < b; // probe-ignore ${name}: r`, operators)).toMatchObject([
      { replacement: "a <= b" },
    ]);
  });

  test.each([
    ["// probe-ignore", "it gives no reason", "probe-ignore: <reason>"],
    ["/** probe-ignore: **/", "it gives no reason", "<reason>"],
    ["// probe-ignore --\r", "it gives no reason", "<reason>"],
    ["// probe-ignore Regex", "it gives no reason", "probe-ignore Regex: <reason>"],
    ["// probe-ignore Regx: r", 'no operator is named "Regx"', "Did you mean Regex?"],
    ["// probe-ignore StringLitteral r", 'no operator is named "StringLitteral"', "Did you mean StringLiteral?"],
    ["// probe-ignore-all: r", "there is no probe-ignore-all", "probe-ignore-file"],
    ["// probe-ignore-start: r", "it has no matching probe-ignore-end", "probe-ignore-end"],
    ["// probe-ignore-end", "it has no matching probe-ignore-start", "probe-ignore-start"],
  ])("rejects %j", (comment, cause, next) => {
    expect(Result.getOrThrow(Result.flip(planAndMark(`\n  ${comment}\na = 1;`)))).toMatchObject({
      code: "invalid-ignore",
      message: `Cannot use the probe-ignore comment at a.tsx:2:3: ${cause}.`,
      next: expect.stringContaining(next),
    });
  });
});

describe("markIgnoredMutants with StrykerJS comments", () => {
  test.each<[string, number[]]>([
    ["a = 1;\n// § disable all\nb = 2;\n// § restore all\nc = 3;", [2]],
    ["// § disable next-line all\n\na = [1,\n2];", [1]],
    ["//\u00A0§\u00A0disable\u00A0next-line\u00A0all\na = 1;\nb = 2;", [1]],
    ["a = 1; // § disable next-line all\nb = 2;", [2]],
    ["// § disable all\na = 1;\n// § restore next-line all\nb = 2;\nc = 3;", [1, 3]],
    ["{\n/* § disable all */\na = 1;\n// § restore all\n}\nb = 2;", [1, 2]],
    ["a = <p>\n{/* § disable all */}\n{1}</p>;", []],
    ["a =\n// § disable next-line all\n(1);", [1]],
    ["//  § disable all\n// § disable\n// § disable Unknown\na = 1;", []],
  ])("in %j covers %j", (text, expected) => {
    expect(listIgnoredNumbers(text.replaceAll("§", "Stryker"))).toEqual(expected);
  });

  test("matches families case-insensitively, and restores one family after disabling all", () => {
    const text = `// Stryker disable all\n// Stryker restore regex, StringLiteral\na = ["b"];
      // Stryker disable stringliteral: only a label\nc = "d";`;
    expect(listIgnoredMutants(text)).toMatchObject([
      { operator: "ArrayDeclaration", ignored: "Ignored using a comment" },
      { operator: "StringLiteral", ignored: "only a label" },
    ]);
  });

  test.each([
    ["EqualityOperator", ["FlipComparison", "ShiftBoundary"]],
    ["ConditionalExpression", ["NegateGuard"]],
    ["CallExpression", ["DropThrow"]],
    ["BooleanLiteral", ["ShiftConstant"]],
  ])("applies a comment for %s to %j", (family, expectedOperators) => {
    const text = `// Stryker disable ${family}\nif (a < 1) throw f(true);`;
    expect(listIgnoredMutants(text, "guards").map(({ operator }) => operator)).toEqual(expectedOperators);
  });
});
