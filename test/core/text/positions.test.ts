import * as fc from "fast-check";
import { expect, it } from "vitest";
import { getLineSpan, createPositionFinder } from "../../../src/core/text/positions.ts";

const textArbitrary = fc.array(fc.constantFrom("a", "😀", "\n", "\r\n")).map((parts) => parts.join(""));

it("createPositionFinder derives the line and column from the text before an offset", async () => {
  await fc.assert(
    fc.property(textArbitrary, textArbitrary, (before, after) => {
      const lines = before.split("\n");
      expect(createPositionFinder(before + after)(before.length)).toEqual({
        line: lines.length,
        column: lines.at(-1)!.length + 1,
      });
    }),
  );
});

it("getLineSpan returns the requested lines, clamped to the text", async () => {
  await fc.assert(
    fc.property(textArbitrary, fc.nat(4), fc.nat(4), (source, skippedCount, extraCount) => {
      const span = getLineSpan(source, skippedCount + 1, skippedCount + 1 + extraCount);
      const lines = source.split(/(?<=\n)/).slice(skippedCount, skippedCount + 1 + extraCount);
      expect(span && source.slice(span.start, span.end)).toBe(lines.join("") || undefined);
    }),
  );
});
