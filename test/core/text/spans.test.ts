import * as fc from "fast-check";
import { expect, it } from "vitest";
import { createSpanFinder } from "../../../src/core/text/spans.ts";

it("createSpanFinder finds the last span that contains an offset, even if spans overlap", async () => {
  const span = fc.tuple(fc.nat(20), fc.nat(10)).map(([start, length]) => ({ start, end: start + length }));
  const property = fc.property(fc.array(span), fc.nat(30), (unsorted, offset) => {
    const spans = unsorted.toSorted((a, b) => a.start - b.start);
    expect(createSpanFinder(spans)(offset)).toBe(spans.findLast(({ start, end }) => start <= offset && offset < end));
  });
  await fc.assert(property, { numRuns: 500 });
});
