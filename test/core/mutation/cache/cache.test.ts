import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findUnaffectedTestFiles } from "../../../../src/core/mutation/cache/records.ts";
import {
  EMPTY_CACHE,
  serializeCache,
  type CacheContents,
  parseCache,
} from "../../../../src/core/mutation/cache/contents.ts";
import { selectValidEntries } from "../../../../src/core/mutation/cache/validity.ts";

const FILES = ["a.js", "b.js", "c.js", "a.test.js", "b.test.js", "data.json", "notes.md"];
const anySnapshot = fc
  .dictionary(fc.constantFrom(...FILES), fc.constantFrom("1", "1", "1", "2"), { minKeys: 6 })
  .map((files) => new Map(Object.entries(files)));
const names = fc.array(
  fc.record({ file: fc.constantFrom(...FILES), name: fc.string({ unit: "binary" }) }, { noNullPrototype: true }),
);

const anyCache: fc.Arbitrary<CacheContents> = fc
  .tuple(anySnapshot, fc.array(fc.subarray(FILES), { maxLength: 3 }), names)
  .map(([snapshot, uses, coveredBy]) => ({
    ...EMPTY_CACHE,
    snapshot,
    tests: new Map(uses.map((files, index) => [`${index}`, { files, watched: FILES, passed: ["m"], caught: [] }])),
    verdicts: new Map([["m", { status: "Survived", engine: "warm", coveredBy }]]),
  }));

test("parseCache inverts serializeCache", async () => {
  await fc.assert(
    fc.property(anyCache, (cache) => {
      expect(parseCache(serializeCache(cache))).toEqual(cache);
    }),
  );
});

test("selectValidEntries keeps no result that a change could affect", async () => {
  const edit = fc.tuple(fc.constantFrom(...FILES), fc.constantFrom("3", undefined));
  const property = fc.property(anyCache, edit, (cache, [file, digest]) => {
    fc.pre(cache.snapshot.get(file) !== digest);
    const currentSnapshot = new Map([...cache.snapshot].filter(([item]) => item !== file));
    if (digest !== undefined) currentSnapshot.set(file, digest);
    const valid = selectValidEntries(cache, currentSnapshot, (item) => !item.endsWith(".js"));
    for (const { files } of valid.tests.values()) expect(files).not.toContain(file);
    if (file !== "notes.md") expect(valid.verdicts.size).toBe(0);
    if (file === "data.json") expect(valid.tests.size).toBe(0);
  });
  await fc.assert(property, { numRuns: 500 });
});

test("selectValidEntries keeps everything of an unchanged project", async () => {
  await fc.assert(
    fc.property(anyCache, (cache) => {
      expect(selectValidEntries(cache, new Map(cache.snapshot), () => true)).toEqual(cache);
    }),
  );
});

test("findUnaffectedTestFiles includes a file only if, in each project that runs it, it is known not to use the mutated file", async () => {
  const record = fc.record({ files: fc.subarray(FILES, { maxLength: 2 }), watched: fc.subarray(FILES) });
  const runs = fc.array(fc.option(record), { minLength: 1, maxLength: 2 });
  const property = fc.property(runs, fc.constantFrom(...FILES), (known, mutated) => {
    const records = known.flatMap((item, index) =>
      item ? [[JSON.stringify(["", "a.test.js", index + 1]), { ...item, passed: [], caught: [] }] as const] : [],
    );
    const files = known.map(() => ({ path: "a.test.js" }));
    expect(findUnaffectedTestFiles("", files, new Set([mutated]), new Map(records)).has("a.test.js")).toBe(
      known.every((item) => item?.watched.includes(mutated) && !item.files.includes(mutated)),
    );
    expect(findUnaffectedTestFiles("other", files, new Set([mutated]), new Map(records)).size).toBe(0);
  });
  await fc.assert(property, { numRuns: 300 });
});
