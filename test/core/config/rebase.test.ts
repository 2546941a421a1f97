import { posix } from "node:path";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { rebaseExclusion, rebaseGlob, rebasePath, rebaseTarget } from "../../../src/core/config/rebase.ts";

const segmentsArbitrary = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 });

test("rebasePath resolves to the same absolute path", async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.constantFrom("a", "b", ".", ".."), { minLength: 1 }),
      segmentsArbitrary,
      (parts, cwdSegments) => {
        const rebased = rebasePath(parts.join("/"), cwdSegments);
        expect(posix.resolve("/root", ...cwdSegments, rebased)).toBe(posix.resolve("/root", ...parts));
      },
    ),
    { numRuns: 300 },
  );
});

test("rebaseGlob matches the same files", async () => {
  const directoriesArbitrary = fc.array(fc.constantFrom("a", "b", "*", "**", "{a,c}"), { maxLength: 4 });
  await fc.assert(
    fc.property(directoriesArbitrary, segmentsArbitrary, segmentsArbitrary, (parts, cwdSegments, inside) => {
      const [glob, file] = [[...parts, "x.ts"].join("/"), [...inside.slice(1), "x.ts"].join("/")];
      const matches = rebaseGlob(glob, cwdSegments, "**").some((rebased) => picomatch.isMatch(file, rebased));
      expect(matches).toBe(picomatch.isMatch([...cwdSegments, file].join("/"), glob));
    }),
    { numRuns: 300 },
  );
});

test("rebaseTarget converts an ancestor directory to the whole working directory", () => {
  expect(rebaseTarget("./packages/", ["packages", "a"])).toEqual(["."]);
});

test("rebaseExclusion and a negated rebaseTarget match a glob with no slash at any depth", () => {
  expect(rebaseExclusion("legacy", ["packages", "a"])).toEqual(["**/legacy"]);
  expect(rebaseTarget("!legacy", ["packages", "a"])).toEqual(["!**/legacy"]);
});
