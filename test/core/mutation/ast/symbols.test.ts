import { expect, it } from "vitest";
import { listDeclarations, findSymbol, suggestSymbols } from "../../../../src/core/mutation/ast/symbols.ts";
import { parseText, planText } from "../planning-helpers.ts";

it.each([
  ["f(1)", ""],
  ["export const LIMIT = 1", "LIMIT"],
  ["function f() { const local = 1 }", "f"],
  ["function f() { const g = () => 1 }", "f.g"],
  ["export default function () { return 1 }", "default"],
  ["export default () => 1", "default"],
  ["const f = function g() { return 1 } as F", "f"],
  ["run(function g() { return 1 })", "g"],
  ["class A { get b() { return 1 } }", "A.b"],
  ["class A { static #b = () => 1 }", "A.#b"],
  ["class A { '~b'() { return 1 } }", "A.~b"],
  ["class A { [Symbol.iterator]() { return 1 } }", "A.[Symbol.iterator]"],
  ["const a = { b: { c() { return 1 } } } satisfies A", "a.b.c"],
  ["const a = { b: 1 }", "a"],
  ["namespace A.B { export const c = 1 }", "A.B.c"],
  ["A.prototype.b = function () { return 1 }", "A.b"],
  ["exports.a = () => 1", "a"],
  ["module.exports = { a() { return 1 } }", "a"],
])("getDeclaredName determines the symbol of the mutant in %s", (source, symbol) => {
  expect(planText(source, "ShiftConstant").plannedMutants.map(({ mutant }) => mutant.symbol)).toEqual([symbol]);
});

const cartDeclarations = listDeclarations(
  parseText("class Cart { get total() {} set total(a) {} add() {} } function add() {} type Price = 1").program,
);
const findSymbolNames = (name: string): string[] => findSymbol(cartDeclarations, name).map(({ symbol }) => symbol);

it("findSymbol prefers an exact match to a suffix match", () => {
  expect(findSymbolNames("add")).toEqual(["add"]);
  expect(findSymbolNames("total")).toEqual(["Cart.total", "Cart.total"]);
  expect(findSymbolNames("Cart.prototype.add")).toEqual(["Cart.add"]);
  expect(findSymbolNames("Price")).toEqual([]);
});

it("suggestSymbols corrects a typo in either segment", () => {
  expect(suggestSymbols(cartDeclarations, "Crat.add")).toEqual(["Cart.add"]);
  expect(suggestSymbols(cartDeclarations, "totl")).toEqual(["Cart.total"]);
});
