import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runMutateWithReport, runMutate, startProbe } from "../support/probe.ts";
import { createEmptyProject, type TestProject, removeProject, writeFiles } from "../support/project.ts";

function createProject(files: Record<string, string>): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "src/shop.js": `
      /** @invariant open */
      const isOpen = (day) => day !== "Sunday";
      // Stryker restore all
      module.exports = { isOpen, isLate: (hour) => hour > 20 };`,
    "src/legacy.js": "exports.old = true;\n",
    "test/shop.test.js": `
      require("node:test")("is open", () => require("node:assert").ok(require("../src/shop.js").isOpen("Monday")));`,
    ...files,
  });
  return project;
}

test("stryker.conf.json sets the targets, the exclusions and the threshold, and flags override it", async () => {
  const options = {
    mutate: ["src/*.js", "lib/*.js", "!src/legacy.js"],
    testRunner: "tap",
    mutator: { excludedMutations: ["EqualityOperator", "ConditionalExpression"] },
    thresholds: { break: 40 },
    reporters: ["html"],
  };
  const project = createProject({ ".stryker.conf.json": `\uFEFF${JSON.stringify(options)}` });
  const { code, stdout } = await runMutate(project);
  expect(stdout).toMatch(/Read \.stryker\.conf\.json for mutate, .* no effect: reporters\./);
  expect(stdout).toContain("(2 of 5 caught, 7 ignored)");
  expect(code).toBe(0);
  const { mutants } = await runMutateWithReport(project, ["src/shop.js:2", "--operators", "EqualityOperator"]);
  expect(mutants).toMatchObject([{ status: "Killed" }]);
});

test("stryker.config.mjs is executed only by probe mutate, and only if there is no probe.config.json", async () => {
  const project = createProject({
    "stryker.config.mjs": `
      import { writeFileSync } from "node:fs";
      writeFileSync(process.env.HOME + "/ran", "");
      export default { commandRunner: { command: "exit 1" } };`,
  });
  const hasScriptRun = () => fs.existsSync(path.join(project.scratch, "ran"));
  for (const flag of ["--write", "--check"])
    expect(await startProbe(project, ["invariants", flag]).exited).toMatchObject({ code: 0 });
  expect(hasScriptRun()).toBe(false);
  expect((await runMutateWithReport(project, [])).error?.code).toBe("baseline-red");
  expect(hasScriptRun()).toBe(true);
  writeFiles(project.root, { "probe.config.json": "{}" });
  expect((await runMutate(project, ["--list"])).stdout).toContain("stryker.config.mjs is not read");
});
