import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createFileClassifier } from "../../../src/core/secrets/private-files.ts";

const classifyInCheckout = createFileClassifier({
  ignoredPaths: new Set(["keys.js", "private", "app/dist", "coverage", "lib/local.js", "node_modules"]),
  isNestedCheckout: (directory) => directory === "vendor/submodule",
  readGitignore: () => "",
});

const classifyOutsideGit = createFileClassifier({
  ignoredPaths: undefined,
  isNestedCheckout: () => false,
  readGitignore: (directory) =>
    ({ "": "# comment\r\n/dist/\r\nkeys.*\n!keys.ts\n/\n", app: "own.js" })[directory] ?? "",
});

test.each([
  ["keys.js", "data"],
  ["private/deep/a.js", "data"],
  ["lib/local.js", "data"],
  ["app/dist/index.js", "generated"],
  ["app/dist/credentials.js", "generated"],
  ["app/dist/config.json", "data"],
  ["coverage/lcov.info", "generated"],
  ["node_modules/a/secrets.json", undefined],
  ["credentials.json", undefined],
  ["vendor/submodule/credentials.json", "data"],
  ["vendor/submodule/index.js", undefined],
])("createFileClassifier in a checkout classifies %s as %s", (file, expected) =>
  expect(classifyInCheckout(file)).toBe(expected),
);

test.each([
  ["src/keys.js", "data"],
  ["app/own.js", "data"],
  ["own.js", undefined],
  ["dist/index.js", "generated"],
  ["settings.yaml", "data"],
  ["config.local.js", "data"],
  ["test/credentials.json", "data"],
  ["test/credentials.test.js", undefined],
  ["test/fixtures/orders.json", undefined],
  [".env.example", undefined],
  ["package.json", undefined],
  ["src/token.js", undefined],
])("createFileClassifier outside git classifies %s as %s", (file, expected) =>
  expect(classifyOutsideGit(file)).toBe(expected),
);

test("createFileClassifier in a checkout marks a file private exactly if git ignores it or an ancestor", async () => {
  const segment = fc.constantFrom("src", "dist", "test", "secrets", "a.js", "b.json", ".env");
  await fc.assert(
    fc.property(fc.array(segment, { minLength: 1, maxLength: 4 }), fc.nat(4), (segments, ignoredDepth) => {
      const classifyFile = createFileClassifier({
        ignoredPaths: new Set([segments.slice(0, ignoredDepth).join("/")]),
        isNestedCheckout: () => false,
        readGitignore: () => "",
      });
      expect(classifyFile(segments.join("/")) !== undefined).toBe(ignoredDepth > 0);
    }),
  );
});
