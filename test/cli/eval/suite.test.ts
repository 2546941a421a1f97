import * as fs from "node:fs";
import * as path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { BUILT_IN_METRICS } from "../../../src/core/eval/suite/warnings.ts";
import type { RunJson } from "../../../src/core/report/eval/json.ts";
import { startProbe } from "../../support/probe.ts";
import { createEmptyProject, type TestProject, removeProject, writeFiles } from "../../support/project.ts";
import { REPOSITORY_ROOT } from "../../support/repository.ts";

let project: TestProject;
beforeEach(() => void (project = createEmptyProject()));
afterEach(() => removeProject(project));

const runEval = (...args: string[]) => startProbe(project, ["eval", ...args]).exited;
const resolveProjectPath = (name: string) => path.join(project.root, name);

test("probe eval init writes a valid suite that refers to the installed JSON Schema", async () => {
  writeFiles(project.root, { "node_modules/probe-kit/eval.schema.json": "{}" });
  expect((await runEval("init", "my évals")).stdout).toContain('probe eval run "my évals/suite.yaml"');
  const text = fs.readFileSync(resolveProjectPath("my évals/suite.yaml"), "utf8");
  expect(text).toContain("$schema=../node_modules/probe-kit/eval.schema.json\n");
  fs.writeFileSync(resolveProjectPath("my évals/suite.yaml"), `\uFEFF${text}`, "utf16le");
  expect(await runEval("validate", "my évals/suite.yaml")).toEqual({
    code: 0,
    stdout: "my évals/suite.yaml is valid: 1 task x 1 target x 3 repeats = 3 trials.\n",
    stderr: "",
  });
});

test("probe eval run passes the starter suite, and fails a no-op target", async () => {
  const runStarterSuite = () => runEval("run", ".probe/eval/suite.yaml", "--repeats", "1");
  await runEval("init");
  expect(await runStarterSuite()).toMatchObject({ code: 0 });
  writeFiles(project.root, { ".probe/eval/solve.mjs": "" });
  expect(await runStarterSuite()).toMatchObject({ code: 1, stdout: expect.stringContaining("Wrong greeting for Ada") });
});

test("probe eval audit rejects every mutant of the starter suite's solution", async () => {
  await runEval("init");
  const { code, stdout } = await runEval("audit", ".probe/eval/suite.yaml");
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/ ([1-9]\d*) of \1 mutants rejected/) });
});

test("probe eval run grades the example's targets as good, flaky and wrong", async () => {
  const suite = path.join(REPOSITORY_ROOT, "examples/eval/suite.yaml");
  const { code, stdout } = await runEval("run", suite, "--repeats", "1", "--json");
  const { aggregates, trials } = JSON.parse(stdout) as RunJson;
  expect(code).toBe(1);
  expect(BUILT_IN_METRICS).toEqual(expect.arrayContaining(Object.keys(trials[0]!.metrics)));
  expect(aggregates.targets).toMatchObject([
    { target: "good", passed: 6, failed: 0 },
    { target: "flaky", passed: 4, failed: 2 },
    { target: "wrong", passed: 0, failed: 6 },
  ]);
});

test("probe eval init writes nothing if one of its files exists", async () => {
  writeFiles(project.root, { "solve.mjs": "mine" });
  const { code, stderr } = await runEval("init", ".");
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("it already contains solve.mjs") });
  expect(fs.readdirSync(project.root)).toEqual(["solve.mjs"]);
  expect(fs.readFileSync(resolveProjectPath("solve.mjs"), "utf8")).toBe("mine");
});

test("probe eval validate resolves directories relative to the suite, and reports errors as text and as data", async () => {
  writeFiles(project.root, {
    "here/file": "",
    "evals/suite.yaml": `
      id: s
      matrix: { targets: [{ id: t, command: x }] }
      tasks:
        - { id: a, prompt: p, workspace: { path: here }, solution: suite.yaml }`,
  });
  const { code, stdout } = await runEval("validate", "evals/suite.yaml", "--json");
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({
    error: { code: "invalid-suite", message: expect.stringContaining("\nevals/suite.yaml:4:38: tasks[0]") },
    problems: [
      { line: 4, column: 38, message: 'tasks[0].workspace.path names "here", which does not exist' },
      { line: 4, column: 52, message: 'tasks[0].solution names "suite.yaml", which is not a directory' },
    ],
  });
});

test.each([
  ["gone.yaml", "there is no such file"],
  [".", "it is a directory"],
  ["latin.yaml", "it is not UTF-8 text"],
])("probe eval validate %s reports that %s", async (file, cause) => {
  fs.writeFileSync(resolveProjectPath("latin.yaml"), "id: été\n", "latin1");
  expect(await runEval("validate", file)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
