import * as fc from "fast-check";
import { expect, it } from "vitest";
import { findClosestMatches } from "../../../src/core/text/suggestions.ts";

it.each([
  ["gaurds", ["guards"]],
  ["REGEX", ["Regex"]],
  ["literal", ["StringLiteral", "BooleanLiteral"]],
  ["nothing", []],
])("findClosestMatches returns the suggestions for %s", (word, expected) => {
  expect(findClosestMatches(word, ["guards", "Regex", "BooleanLiteral", "StringLiteral"])).toEqual(expected);
});

it("findClosestMatches finds a word with one letter deleted", async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[a-z]{2,12}$/), fc.nat(), (word, seed) => {
      const index = seed % word.length;
      expect(findClosestMatches(word.slice(0, index) + word.slice(index + 1), ["0000", word])).toEqual([word]);
    }),
  );
});
