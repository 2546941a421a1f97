import * as fs from "node:fs";
import * as path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { describeVerdictScenarios } from "../support/describe-verdict-scenarios.ts";
import { runMutateWithReport, type MutateRunReport } from "../support/probe.ts";
import {
  commitProject,
  createEmptyProject,
  linkPackage,
  type TestProject,
  removeProject,
  writeFiles,
} from "../support/project.ts";
import { installRunner } from "../support/runners.ts";
import { jestSetups } from "../support/setups/jest.ts";

jestSetups.forEach(describeVerdictScenarios);

function createJestProject(script: string, files: FileContents): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ scripts: { test: script } }),
    "src/add.js": "exports.add = (a, b) => a + b;\n",
    ...files,
  });
  for (const name of ["jest", ".bin"]) linkPackage(project, name, path.join(installRunner("jest-30"), name));
  commitProject(project);
  return project;
}

const createSumTest = (body: string): string =>
  `const sum = require("./src/add.js").add(2, 3);\ntest("adds", () => { ${body} });\n`;

const getStatuses = ({ mutants }: MutateRunReport): Record<string, string> =>
  Object.fromEntries(mutants.map(({ replacement, status }) => [replacement, status]));

describe("probe mutate with Jest", () => {
  test("runs a custom runner cold, with the script's flags and no coverage threshold", async () => {
    const config = {
      testMatch: ["**/*.check.js"],
      testRunner: "./runner.js",
      transform: {},
      collectCoverage: true,
      coverageThreshold: { global: { lines: 101 } },
    };
    const project = createJestProject("jest --config checks.json", {
      "checks.json": JSON.stringify(config),
      "runner.js": `module.exports = require(require.resolve("jest-circus/runner", { paths: [require.resolve("jest")] }));\n`,
      "add.check.js": createSumTest("expect(sum).toBeDefined();"),
    });
    const run = await runMutateWithReport(project, ["src"]);
    expect(getStatuses(run)).toEqual({ "() => undefined": "Killed", "a - b": "Survived" });
    expect(run.notices).toContainEqual({ kind: "fallback", message: expect.stringContaining("custom Jest runner") });
  });

  test("distinguishes a transform error from a test that calls process.exit", async () => {
    const project = createJestProject("jest", {
      "jest.config.json": JSON.stringify({ transform: { "add\\.js$": "./transform.js" } }),
      "transform.js": `exports.process = (code) => { if (code.includes("a - b")) throw new Error("no"); return { code }; };\n`,
      "add.test.js": createSumTest("if (sum === undefined) process.exit(3);"),
    });
    const run = await runMutateWithReport(project, ["--cold", "src"]);
    expect(getStatuses(run)).toEqual({ "() => undefined": "Killed", "a - b": "CompileError" });
  });

  test.each([
    ["jest", {}, ["1", "2"]],
    ["jest --runInBand", {}, ["1"]],
    ["jest", { maxWorkers: 1 }, ["1"]],
  ])("runs `%s` with the configuration %j on the worker IDs %j", async (script, config, workerIds) => {
    // Each file waits for the other worker, because a single worker could otherwise finish such a short run.
    const markerTest = createSumTest(`
      const fs = require("node:fs");
      fs.writeFileSync(process.env.MARKS + "/" + process.env.JEST_WORKER_ID, "");
      const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      while (fs.readdirSync(process.env.MARKS).length < ${workerIds.length}) pause();`);
    const markerProject = createEmptyProject();
    onTestFinished(() => removeProject(markerProject));
    const project = createJestProject(`MARKS="${markerProject.scratch}" ${script}`, {
      "jest.config.json": JSON.stringify({ ...config, transform: {} }),
      "one.test.js": markerTest,
      "two.test.js": markerTest,
    });
    await runMutateWithReport(project, ["--jobs", "2", "src"]);
    expect(fs.readdirSync(markerProject.scratch)).toEqual(workerIds);
  });

  test.each([
    ["jest-fixed-jsdom", true],
    ["some-environment", false],
  ])("reuses the environment %s across test runs: %s", async (name, isReused) => {
    const markerProject = createEmptyProject();
    onTestFinished(() => removeProject(markerProject));
    const baseEnvironment = path.join(installRunner("jest-30"), "jest-environment-jsdom");
    const project = createJestProject("jest", {
      "jest.config.json": JSON.stringify({ testEnvironment: name, transform: {} }),
      [`node_modules/${name}/index.js`]: `
        const { writeFileSync } = require("node:fs");
        module.exports = class extends require(${JSON.stringify(baseEnvironment)}).default {
          constructor(...args) {
            super(...args);
            writeFileSync(${JSON.stringify(markerProject.scratch)} + "/" + process.hrtime.bigint(), "");
          }
        };`,
      "add.test.js": createSumTest("expect(sum).toBeDefined();"),
    });
    const run = await runMutateWithReport(project, ["--jobs", "1", "src"]);
    expect(getStatuses(run)).toEqual({ "() => undefined": "Killed", "a - b": "Survived" });
    expect(fs.readdirSync(markerProject.scratch).length === 1).toBe(isReused);
  });

  test("fails with no-tests if the project has no tests", async () => {
    expect((await runMutateWithReport(createJestProject("jest", {}), ["src"])).error?.code).toBe("no-tests");
  });

  test("includes Jest's configuration error in its message", async () => {
    const project = createJestProject("jest", { "jest.config.json": `{ "testEnvironment": "missing" }` });
    expect((await runMutateWithReport(project, ["src"])).error?.message).toContain(
      "Test environment missing cannot be found",
    );
  });
});
