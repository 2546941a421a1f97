import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { selectFiles } from "../../../../src/core/mutation/selection/targets.ts";

const SOURCES = ["src/[id].tsx", "src/ab-test.ts", "src/build/a.ts", "src/cart.ts", "src/coverage/b.js", "src/é f.mjs"];
const NON_SOURCES = [
  ".storybook/main.ts",
  "README.md",
  "dist/cart.js",
  "scripts/release.js",
  "src/__mocks__/cart.ts",
  "src/api.generated.ts",
  "src/cart.d.ts",
  "src/cart.test.ts",
  "src/setupTests.ts",
  "src/test-utils.tsx",
  "test/helper.ts",
  "vitest.config.ts",
];

function selectFromFixture(targets: string[], exclude: string[] = [], cwd = "/shop") {
  return selectFiles(targets, exclude, {
    cwd,
    files: [...NON_SOURCES, ...SOURCES],
    packages: [{ directory: "", outputDirectories: ["dist/"] }],
  });
}
const listSelectedFiles = (...args: Parameters<typeof selectFromFixture>): string[] =>
  Result.getOrThrow(selectFromFixture(...args)).map(({ file }) => file);

it.each([
  [[], SOURCES],
  [["."], SOURCES],
  [["./src/"], SOURCES],
  [["**/*.js"], ["src/coverage/b.js"]],
  [["src/{cart,build/*}.ts"], ["src/build/a.ts", "src/cart.ts"]],
  [["src/*.ts", "!src/cart.ts"], ["src/ab-test.ts"]],
  [["src/[id].tsx"], ["src/[id].tsx"]],
  [["/shop/src/é f.mjs"], ["src/é f.mjs"]],
  [[".\\src\\build"], ["src/build/a.ts"]],
  [["../shop/src/build"], ["src/build/a.ts"]],
  [["scripts"], ["scripts/release.js"]],
  [["test/helper.ts"], ["test/helper.ts"]],
])("selectFiles resolves the targets %j to %j", (targets, expected) => {
  expect(listSelectedFiles(targets)).toEqual(expected);
});

it("selectFiles accepts an absolute Windows path", () => {
  expect(listSelectedFiles(["c:\\shop\\src\\cart.ts:3"], [], "C:\\shop")).toEqual(["src/cart.ts"]);
});

it("selectFiles merges the ranges of several targets in one file", () => {
  const [selected] = Result.getOrThrow(
    selectFromFixture(["src/cart.ts:10-40", "src/cart.ts:7:3", "src/cart.ts#Cart.#total"]),
  );
  expect(selected!.ranges).toEqual([
    { kind: "lines", first: 10, last: 40 },
    { kind: "lines", first: 7, last: 7 },
    { kind: "symbol", name: "Cart.#total" },
  ]);
});

it("selectFiles excludes by glob, directory or base name, but keeps an explicitly named file", () => {
  expect(listSelectedFiles([], ["src/build", "*.{js,mjs,tsx}", "./src/ab*"])).toEqual(["src/cart.ts"]);
  expect(listSelectedFiles(["src/cart.ts"], ["src"])).toEqual(["src/cart.ts"]);
});

it("selectFiles returns the union of the files of each target", async () => {
  await fc.assert(
    fc.property(fc.shuffledSubarray([...SOURCES, "src", "src/*.ts", "scripts"], { minLength: 1 }), (targets) => {
      expect(listSelectedFiles(targets)).toEqual(
        [...new Set(targets.flatMap((target) => listSelectedFiles([target])))].toSorted(),
      );
    }),
  );
});

it.each([
  ["src/crat.ts", "no file matches", "Did you mean src/cart.ts?"],
  ["scr", "no file matches", "Did you mean src?"],
  ["src/*.jsx", "no file matches", "Specify a path"],
  ["../other/a.ts", "outside", "Run probe in"],
  ["README.md", "no JavaScript", "Name a"],
  ["src/cart.d.ts", "no JavaScript", "Name a"],
  ["src:10", "one file", "Name the file"],
  ["test", "apart from any tests", "Name the files"],
])("selectFiles rejects the target %s", (target, cause, next) => {
  const error = Result.getOrThrow(Result.flip(selectFromFixture([target])));
  expect(error.message).toContain(`Cannot mutate ${target}: `);
  expect(error.message).toContain(cause);
  expect(error.next).toContain(next);
});

it("selectFiles treats NFC and NFD paths as equal", () => {
  const decomposed = "src/é f.mjs".normalize("NFD");
  for (const target of [decomposed, `${decomposed}:1-2`, decomposed.replace("f", "*")]) {
    expect(listSelectedFiles([target])).toEqual(["src/é f.mjs"]);
  }
  expect(listSelectedFiles(["src"], [decomposed])).not.toContain("src/é f.mjs");
  const result = selectFiles(["src/é f.mjs"], [], { cwd: "/shop", files: [decomposed], packages: [] });
  expect(Result.getOrThrow(result).map(({ file }) => file)).toEqual([decomposed]);
});
