import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { OPERATOR_SETS } from "../../../../src/core/mutation/operators/sets.ts";
import { planText } from "../planning-helpers.ts";

const CART = `export class Cart {
  total(items) {
    if (items.length === 0) return 0;
    if (this.free) {
      return 0;
    }
    const { rate = 1 } = this.tax;
    return sum(items.map((item) => item.price * rate), { exact: true, round: true });
  }
}
route("/cart", () => {
  return 0;
});
`;

/** Returns the id, operator and replacement of each mutant of `text`. */
function describeMutants(text: string): string[] {
  return planText(text).plannedMutants.map(({ mutant }) => `${mutant.id} ${mutant.operator} ${mutant.replacement}`);
}

describe("planSource", () => {
  it("counts a byte order mark and both surrogates of an emoji as columns", () => {
    const locations = planText("\uFEFF/*😀*/ a = 1\r\n/*é*/ b = 2").plannedMutants.map(({ mutant }) => mutant.location);
    expect(locations).toEqual([
      { start: { line: 1, column: 13 }, end: { line: 1, column: 14 } },
      { start: { line: 2, column: 11 }, end: { line: 2, column: 12 } },
    ]);
  });

  it("lists mutants in source order", () => {
    const starts = planText(CART).plannedMutants.map(({ mutant }) => mutant.start);
    expect(starts).toEqual(starts.toSorted((a, b) => a - b));
  });

  it("plans exactly the mutants that are inside the given span", async () => {
    const allMutants = planText(CART).plannedMutants.map(({ mutant }) => mutant);
    await fc.assert(
      fc.property(fc.nat(CART.length), fc.nat(CART.length), (start, end) => {
        const spanMutants = planText(CART, "all", "a.ts", [{ start, end }]).plannedMutants.map(({ mutant }) => mutant);
        expect(spanMutants).toEqual(allMutants.filter((mutant) => start <= mutant.start && mutant.end <= end));
      }),
    );
  });
});

describe("computeMutantId", () => {
  it("returns nine characters that differ between identical statements and between files", () => {
    const ids = ["a.ts", "b.ts"].flatMap((file) =>
      planText("a = 1; a = 1; f(1, 1)", "ShiftConstant", file).plannedMutants.map(({ mutant }) => mutant.id),
    );
    expect(new Set(ids).size).toBe(8);
    for (const id of ids) expect(id).toMatch(/^[a-z0-9]{9}$/);
  });

  it("does not depend on the selected operators", async () => {
    const byId = new Map(planText(CART).plannedMutants.map(({ mutant }) => [mutant.id, mutant]));
    await fc.assert(
      fc.property(fc.subarray([...OPERATOR_SETS.get("all")!], { minLength: 1 }), (names) => {
        for (const { mutant } of planText(CART, names.join(",")).plannedMutants) {
          expect(byId.get(mutant.id)).toEqual({ ...mutant, operator: expect.any(String) });
        }
      }),
    );
  });

  it.each([
    ["CRLF and a byte order mark", `\uFEFF${CART.replaceAll("\n", "\r\n")}`],
    ["other indentation, quotes and semicolons", CART.replaceAll("  ", "\t").replaceAll('"', "'").replaceAll(";", "")],
    ["a function above with the same statements", `function none() { return 0; }\n${CART}`],
    ["a method above with the same statements", CART.replace("  total", "  none() { return 0; }\n  total")],
    ["a callback above with the same statements", `route("/", () => { return 0; });\n${CART}`],
    ["a new statement in the function", CART.replace("const {", "const { step = 1 } = this;\nconst {")],
    ["a new parameter", CART.replace("total(items)", "total(items, step = 1)")],
  ])("is unaffected by %s", (_, edited) => {
    expect(describeMutants(edited)).toEqual(expect.arrayContaining(describeMutants(CART)));
  });

  it("is unaffected by a change to the enclosing condition", () => {
    const getIdOnLine5 = (text: string) =>
      planText(text).plannedMutants.find(({ mutant }) => mutant.location.start.line === 5)!.mutant.id;
    expect(getIdOnLine5(CART.replace("this.free", "this.gift"))).toBe(getIdOnLine5(CART));
  });
});
