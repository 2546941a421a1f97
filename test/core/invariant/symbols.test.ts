import * as Result from "effect/Result";
import { expect, test } from "vitest";
import { mergeInvariantDeclarations } from "../../../src/core/invariant/declaration.ts";
import {
  findAnnotations,
  getDeclaredValue,
  listSourceDeclarations,
  resolveSymbol,
} from "../../../src/core/invariant/symbols.ts";
import { parseText } from "../mutation/planning-helpers.ts";

const source = parseText(
  `
  /** @invariant plain */ export async function plain() {}
  /** Says more.\r\n * @invariant limit. */ export const LIMIT = 3;
  // @invariant arrow
  const arrow = (async () => 1) as Rule;
  /** @invariant overloaded */ function over(a: string): void;
  function over(a: unknown) {}
  abstract class Cart {
    /** @invariant method @invariant twice */ @logged() static total() {}
    /** @invariant getter */ get size() { return 1; }
    set size(n) {}
    /** @invariant field */ private check = () => 1;
    #hidden() {}
    abstract todo(): void;
  }
  const rules = { /** @invariant member */ window() {}, nested: { late: function () {} } };
  namespace Tax { /** @invariant inner */ export function rate() {} }
  /** @invariant assigned */ exports.assigned = function () {};
  /** @invariant typed */ interface Shape {}
  type Rule = unknown; enum Kind { A } const Made = class {};
  const text = "@invariant in-a-string";`,
  "a.ts",
);

test("findAnnotations attaches each comment to the next declaration", () => {
  const annotations = Result.getOrThrow(findAnnotations(source)).map(({ id, symbol }) => `${id} ${symbol}`);
  expect(annotations.join(", ")).toBe(
    "plain plain, limit LIMIT, arrow arrow, overloaded over, method Cart.total, twice Cart.total, getter Cart.size, " +
      "field Cart.check, member rules.window, inner Tax.rate, assigned assigned, typed Shape",
  );
});

test("findAnnotations reports the position of a comment that no declaration follows", () => {
  const error = Result.getOrThrow(
    Result.flip(findAnnotations(parseText("\n/** @invariant x */ run();\nfunction run() {}", "a.ts"))),
  );
  expect(error.message).toContain("a.ts:2:1");
});

const getExecutableFlags = (name: string) =>
  Result.getOrThrow(resolveSymbol(listSourceDeclarations(source), name, "id")).map(
    ({ node }) => getDeclaredValue(node) !== undefined,
  );

test.each([
  "plain",
  "LIMIT",
  "arrow",
  "over",
  "total",
  "Cart.check",
  "Cart.#hidden",
  "rules.nested.late",
  "Tax.rate",
  "assigned",
])("getDeclaredValue finds executable code for %s", (name) => expect(getExecutableFlags(name)).toEqual([true]));

test.each(["Cart", "Cart.todo", "Shape", "Rule", "Kind", "Made", "Tax"])(
  "getDeclaredValue finds no executable code for %s",
  (name) => {
    expect(getExecutableFlags(name)).toEqual([false]);
  },
);

test("resolveSymbol treats a getter and its setter as one symbol", () =>
  expect(getExecutableFlags("Cart.size")).toEqual([true, true]));

test("mergeInvariantDeclarations extends an annotation with an entry, and rejects duplicate and unmatched ids", () => {
  const comment = { id: "a", file: "a.ts", symbol: "f" };
  expect(Result.getOrThrow(mergeInvariantDeclarations([{ id: "a", advisory: true }], [comment]))).toEqual([
    { ...comment, advisory: true, annotated: true },
  ]);
  expect(Result.isFailure(mergeInvariantDeclarations([{ id: "a", symbol: "g" }], [comment]))).toBe(true);
  expect(Result.isFailure(mergeInvariantDeclarations([{ id: "b" }], [comment]))).toBe(true);
});
