import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { MutationRunJson } from "../../src/core/report/mutation/json.ts";
import type { MutationReport } from "../../src/core/report/mutation/mutation-report.ts";
import { runMutate, startProbe } from "../support/probe.ts";
import { commitProject, createEmptyProject, type TestProject, removeProject, writeFiles } from "../support/project.ts";

const PROJECT_FILES = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "probe.config.json": '{ "mutate": { "format": ["markdown", "sarif", "junit"], "jobs": 1, "noCache": true } }',
  "src/fee.js": "export const fee = (cents) => (cents > 100 ? cents - 1 : 0);\n",
  "src/label.js": 'export const label = () => "``` </script> ]]> | ##[error]" + `\n::error::x`;\n',
  "test/fee.test.js": `
    import assert from "node:assert";
    import test from "node:test";
    import { fee } from "../src/fee.js";
    test("takes a cent", () => assert.equal(fee(200), 199));`,
};

/** Creates a separate checkout, whose `root` is its subdirectory `app`. */
function createClone(): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(path.join(project.root, "app"), PROJECT_FILES);
  commitProject(project);
  return { ...project, root: path.join(project.root, "app") };
}

const REPORT_DIRECTORY = ".probe/local/mutation";
const readReport = (project: TestProject, name: string) =>
  fs.readFileSync(path.join(project.root, REPORT_DIRECTORY, name), "utf8");
const stripDurations = (text: string) => text.replaceAll(/ in \d[\d.]*s|"durationMs":[\d.]+| time="[\d.]+"/g, "");
const runMerge = (project: TestProject, args: string[]) => startProbe(project, ["merge", ...args]).exited;

test("probe merge of shards from separate clones matches an unsharded run's output, reports and exit code", async () => {
  const [unsharded, merged] = [createClone(), createClone()];
  const shardDirectory = merged.scratch;
  const [unshardedResult, ...shardResults] = await Promise.all([
    runMutate(unsharded, ["--format", "markdown,sarif", "--format", "junit,github"]),
    ...[1, 2, 3].map((index) =>
      runMutate(createClone(), ["--shard", `${index}/3`, "--out", `${shardDirectory}/${index}`]),
    ),
  ]);
  expect([unshardedResult.code, ...shardResults.map(({ code }) => code)]).toEqual([1, 0, 0, 0]);
  expect(fs.readdirSync(`${shardDirectory}/1`)).toEqual(["mutation.html", "mutation.json"]);

  const { code, stdout } = await runMerge(merged, [shardDirectory, "--format", "markdown,sarif,junit,github"]);
  expect([code, stripDurations(stdout)]).toEqual([1, stripDurations(unshardedResult.stdout)]);
  for (const name of ["json", "html", "md", "sarif", "xml"].map((extension) => `mutation.${extension}`)) {
    expect(stripDurations(readReport(merged, name)), name).toBe(stripDurations(readReport(unsharded, name)));
  }
  const commands = stdout.split("\n").filter((line) => /^\s*::|##\[/.test(line));
  expect(new Set(commands.map((line) => line.split(",")[0]))).toEqual(
    new Set(["::error file=app/src/fee.js", "::error file=app/src/label.js"]),
  );

  const [passed, incomplete] = await Promise.all([
    runMerge(merged, [
      `${shardDirectory}/3/mutation.json`,
      `${shardDirectory}/1`,
      `${shardDirectory}/2`,
      "--min-score=1",
      "--json",
      "--format=github",
    ]),
    runMerge(merged, [`${shardDirectory}/1`, `${shardDirectory}/3`]),
  ]);
  expect([passed.code, (JSON.parse(passed.stdout) as MutationRunJson).report]).toEqual([
    0,
    `${REPORT_DIRECTORY}/mutation.json`,
  ]);
  expect(passed.stderr).toMatch(/^::warning file=app\/src/m);
  expect(incomplete).toMatchObject({ code: 2, stderr: expect.stringContaining("shard 2/3 is missing") });
});

test("probe mutate prints its own result and writes complete reports during a concurrent run", async () => {
  const project = createClone();
  const targets = ["src/fee.js", "src/label.js"];
  const ended = await Promise.all(targets.map((target) => runMutate(project, [target, "--json", "--no-cache=false"])));
  const findMentionedTargets = (text: string) => targets.filter((target) => text.includes(target));
  expect(ended.map(({ code, stdout }) => [code, findMentionedTargets(stdout)])).toEqual(
    targets.map((target) => [1, [target]]),
  );
  const reports = fs.readdirSync(path.join(project.root, REPORT_DIRECTORY));
  expect(reports.map((name) => findMentionedTargets(readReport(project, name)).length)).toEqual([1, 1, 1, 1, 1]);
  expect((JSON.parse(readReport(project, "mutation.json")) as MutationReport).probe.folder).toBe("app");
});

test.each([
  ["invalid-flag", "mutate --shard 5/4"],
  ["invalid-flag", "mutate --shard 1/4 --only abc"],
  ["unknown-format", "mutate --format sarf"],
  ["no-report", "merge"],
  ["no-report", "merge src"],
  ["invalid-report", "merge package.json"],
])("the error code is %s for probe %s", async (code, line) => {
  const ended = await startProbe(createClone(), [...line.split(" "), "--json"]).exited;
  expect([ended.code, (JSON.parse(ended.stdout) as MutationRunJson).error?.code]).toEqual([2, code]);
});
