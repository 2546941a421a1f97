import * as fs from "node:fs";
import * as path from "node:path";
import type { MutationTestResult } from "mutation-testing-report-schema/api";
import { expect, onTestFinished, test } from "vitest";
import type { MutationRunJson } from "../../src/core/report/mutation/json.ts";
import { runMutate } from "../support/probe.ts";
import { createEmptyProject, linkVitest, type TestProject, removeProject } from "../support/project.ts";
import { REPOSITORY_ROOT } from "../support/repository.ts";

function copyExampleProject(): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  const filter = (file: string) => ![".probe", "node_modules"].includes(path.basename(file));
  fs.cpSync(path.join(REPOSITORY_ROOT, "examples/refunds"), project.root, { recursive: true, filter });
  linkVitest(project);
  return project;
}

const REPORT_PATH = ".probe/local/mutation/mutation.json";
const readProjectFile = (project: TestProject, file: string) => fs.readFileSync(path.join(project.root, file), "utf8");

test("probe mutate finds the example's one survivor, and --only retests it without changing the reports", async () => {
  const project = copyExampleProject();
  const { code, stdout } = await runMutate(project);
  const before = readProjectFile(project, REPORT_PATH);
  const { files } = JSON.parse(before) as MutationTestResult;
  const survivors = files["src/refund.ts"]!.mutants.filter(({ status }) => status !== "Killed");
  expect(code).toBe(1);
  expect(survivors).toMatchObject([{ status: "Survived", replacement: "order.daysSinceDelivery >= WINDOW_DAYS" }]);
  expect(stdout).toContain("Survived  src/refund.ts:12:7");
  expect(stdout).toContain("Report: .probe/local/mutation/mutation.html");
  expect(readProjectFile(project, ".probe/local/.gitignore")).toBe("*\n");

  const only = await runMutate(project, ["--only", survivors[0]!.id]);
  expect(only.code).toBe(1);
  expect(only.stdout).toContain("test/refund.test.ts > a late return is refused");
  expect(readProjectFile(project, REPORT_PATH)).toBe(before);
});

test("--min-score gates, and --out receives a self-contained HTML report", async () => {
  const project = copyExampleProject();
  const { code, stdout } = await runMutate(project, ["--json", "--min-score", "80", "--out", "my reports"]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout) as MutationRunJson).toMatchObject({
    report: "my reports/mutation.json",
    counts: { Survived: 1 },
  });
  const page = readProjectFile(project, "my reports/mutation.html");
  // An unescaped script tag in the inlined viewer would end it early.
  expect(page.match(/<\/?script/gi)).toHaveLength(6);
  expect(page).toContain("customElements.define");
  expect(page).toContain("WINDOW_DAYS");
});
