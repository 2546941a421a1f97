import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runGitSync } from "../support/temp-directories.ts";
import { runMutateWithReport, listPlannedMutants, runMutate } from "../support/probe.ts";
import { commitProject, createEmptyProject, type TestProject, removeProject, writeFiles } from "../support/project.ts";

const SOURCE = `exports.unit = "kg";
exports.size = "big";
exports.old = "survives";
exports.pick = function (a) {
  const first = a;
  return first;
};
`;
const TEST_IMPORTS = `const assert = require("node:assert");\nconst test = require("node:test");\nconst shop = require("../src/shop.js");\n`;
const UNIT_TEST = `test("has a unit", () => {\n  assert.ok(shop);\n  assert.equal(shop.unit, "kg");\n});\n`;
const SIZE_TEST = `test("has a size", () => assert.equal(shop.size, "big"));\n`;

function createProject(): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "src/shop.js": SOURCE,
    "src/other.js": `exports.a = "a";\nexports.b = "b";\nexports.c = "c";\n`,
    "test/unit.test.js": TEST_IMPORTS + UNIT_TEST,
    "test/size.test.js": TEST_IMPORTS + SIZE_TEST,
  });
  commitProject(project);
  runGitSync(project.root, "branch", "base");
  return project;
}

const listChangedLocations = async (project: TestProject) =>
  (await listPlannedMutants(project, ["--since", "base"])).map(({ file, line }) => `${file}:${line}`);

test("--since selects committed, staged, unstaged and untracked lines, but not renames or line endings", async () => {
  const project = createProject();
  const { root } = project;
  writeFiles(root, { "src/shop.js": SOURCE.replace('"kg"', "'kg'") });
  runGitSync(root, "commit", "--all", "--message", "Quote");
  writeFiles(root, { "src/stäged one.js": `exports.s = "s";\n` });
  runGitSync(root, "add", "--all");
  writeFiles(root, {
    "src/shop.js": SOURCE.replace('"kg"', "'kg'").replace("= a;", "= -a;").replaceAll("\n", "\r\n"),
    "src/new.js": `exports.n = "n";\n`,
    "src/moved.js": `exports.a = "a";\nexports.b = "b";\nexports.c = "d";\n`,
  });
  fs.rmSync(path.join(root, "src/other.js"));
  const expected = ["src/moved.js:3", "src/new.js:1", "src/shop.js:1", "src/shop.js:5", "src/stäged one.js:1"];
  expect(await listChangedLocations(project)).toEqual(expected);
  runGitSync(root, "add", "--all");
  expect(await listChangedLocations(project)).toEqual(expected);
});

test("--since fails only for new survivors, and lists a new ignore comment", async () => {
  const project = createProject();
  expect(await runMutate(project, ["--since", "base"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No line that has changed"),
  });
  writeFiles(project.root, { "src/shop.js": `${SOURCE}exports.more = "more";\n` });
  expect((await runMutateWithReport(project, ["--since", "base"])).mutants).toMatchObject([{ status: "Survived" }]);
  writeFiles(project.root, { "src/shop.js": `${SOURCE}exports.more = "more"; // probe-ignore: a label\n` });
  expect(await runMutate(project, ["--since", "base"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("New ignore comment at src/shop.js:8: probe-ignore: a label"),
  });
});

test("--since reports a removed assertion or test file, but not an added or moved test", async () => {
  const project = createProject();
  const runSinceBase = () => runMutate(project, ["--since", "base", "--min-score", "0"]);
  writeFiles(project.root, { "test/unit.test.js": TEST_IMPORTS + UNIT_TEST + SIZE_TEST });
  expect((await runSinceBase()).code).toBe(0);
  fs.rmSync(path.join(project.root, "test/size.test.js"));
  expect((await runSinceBase()).code).toBe(0);

  writeFiles(project.root, { "test/unit.test.js": TEST_IMPORTS + UNIT_TEST.replace(/.*"kg".*\n/, "") });
  const { code, stdout } = await runSinceBase();
  expect(stdout).toContain("test/unit.test.js > has a unit was weakened or deleted: it caught 1 mutant");
  expect(stdout).toContain("test/size.test.js > has a size was weakened or deleted");
  expect(stdout).not.toContain("survives");
  expect(code).toBe(1);
});

test("--since ignores an old version of a test that no longer passes", async () => {
  const project = createProject();
  writeFiles(project.root, {
    "src/shop.js": SOURCE.replace("big", "small"),
    "test/size.test.js": TEST_IMPORTS + SIZE_TEST.replace("big", "small"),
  });
  expect(await runMutateWithReport(project, ["--since", "base"])).toMatchObject({
    error: undefined,
    mutants: [{ status: "Killed" }],
  });
});

test("--since explains how to fetch the base in a shallow clone, and rejects an unknown revision", async () => {
  const project = createProject();
  runGitSync(project.root, "commit", "--allow-empty", "--message", "Later");
  const root = path.join(project.parent, "shallow");
  runGitSync(project.parent, "clone", "--depth", "1", `file://${project.root}`, root);
  const { error } = await runMutateWithReport({ ...project, root }, ["--since", "origin/base"]);
  expect(error!.next).toContain("git fetch --unshallow origin base:refs/remotes/origin/base");
  expect((await runMutateWithReport(project, ["--since", "bsae"])).error!.message).toContain(
    "git knows no such revision",
  );
});
