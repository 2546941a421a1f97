import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseDotenvValues, maskSecrets } from "../../../src/core/secrets/mask.ts";

test("maskSecrets removes every secret, and leaves text without secrets unchanged", async () => {
  const createWordArbitrary = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "."), minLength, maxLength });
  await fc.assert(
    fc.property(
      createWordArbitrary(0, 10),
      fc.array(createWordArbitrary(4, 5), { maxLength: 8 }),
      (filler, secrets) => {
        const masked = maskSecrets(secrets.join(filler), secrets);
        expect(secrets.filter((secret) => masked.includes(secret))).toEqual([]);
        expect(maskSecrets(filler, secrets) === filler).toBe(!secrets.some((secret) => filler.includes(secret)));
      },
    ),
  );
});

test.each([
  ["<abcdef>", ["abcd", "cdef"], "<***>"],
  ['"pa\\"ss"', ['pa"ss'], '"***"'],
  ["got first line", ["first line\nsecond line"], "got ***"],
  ["1 is true", ["1", "true", ""], "1 is true"],
])("maskSecrets masks %j", (text, secrets, masked) => expect(maskSecrets(text, secrets)).toBe(masked));

test("parseDotenvValues returns the values of a .env file", () => {
  const text = `\uFEFFA=one # note\r\n# B=no\nexport C = "t#wo"\nD=\nE='a\nb'\nF="c\\nd"`;
  expect(parseDotenvValues(text)).toEqual(["one", "t#wo", "a\nb", "c\\nd", "c\nd"]);
});
