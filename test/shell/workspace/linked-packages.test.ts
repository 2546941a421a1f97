import { createRequire } from "node:module";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { locateProject } from "../../../src/shell/project/project.ts";
import { copyProject } from "../../../src/shell/workspace/copy.ts";
import { addLink, createTempDirectory, runScoped } from "../../support/temp-directories.ts";

const WORKSPACE_FILES = {
  "package.json": `{ "workspaces": ["lib"] }`,
  "lib/package.json": `{ "name": "lib" }`,
  "lib/index.js": `module.exports = "original";`,
};

function createPackageFiles(directory: string, dependencies: string[]): Record<string, string> {
  return {
    [`${directory}/package.json`]: JSON.stringify({
      peerDependencies: Object.fromEntries(dependencies.map((name) => [name, "*"])),
    }),
    [`${directory}/index.js`]: `module.exports = ${JSON.stringify(dependencies)}.map((name) => require(name)).join("+") || "plain";`,
  };
}

/** Returns the exports of the package `name` in a copy of `directory` whose `lib` is mutated. */
function loadInCopy(directory: string, name: string): Promise<unknown> {
  return runScoped(
    Effect.gen(function* () {
      const copy = yield* copyProject(yield* locateProject(directory), { copy: [], env: [] });
      yield* copy.writeFile("lib/index.js", `module.exports = "mutated";`);
      return createRequire(path.join(copy.root, "index.js"))(name) as unknown;
    }),
  );
}

test("copyProject makes installed dependents of a workspace package load its copy", async () => {
  const directory = createTempDirectory({
    ...WORKSPACE_FILES,
    ...createPackageFiles("node_modules/@big/preset", ["plugin"]),
    ...createPackageFiles("node_modules/plugin", ["lib", "helper"]),
    ...createPackageFiles("node_modules/plugin/node_modules/helper", []),
  });
  addLink(directory, "node_modules/lib", "../lib");
  expect(await loadInCopy(directory, "@big/preset")).toBe("mutated+plain");
});

test("copyProject makes a dependent in pnpm's store load the copy through a hoisted link", async () => {
  const store = "node_modules/.pnpm";
  const directory = createTempDirectory({
    ...WORKSPACE_FILES,
    ...createPackageFiles(`${store}/plugin@1/node_modules/plugin`, ["lib"]),
  });
  addLink(directory, `${store}/node_modules/lib`, "../../../lib");
  addLink(directory, "node_modules/plugin", ".pnpm/plugin@1/node_modules/plugin");
  addLink(directory, "node_modules/lib", "../lib");
  expect(await loadInCopy(directory, "plugin")).toBe("mutated");
});

test("copyProject redirects a package that pnpm injected to its copy", async () => {
  const directory = createTempDirectory({
    ...WORKSPACE_FILES,
    "node_modules/lib/index.js": WORKSPACE_FILES["lib/index.js"],
    "node_modules/.modules.yaml": "injectedDeps:\n  lib:\n    - node_modules/lib\n",
  });
  expect(await loadInCopy(directory, "lib")).toBe("mutated");
});
