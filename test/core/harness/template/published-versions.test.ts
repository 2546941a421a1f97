import { expect, it } from "vitest";
import { isNewerVersion, getTrustedPins } from "../../../../src/core/harness/template/published-versions.ts";

const commit = "a".repeat(40);

it.each([
  [undefined, "https://example.com/t.git", []],
  [commit, "https://example.com/t.git#main", [commit]],
  [commit, "https://example.com/t.git#v1.2.0", []],
  ["1.1.0", "https://example.com/t.git#v1.2.0", ["1.1.0"]],
])("getTrustedPins(%s, %s) returns %j", (recorded, newest, expected) => {
  expect(getTrustedPins(recorded, newest)).toEqual(expected);
});

it.each([
  ["1.10.0", "1.9.0", true],
  ["1.9.0", "1.10.0", false],
  ["autumn", "spring", true],
  ["spring", "spring", false],
])("isNewerVersion(%s, %s) returns %s", (version, baseVersion, expected) => {
  expect(isNewerVersion(version, baseVersion)).toBe(expected);
});
