import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import type { Timings } from "../../src/core/mutation/model/timings.ts";
import { listPlannedMutants, runMutate } from "../support/probe.ts";
import { createShopProject } from "../support/shop.ts";

test("probe mutate shows a survivor as a diff at its position, and exits 1", async () => {
  const project = createShopProject();
  const { code, stdout } = await runMutate(project);
  expect(stdout).toMatch(/src\/shop\.js:2:25.*-.*currency = "EUR".*\+.*currency = ""/s);
  expect(stdout).not.toContain("src/shop.js:1:");
  expect(code).toBe(1);
  const reports = fs.readdirSync(path.join(project.root, ".probe/local/mutation"));
  expect(reports.toSorted()).toEqual(["mutation.html", "mutation.json"]);
});

test("--json prints one document with the report's path, and --min-score fails below the score", async () => {
  const project = createShopProject();
  const { code, stdout } = await runMutate(project, ["--json", "--min-score", "51", "--out", "out"]);
  const summary = JSON.parse(stdout);
  expect(summary).toMatchObject({
    score: 50,
    counts: { Killed: 1, Survived: 1 },
    report: "out/mutation.json",
    mutants: [{ file: "src/shop.js", line: 2, status: "Survived" }],
    omitted: 0,
  });
  const report = JSON.parse(fs.readFileSync(path.join(project.root, summary.report), "utf8"));
  expect(report.files["src/shop.js"].mutants).toMatchObject([
    { status: "Killed" },
    { status: "Survived", id: summary.mutants[0].id },
  ]);
  expect(code).toBe(1);
});

test("--min-score passes at the score, and --verify checks warm verdicts against cold runs", async () => {
  const { code, stdout } = await runMutate(createShopProject(), ["--json", "--min-score", "50", "--verify", "2"]);
  expect(JSON.parse(stdout).notices).toEqual([{ kind: "verified", message: expect.stringMatching(/\b2\b/) }]);
  expect(code).toBe(0);
});

test.each([
  { engine: "warm", args: [] },
  { engine: "cold", args: ["--cold"] },
])("--only tests one mutant $engine, in detail, and writes no report", async ({ engine, args }) => {
  const project = createShopProject();
  const { id } = (await listPlannedMutants(project))[0]!;
  const { code, stdout } = await runMutate(project, ["--json", "--only", id, ...args]);
  expect(JSON.parse(stdout).mutants).toMatchObject([
    { id, engine, status: "Killed", killedBy: { file: "test/shop.test.js", name: "weighs in kilograms" } },
  ]);
  expect(code).toBe(0);
  expect(fs.existsSync(path.join(project.root, ".probe/local/mutation"))).toBe(false);
});

test("--timings reports the time of each phase, and which test file fell back and why", async () => {
  const project = createShopProject({
    "vitest.config.js": `export default { test: { projects: [
      { test: { name: "warm", include: ["test/shop.test.js"] } },
      { test: { name: "apart", include: ["test/apart.test.js"], pool: "vmThreads" } },
    ] } };`,
    "test/apart.test.js": `import { expect, test } from "vitest"; test("counts", () => expect(1).toBe(1));`,
  });
  const { stdout: json } = await runMutate(project, ["--timings", "--json", "--no-cache"]);
  const timings = (JSON.parse(json) as { timings: Timings }).timings;
  expect(timings.phases.map(({ phase }) => phase)).toEqual(["Starting", "Recording", "Judging", "Judging cold"]);
  expect(timings.work.map(({ work }) => work)).toEqual(["recording", "failed", "passed", "control", "cold"]);
  expect(timings.files.map(({ file }) => file).toSorted()).toEqual(["test/apart.test.js", "test/shop.test.js"]);
  const reason = "warm workers do not support Vitest's vmThreads pool";
  expect(timings.fallbacks).toEqual([{ file: "test/apart.test.js", to: "cold", reason }]);
  expect((await runMutate(project, ["--timings"])).stdout).toContain(`test/apart.test.js ran cold: ${reason}`);
});
