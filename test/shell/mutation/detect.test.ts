import * as path from "node:path";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { detectRunner } from "../../../src/shell/mutation/runners/detect.ts";
import { locateProject } from "../../../src/shell/project/project.ts";
import { createTempDirectory, runScoped } from "../../support/temp-directories.ts";

const installed = { "node_modules/vitest/package.json": `{"version":"4.0.0","bin":{"vitest":"./vitest.mjs"}}` };
const TWO_RUNNER_MANIFEST = `{"devDependencies":{"vitest":"*","jest":"*"}}`;

const detectRunnerAt = (cwd: string, requested?: string) =>
  Effect.flatMap(locateProject(cwd), (project) => detectRunner(project, { runner: requested }));

test("detectRunner takes the flags from the nearest package's script, and finds the runner installed above it", async () => {
  const root = createTempDirectory({
    ...installed,
    "package.json": `{"workspaces":["a"],"scripts":{"test":"jest"}}`,
    "a/package.json": `\uFEFF{"scripts":{"test":"TZ=UTC vitest run --dir src --coverage"}}`,
    "a/src/x.js": "",
  });
  expect(await runScoped(detectRunnerAt(path.join(root, "a/src")))).toEqual({
    name: "vitest",
    version: "4.0.0",
    dir: "a",
    packageDir: path.join(root, "node_modules/vitest"),
    entry: path.join(root, "node_modules/vitest/vitest.mjs"),
    args: ["--dir", "src"],
    words: ["--dir", "src"],
    build: [],
    skippedCommands: [],
    nodeArgs: [],
    env: { TZ: "UTC" },
  });
});

test("detectRunner uses the workspace's runner for a package that declares none", async () => {
  const root = createTempDirectory({
    ...installed,
    "package.json": `{"workspaces":["a"],"devDependencies":{"vitest":"*"}}`,
    "a/package.json": "{}",
  });
  expect(await runScoped(detectRunnerAt(path.join(root, "a")))).toMatchObject({ name: "vitest", dir: "" });
});

test("detectRunner breaks a tie by a configuration file or --runner", async () => {
  const configured = createTempDirectory({ ...installed, "package.json": TWO_RUNNER_MANIFEST, "vitest.config.ts": "" });
  expect((await runScoped(detectRunnerAt(configured))).name).toBe("vitest");
  expect(
    (
      await runScoped(
        detectRunnerAt(createTempDirectory({ ...installed, "package.json": TWO_RUNNER_MANIFEST }), "vitest"),
      )
    ).name,
  ).toBe("vitest");
});

test("detectRunner expands unquoted globs in the package's directory", async () => {
  const root = createTempDirectory({
    "package.json": JSON.stringify({ scripts: { test: "node --test t/*.js 't/*.js' none/*.js" } }),
    "t/b.js": "",
    "t/a.js": "",
  });
  expect((await runScoped(detectRunnerAt(path.join(root, "t")))).args).toEqual([
    "t/a.js",
    "t/b.js",
    "t/*.js",
    "none/*.js",
  ]);
});

test.each([
  ["eslint . && tsc -p . && node --test && rollup -c", "{}", undefined, ["tsc -p ."], []],
  ["tsc && node --test && c8 node --test", `{"compilerOptions":{"noEmit":true}}`, undefined, [], []],
  ["./wait && node --test", "{}", undefined, [], ["./wait"]],
  ["tsc && ava && node --test a && node --test b", "{}", "node", ["tsc"], ["ava", "node --test b"]],
])(
  "detectRunner of %s with the tsconfig %s and --runner %s builds with %j and skips %j",
  async (script, tsconfig, requested, build, skippedCommands) => {
    const root = createTempDirectory({
      "package.json": JSON.stringify({ scripts: { test: script } }),
      "tsconfig.json": tsconfig,
    });
    expect(await runScoped(detectRunnerAt(root, requested))).toMatchObject({
      build: build.map((line) => ({ line })),
      skippedCommands,
    });
  },
);

test.each([
  ["tsc -p types", false],
  ["yarn tsc --project types/tsconfig.json", false],
  ["tsc -p types --noEmit false", true],
  ["tsc -p missing", true],
  ["tsc", true],
])("detectRunner, where only the types directory sets noEmit, treats %s as a build: %s", async (line, builds) => {
  const root = createTempDirectory({
    "package.json": JSON.stringify({ scripts: { pretest: line, test: "node --test" } }),
    "tsconfig.json": `{\n/* "noEmit": true */\n}`,
    "types/tsconfig.json": `{"compilerOptions":{"noEmit":true}}`,
  });
  expect((await runScoped(detectRunnerAt(root))).build).toHaveLength(builds ? 1 : 0);
});

test.each([
  [undefined, undefined, "no-runner", "no package.json"],
  [`{"scripts":{"test":"ava"}}`, undefined, "no-runner", "(ava)"],
  [`{"scripts":{"test":"xo && tsc && c8 ava"}}`, undefined, "no-runner", '--command "tsc && c8 ava"'],
  [`{"scripts":{"test":"react-scripts test"},"dependencies":{"jest":"*"}}`, undefined, "no-runner", "react-scripts"],
  [`{"scripts":{"test":"jest && mocha"}}`, undefined, "several-runners", '--command "jest && mocha"'],
  [`{"scripts":{"test":"jest a && jest b"}}`, undefined, "several-runners", "`jest a` and `jest b`"],
  [`{"scripts":{"test":"jest","posttest":"ava"}}`, undefined, "several-runners", "--runner jest"],
  [`{"scripts":{"test":"node --test"}}`, "jest", "runner-not-installed", "Cannot use --runner jest"],
  [TWO_RUNNER_MANIFEST, "ava", "unknown-runner", "--command ava"],
  [`{"scripts":{"test":"vitest"}}`, undefined, "runner-not-installed", "npm install"],
  [TWO_RUNNER_MANIFEST, undefined, "several-runners", "--runner vitest"],
  [TWO_RUNNER_MANIFEST, "vitset", "unknown-runner", "Did you mean --runner vitest?"],
  ["{", undefined, "bad-manifest", "package.json"],
])("detectRunner of %s with --runner %s fails with %s", async (manifest, requested, code, words) => {
  const error = await runScoped(
    Effect.flip(
      detectRunnerAt(createTempDirectory(manifest === undefined ? {} : { "package.json": manifest }), requested),
    ),
  );
  expect(error.code).toBe(code);
  expect(`${error.message} ${error.next}`).toContain(words);
});
