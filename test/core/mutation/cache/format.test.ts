import { expect, test } from "vitest";
import { CACHE_FORMAT, isOutdatedCacheFile } from "../../../../src/core/mutation/cache/format.ts";

const name = `${"0a".repeat(12)}.jsonl`;

test.each([
  [name, '{"version":1,"sha', true],
  [name, "damaged", true],
  [`${name}.12-ab.tmp`, '{"version":1,"sha', true],
  [`${name}.12-ab.tmp`, "", false],
  [name, `{"version":${CACHE_FORMAT},"sha`, false],
  [name, `{"version":${CACHE_FORMAT + 1},"sha`, false],
  ["notes.jsonl", '{"version":1,"sha', false],
])("isOutdatedCacheFile(%j, %j) is %s", (fileName, head, expected) => {
  expect(isOutdatedCacheFile(fileName, head)).toBe(expected);
});
