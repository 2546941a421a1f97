import { expect, it } from "vitest";
import { extractScript, getSourceFormat, hasSourceFormat } from "../../../../src/core/mutation/ast/source-format.ts";

it.each([
  ["a.js", true],
  ["a.cts", true],
  ["a.tsx", true],
  ["a.d.ts", false],
  ["a.vue", false],
  ["a.json", false],
])("hasSourceFormat(%j) returns %j", (file, expected) => {
  expect(hasSourceFormat(file)).toBe(expected);
});

it.each(["a.ts", "no-extension"])("getSourceFormat treats all of %s as one script region", (file) => {
  const text = "\uFEFFa = 1;\r\n";
  const regions = getSourceFormat(file).findScriptRegions(text);
  expect(regions).toEqual([{ start: 0, end: text.length }]);
  expect(extractScript(text, regions)).toBe(text);
});

it("extractScript keeps each region at its offset and separates regions with line breaks", () => {
  const regions = [
    { start: 3, end: 9 },
    { start: 16, end: 17 },
  ];
  expect(extractScript("<s>a // b</s><s>c</s>", regions)).toBe("\n\n\na // b\n\n\n\n\n\n\nc");
});
