import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTextIndex } from "../../../src/core/secrets/text-index.ts";

const textArbitrary = fc.string({ unit: fc.constantFrom("a", "A", "b", " "), maxLength: 60, size: "max" });
const queryArbitrary = fc.string({ unit: fc.constantFrom("a", "A", "b"), minLength: 1, maxLength: 6 });

test("createTextIndex agrees with a linear search", async () => {
  await fc.assert(
    fc.property(textArbitrary, fc.array(queryArbitrary), fc.nat(60), (text, queries, start) => {
      const index = createTextIndex(text);
      expect(index.hasSubstring(text.slice(start, start + 9))).toBe(true);
      for (const query of [...queries, ...text.split(" ").filter(Boolean)]) {
        expect(index.hasSubstring(query)).toBe(text.toLowerCase().includes(query.toLowerCase()));
        expect(index.hasWords(query)).toBe(text.split(" ").includes(query));
      }
    }),
  );
});

test("createTextIndex keeps offsets aligned after a character whose lower case is longer", () => {
  expect(createTextIndex("İİİ word").hasWords("word")).toBe(true);
});
