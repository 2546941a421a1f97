import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runMutateWithReport, runMutate } from "../support/probe.ts";
import { createEmptyProject, type TestProject, removeProject, writeFiles } from "../support/project.ts";

/** Creates a project whose source starts with `comment`, and whose test writes a marker file. */
function createProject(comment: string): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "src/shop.js": `${comment}\nexports.label = "shop";\nexports.open = true;\n`,
    "test/shop.test.js": `
      require("node:test")("is open", () => {
        require("node:fs").writeFileSync(${JSON.stringify(path.join(project.scratch, "ran"))}, "");
        require("node:assert").ok(require("../src/shop.js").open);
      });`,
  });
  return project;
}

test("probe mutate reports an ignored mutant with its reason, and excludes it from the score", async () => {
  const project = createProject("// probe-ignore: only a label");
  const { code, stdout } = await runMutate(project, ["--verify", "2"]);
  expect(stdout).toContain("Score 100% (1 of 1 caught, 1 ignored)");
  expect(code).toBe(0);
  const report = JSON.parse(fs.readFileSync(path.join(project.root, ".probe/local/mutation/mutation.json"), "utf8"));
  expect(report.files["src/shop.js"].mutants).toMatchObject([
    { status: "Ignored", statusReason: "only a label", engine: "none" },
    { status: "Killed" },
  ]);
});

test.each([[[]], [["--command", "node --test"]]])(
  "probe mutate runs no test if every mutant is ignored: %j",
  async (args) => {
    const project = createProject("// Stryker disable all");
    expect((await runMutateWithReport(project, args)).mutants).toMatchObject([
      { status: "Ignored" },
      { status: "Ignored" },
    ]);
    expect(fs.existsSync(path.join(project.scratch, "ran"))).toBe(false);
  },
);

test("probe mutate rejects an ignore comment with no reason, and reports its position", async () => {
  const { code, stderr } = await runMutate(createProject("// probe-ignore"), ["--list"]);
  expect(stderr).toContain("src/shop.js:1:1: it gives no reason");
  expect(code).toBe(2);
});
