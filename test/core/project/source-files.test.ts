import { expect, it } from "vitest";
import {
  containsTests,
  isTestCode,
  isTestFile,
  createProductCodeMatcher,
  type PackageSourceLayout,
  isGeneratedSource,
  inferSourceLayout,
} from "../../../src/core/project/source-files.ts";

it.each([
  ["outDir", "{}", '{ "compilerOptions": { "outDir": "./target/js/" } }', false, ["target/js/"]],
  ["no outDir in a comment", "{}", '{\n  // "outDir": "./target"\n}', false, []],
  ["a built lib beside src", '{ "main": "./lib/a.js", "scripts": { "build": "tsc" } }', "", true, ["dist/", "lib/"]],
  ["no lib that nothing builds", '{ "main": "./lib/a.js" }', "", true, ["dist/"]],
  ["no lib without src", '{ "main": "./lib/a.js", "scripts": { "build": "tsc" } }', "", false, []],
])("inferSourceLayout finds as output %s", (_, manifest, tsconfig, hasSrc, output) => {
  expect(inferSourceLayout("", manifest, tsconfig, hasSrc).outputDirectories).toEqual(output);
});

it.each([
  ["src/cart.test.ts", true, true, true],
  ["test/helper.js", true, false, true],
  ["src/cart.stories.tsx", true, false, false],
  ["spec/cartSpec.js", false, false, true],
  ["src/latest.js", false, false, false],
])("isTestCode, isTestFile and containsTests classify %s as %s, %s and %s", (file, ...expected) => {
  expect([isTestCode(file), isTestFile(file), containsTests([file])]).toEqual(expected);
});

it("createProductCodeMatcher excludes configuration, tooling and output only next to a package.json", () => {
  const packages: PackageSourceLayout[] = [{ directory: "packages/a/", outputDirectories: ["dist/"] }];
  for (const path of ["vite.config.ts", "scripts/b.ts", "evals/solve.mjs", "dist/b.js"]) {
    expect(createProductCodeMatcher(packages)(`packages/a/${path}`)).toBe(false);
    expect(createProductCodeMatcher(packages)(`packages/a/src/${path}`)).toBe(true);
  }
});

it.each([
  ["a mark in the opening comments", "#!/bin/node\n// Licence\n/* @generated */\na()", true],
  ["a mark further down", "const mark = '@generated'", false],
  ["minified code", "function a(b){return b+1};".repeat(100), true],
  ["a long string", `const logo = "${"A".repeat(5000)}";`, false],
])("isGeneratedSource classifies %s", (_, text, generated) => {
  expect(isGeneratedSource(text)).toBe(generated);
});
