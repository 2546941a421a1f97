import * as Result from "effect/Result";
import { describe, expect, it } from "vitest";
import { selectOperators, OPERATOR_SETS } from "../../../../src/core/mutation/operators/sets.ts";
import { listMutatedTexts, planText } from "../planning-helpers.ts";

/** For each operator, rows that contain a source followed by its expected mutants. */
const EXAMPLES: Record<string, string[][]> = {
  ArithmeticOperator: [["a + b", "a - b"], ["a % b * c", "a % b / c", "a * b * c"], ["a + 'px' + b"], ["`a` + b"]],
  ArrayDeclaration: [
    ["x = [a]", "x = []"],
    ["x = []", 'x = ["Stryker was here"]'],
    ["new Array(3)", "new Array()"],
    ["Array()", "Array([])"],
    ["[a, b] = c"],
  ],
  ArrowFunction: [["f = async (a) => ({ a })", "f = () => undefined"], ["f = (a) => undefined"], ["f = () => { a }"]],
  AssignmentOperator: [
    ["a += b", "a -= b"],
    ["a >>>= b", "a >>= b"],
    ["a ??= 'b'", "a &&= 'b'"],
    ["a += 'b'"],
    ["a = b"],
  ],
  BitwiseOperator: [
    ["a ^ b", "a & b"],
    ["a << b", "a >> b"],
  ],
  BlockStatement: [
    ["function f() { a }", "function f() {}"],
    ["function f() { 'use strict' }"],
    ["class A extends B { constructor() { super() } }", "class A extends B { constructor() {} }"],
    ["class A extends B { a = b; constructor() { super() } }"],
    ["class A extends B { constructor(private a) { super() } }"],
  ],
  BooleanLiteral: [
    ["a = true", "a = false"],
    ["a = !(b || c)", "a = (b || c)"],
    ["if (!(b || c)) d", "if (b || c) d"],
  ],
  CallExpression: [
    ["if (a) f(b)", "if (a) ;"],
    ["throw new E(a)", ";"],
    ["throw e"],
    ["f('has a mutant')"],
    ["f<T>('has a mutant')", ";"],
    ["a?.()"],
    ["class A extends B { constructor() { super() } }"],
  ],
  ConditionalExpression: [
    ["if (a) b", "if (true) b", "if (false) b"],
    ["if (true) b", "if (false) b"],
    ["while (a < b) c", "while (false) c"],
    ["for (;;) a", "for (; false;) a"],
    ["for (let i = (0) /* ; */;; i++) a", "for (let i = (0) /* ; */; false; i++) a"],
    ["x = a < b && c", "x = true", "x = false", "x = true && c"],
    ["x = a < b || c", "x = true", "x = false", "x = false || c"],
    ["x = a ? b : c ?? d"],
    [
      "switch (a) { case b: case (c): /* : */ d; default: e }",
      "switch (a) { case b: case (c): default: e }",
      "switch (a) { case b: case (c): /* : */ d; default: }",
    ],
  ],
  EqualityOperator: [["a < b", "a <= b", "a >= b"], ["a /* == */ == b", "a /* == */ != b"], ["a in b"]],
  LogicalOperator: [
    ["a && b", "a || b"],
    ["a ?? b", "a && b"],
  ],
  MethodExpression: [
    ["a.trim().length", "a.length"],
    ["a?.some(f)", "a?.every(f)"],
    ["Math.max(a, b)", "Math.min(a, b)"],
    ["(a ?? b).slice(1)", "(a ?? b)"],
    ["a[trim]()"],
    ["a.toString()"],
    ["delete a.trim()"],
    ["class A extends B { f() { return super.sort() } }"],
  ],
  ObjectLiteral: [["f = () => ({ a })", "f = () => ({})"], ["x = {}"], ["({ a } = b)"]],
  OptionalChaining: [
    ["a?.b?.[c]?.()", "a?.b?.[c]()", "a?.b[c]?.()", "a.b?.[c]?.()"],
    ["delete a?.[k]", "delete a[k]"],
    ["1?.a", "1 .a"],
  ],
  Regex: [
    ["/^a+$/g", "/a+$/g", "/^a$/g", "/^a+/g"],
    ["/[^a\\d]\\S/", "/[a\\d]\\S/", "/[^a\\D]\\S/", "/[^a\\d]\\s/"],
    ["/(?=a)(?<!b)c{1,2}?/", "/(?!a)(?<!b)c{1,2}?/", "/(?=a)(?<=b)c{1,2}?/", "/(?=a)(?<!b)c/"],
    ["/\\p{L}/u", "/\\P{L}/u"],
    ["/^/", "/(?:)/"],
    ["/[\\q{ab}]/v"],
    ["new RegExp('\\\\d')", 'new RegExp("\\\\D")'],
    ["new RegExp('(+')"],
  ],
  StringLiteral: [
    ["a = 'b'", 'a = ""'],
    ["a = ''", 'a = "Stryker was here!"'],
    ["a = `b${c}`", "a = ``"],
    ["a = ``", "a = `Stryker was here!`"],
    ["a = Symbol('b')"],
  ],
  UnaryOperator: [["a = -b", "a = +b"], ["a = ~b", "a = b"], ["typeof a"]],
  UpdateOperator: [
    ["--a", "++a"],
    ["x[k]!++", "x[k]!--"],
  ],
  NegateGuard: [
    ["if (a < b) throw e", "if (!(a < b)) throw e"],
    ["() => { if (a) b; else { c; return } }", "() => { if (!(a)) b; else { c; return } }"],
    ["if (!a) throw e", "if (a) throw e"],
    ["if (a === b) throw e", "if (a !== b) throw e"],
    ["if (a) { f(() => { return }) }"],
  ],
  DropThrow: [["if (a) throw e;", "if (a) ;"]],
  FlipComparison: [
    ["a <= b", "a > b"],
    ["a !== b", "a === b"],
  ],
  ShiftBoundary: [["a >= b", "a > b"], ["a === b"]],
  ShiftConstant: [
    ["a = 0x10", "a = 17"],
    ["a = 0.14", "a = 1.14"],
    ["a = -1", "a = 0"],
    ["a = 9n", "a = 10n"],
    ["a = false", "a = true"],
    ["a = 1..toFixed()", "a = (2).toFixed()"],
    ["a = 1e21"],
    ["a = void 0"],
  ],
};

describe.each(OPERATOR_SETS.get("all")!)("%s operator", (operator) => {
  it.each(EXAMPLES[operator]!.map(([source, ...mutants]) => ({ source: source!, mutants })))(
    "$source",
    ({ source, mutants }) => {
      expect(listMutatedTexts(source, operator)).toEqual(mutants);
    },
  );
});

describe("selectOperators", () => {
  const source = "if (a === 1) throw new E(b)";
  const listOperatorNames = (operators: string): string[] =>
    planText(source, operators).plannedMutants.map(({ mutant }) => mutant.operator);

  it("attributes a mutant that two operators produce to the first selected one", () => {
    expect(listOperatorNames("guards")).toEqual(["NegateGuard", "ShiftConstant", "DropThrow"]);
    expect(listOperatorNames("all")).toEqual([
      "ConditionalExpression",
      "ConditionalExpression",
      "EqualityOperator",
      "ShiftConstant",
      "CallExpression",
    ]);
  });

  it.each([
    "console.warn('a', b + 1)",
    "this.#logger?.info(`a`)",
    "request.log.error({ a })",
    "debug('a')",
    "try {} catch { console.error(e) }",
  ])("excludes logging from the set all, but not from stryker: %s", (logging) => {
    expect(listMutatedTexts(logging, "all")).toEqual([]);
    expect(listMutatedTexts(logging, "stryker")).not.toEqual([]);
  });

  it("does not treat a logarithm as logging", () => {
    expect(listMutatedTexts("x = Math.log(a + b) + log(1)")).toHaveLength(3);
  });

  it("mutates logging with an operator that is named in addition to all", () => {
    expect(listMutatedTexts("console.log('a', 1)", "all,StringLiteral")).toEqual(['console.log("", 1)']);
  });

  it("suggests the closest name for an unknown operator", () => {
    const error = Result.getOrThrow(Result.flip(selectOperators(["guards", "stringliteral"])));
    expect(error).toMatchObject({ code: "unknown-operator", next: "Did you mean StringLiteral?" });
  });
});
