import * as fc from "fast-check";
import { expect, it } from "vitest";
import { applyMutant } from "../../../../src/core/mutation/model/mutant.ts";
import { parseSource } from "../../../../src/shell/mutation/sources/parse.ts";
import { listMutatedTexts, parseText, planText, serializeTree } from "../planning-helpers.ts";

it.each([
  ["a && b && c", "LogicalOperator", ["a && b || c", "(a || b) && c"]],
  ["a ?? b ?? c", "LogicalOperator", ["(a ?? b) && c", "(a && b) ?? c"]],
  ["(a && b) ?? c", "LogicalOperator", ["(a && b) && c", "(a || b) ?? c"]],
  ["a | b ^ c", "BitwiseOperator", ["a & (b ^ c)", "a | b & c"]],
  ["a\nb && c && d", "LogicalOperator", ["a\nb && c || d", "a\n;(b || c) && d"]],
  ["if (a)\nb && c && d", "LogicalOperator", ["if (a)\nb && c || d", "if (a)\n(b || c) && d"]],
  ["f = () => a++\n[b] = c", "ArrowFunction", ["f = () => undefined;\n[b] = c"]],
  ["!function () {}()", "BooleanLiteral", ["(function () {}())"]],
  ["f = () => !{}.a", "BooleanLiteral", ["f = () => ({}.a)"]],
  ["typeof!a", "BooleanLiteral", ["typeof a"]],
  ["a+-b", "ArithmeticOperator,UnaryOperator", ["a- -b", "a+ +b"]],
  ["a*/b/", "ArithmeticOperator", ["a/ /b/"]],
  ["a!.trim()==b", "MethodExpression", ["a! ==b"]],
])(
  "formatReplacement adds the parentheses, semicolons and spaces that the mutants of %j need",
  (source, operators, expected) => {
    expect(listMutatedTexts(source, operators)).toEqual(expected);
  },
);

const space = fc.constantFrom("", "", " ", " ", "\n", "/* ) */");
const infix = fc.constantFrom(..."&& || ?? & | ^ + - * / % ** < <= > >= === != << >>".split(" "), " in ");
const atom = fc.constantFrom(
  "a",
  "b",
  "1",
  "1.5",
  "'s'",
  "`t`",
  "true",
  "/^r/",
  "[]",
  "{a}",
  "a++",
  "--a",
  "function(){a}",
);
const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const inner = tie("expression");
  const templates = fc.constantFrom(
    "(@)",
    "!@",
    "-@",
    "+@",
    "~@",
    "@.trim()",
    "@?.a",
    "@?.[a]",
    "@?.()",
    "x=>@",
    "f(@)",
    "[@]",
    "typeof @",
  );
  const binary = fc.tuple(inner, space, infix, space, inner).map((parts) => parts.join(""));
  const wrappedExpression = fc.tuple(templates, inner).map(([template, text]) => template.replace("@", text));
  return { expression: fc.oneof({ maxDepth: 4 }, atom, binary, wrappedExpression) };
});
const statement = fc
  .tuple(
    fc.constantFrom("@", "@", "@;", "x = @", "if(@)throw @", "while(@)@", "()=>{return@}", "switch(a){case@:@}"),
    expression,
  )
  .map(([template, text]) => template.replaceAll("@", text));
const program = fc
  .array(statement, { minLength: 1, maxLength: 3 })
  .map((statements) => statements.join("\n"))
  .filter((text) => !("error" in parseSource("a.mjs", text)));

it("formatReplacement produces text that parses to the tree that the mutant's edit describes", async () => {
  await fc.assert(
    fc.property(program, (text) => {
      const source = planText(text, "all", "a.mjs");
      for (const planned of source.plannedMutants) {
        const mutatedText = applyMutant(text, planned.mutant);
        expect(serializeTree(parseText(mutatedText, "a.mjs").program), mutatedText).toBe(
          serializeTree(source.program, planned),
        );
      }
    }),
    { numRuns: 300 },
  );
});
