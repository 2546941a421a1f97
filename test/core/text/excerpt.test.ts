import * as fc from "fast-check";
import { expect, test } from "vitest";
import { EMPTY_EXCERPT, appendToExcerpt, formatExcerpt } from "../../../src/core/text/excerpt.ts";

test("appendToExcerpt keeps both ends of a text, regardless of chunk boundaries", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 30 }), (chunks, limit) => {
      const text = chunks.join("");
      const omittedCount = text.length - 2 * limit;
      expect(
        formatExcerpt(chunks.reduce((excerpt, chunk) => appendToExcerpt(excerpt, chunk, limit), EMPTY_EXCERPT)),
      ).toBe(
        omittedCount <= 0
          ? text
          : `${text.slice(0, limit)}\n[${omittedCount} characters left out]\n${text.slice(-limit)}`,
      );
    }),
  );
});
