import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { resolveTargetRange } from "../../../../src/core/mutation/selection/target-ranges.ts";
import { selectFiles } from "../../../../src/core/mutation/selection/targets.ts";
import { matchStrykerPatterns } from "../../../../src/core/mutation/selection/stryker-patterns.ts";
import { planText } from "../planning-helpers.ts";

const files = ["a.js", "src/.hidden.js", "src/__tests__/a.js", "src/a.js", "src/a.spec.js", "src/b.d.ts", "src/b.ts"];
const selectWithPatterns = (patterns: string[], targets: string[] = []) =>
  selectFiles(targets, [], { cwd: "/shop", files, packages: [], patterns });

it.each([
  [
    ["{src,lib}/**/!(*.+(s|S)pec|*.+(t|T)est).+(js|ts)", "!{src,lib}/**/__tests__/**/*.+(js|ts)"],
    [],
    "src/a.js src/b.ts",
  ],
  [["lib/**/*.js", "gone.js:1-2", "./src/*.ts"], [], "src/b.ts"],
  [["**/a.js", "!a.js"], [], "src/__tests__/a.js src/a.js"],
  [["src/a.js", "src/b.ts", "!src/*.js"], [], "src/b.ts"],
  [["src/*.js", "!src/**", "src/a.js"], [], "src/a.js"],
  [["src/a.js"], ["src/b.ts"], "src/b.ts"],
  [["src/a.js", "src/b.ts"], ["!src/b.ts"], "src/a.js"],
])("selectFiles resolves the patterns %j with the targets %j to %s", (patterns, targets, expected) => {
  const selected = Result.getOrThrow(selectWithPatterns(patterns, targets));
  expect(selected.map(({ file }) => file).join(" ")).toBe(expected);
});

it.each([
  ["!(index).ts", "indexer.ts", "index.ts"],
  ["(shop)/*.ts", "(shop)/a.ts", "shop/a.ts"],
  ["*.[!j]s", "a.ts", "a.js"],
  [".config/*.js", ".config/a.js", "config/a.js"],
])("matchStrykerPatterns with src/%s matches %s and not %s", (glob, matchingFile, otherFile) => {
  const selected = matchStrykerPatterns([`src/${glob}`], [`src/${matchingFile}`, `src/${otherFile}`], "/shop");
  expect(selected).toMatchObject([{ file: `src/${matchingFile}` }]);
});

it("selectFiles fails if no pattern matches a source", () => {
  expect(Result.getOrThrow(Result.flip(selectWithPatterns(["lib/*.js", "."]))).code).toBe("no-match");
});

it.each([
  ["1-2", ["one;\ntwo;\n"]],
  ["1:1-2:2", ["ne;\ntw"]],
  ["2-2:99", ["two;\n"]],
  ["2:1-9:1", ["wo;\nsix;\n"]],
  ["8-9", []],
])("resolveTargetRange resolves the StrykerJS range %s", (range, expected) => {
  const source = planText("one;\ntwo;\nsix;\n", "all", "a.js");
  const [selected] = matchStrykerPatterns([`a.js:${range}`], files, "/shop");
  const spans = Result.getOrThrow(resolveTargetRange(selected!.ranges[0]!, source));
  expect(spans.map(({ start, end }) => source.text.slice(start, end))).toEqual(expected);
});
