// Checks that the built CLI reads the files that the previous release stored. See test/fixtures/released/README.md.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { CLI_PATH, REPOSITORY_ROOT } from "../support/repository.ts";

const RUN_ID = "20270108-131133-bf84be";
const HARNESS_PROJECT = "harness/project";
const PRESERVED_FILE = `${HARNESS_PROJECT}/.probe/preserved/001-2.0.0/qa/check.mjs.yours`;
const EDITED_CHECK_SCRIPT = 'console.log("check 1");\n// A local edit.\n';

let root: string;

beforeEach(() => {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "probe-released-")));
  fs.cpSync(path.join(REPOSITORY_ROOT, "test/fixtures/released"), root, { recursive: true });
  for (const file of fs.globSync("**/.probe/local/_gitignore", { cwd: root })) {
    fs.renameSync(path.join(root, file), path.join(root, path.dirname(file), ".gitignore"));
  }
});
afterEach(() => fs.rmSync(root, { recursive: true, force: true }));

/** Runs the CLI with `args` in `directory` of the copied fixtures, and parses its stdout as JSON. */
function runProbe(directory: string, ...args: string[]): { exitCode: number | null; json: unknown } {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI_PATH, ...args], {
    cwd: path.join(root, directory),
    env: { PATH: process.env.PATH, HOME: root },
    encoding: "utf8",
  });
  if (stdout === "") throw new Error(`probe ${args.join(" ")} exited with ${status} and no output: ${stderr}`);
  return { exitCode: status, json: JSON.parse(stdout) };
}

function readText(file: string): string {
  return fs.readFileSync(path.join(root, file), "utf8");
}

function formatNotes(templateVersion: number): string {
  return `# shop\n\nTemplate version ${templateVersion}.\n\nNotes:\n- A local note.\n`;
}

const checkHarness = () => runProbe(HARNESS_PROJECT, "harness", "check", "--json");

test("harness check reads every entry of a released lock", () => {
  expect(checkHarness()).toMatchObject({ exitCode: 0, json: { status: "intact" } });

  const lockedFiles = ["qa/check.mjs", "settings.json"];
  for (const file of lockedFiles) fs.appendFileSync(path.join(root, HARNESS_PROJECT, file), "\n");
  fs.writeFileSync(path.join(root, HARNESS_PROJECT, "qa/extra.mjs"), "");
  expect(checkHarness()).toMatchObject({
    exitCode: 1,
    json: { status: "modified", modified: lockedFiles, extra: ["qa/extra.mjs"] },
  });
});

test("harness undo restores the files, state and lock from a released journal", () => {
  expect(runProbe(HARNESS_PROJECT, "harness", "undo", "--json").exitCode).toBe(0);
  expect(readText(`${HARNESS_PROJECT}/NOTES.md`)).toBe(formatNotes(1));
  expect(readText(`${HARNESS_PROJECT}/qa/check.mjs`)).toBe(EDITED_CHECK_SCRIPT);
  expect(readText(`${HARNESS_PROJECT}/.probe/harness.state.jsonl`)).toContain('"resolved":"1.0.0"');
  expect(JSON.parse(readText(`${HARNESS_PROJECT}/.probe/harness.lock.json`))).toMatchObject({ version: "1.0.0" });
  expect(fs.existsSync(path.join(root, PRESERVED_FILE))).toBe(false);
  expect(checkHarness().json).toMatchObject({ status: "modified", modified: ["qa/check.mjs"] });
});

test("harness upgrade merges with the bases and token values of a released state file", () => {
  expect(runProbe(HARNESS_PROJECT, "harness", "upgrade", "../template-3", "--json")).toMatchObject({
    exitCode: 0,
    json: {
      previous: "2.0.0",
      version: "3.0.0",
      files: [
        { path: "NOTES.md", bucket: "merged" },
        { path: "qa/check.mjs", bucket: "region-clean" },
      ],
    },
  });
  expect(readText(`${HARNESS_PROJECT}/NOTES.md`)).toBe(formatNotes(3));
  expect(readText(`${HARNESS_PROJECT}/.probe/harness.lock.json`)).toContain("settings.json");
  expect(readText(PRESERVED_FILE)).toBe(EDITED_CHECK_SCRIPT);
  expect(checkHarness()).toMatchObject({ exitCode: 0, json: { status: "intact" } });
});

test("invariants --check accepts released evidence until a recorded file changes", () => {
  const checkInvariants = () => runProbe("invariants", "invariants", "--check", "--json");
  expect(checkInvariants()).toMatchObject({
    exitCode: 0,
    json: { invariants: [{ id: "refund-window", verdict: "killed", stale: [] }], undeclared: [] },
  });

  fs.appendFileSync(path.join(root, "invariants/test/refund.test.js"), "// An edit.\n");
  const { exitCode, json } = checkInvariants();
  expect(exitCode).toBe(1);
  expect(JSON.stringify(json)).toContain("test/refund.test.js");
});

test("eval report reads the trials, metrics, patches and transcripts of a released run", () => {
  expect(runProbe("eval", "eval", "report", RUN_ID, "--format", "json")).toMatchObject({
    exitCode: 0,
    json: {
      trials: { length: 8 },
      aggregates: {
        chargedUsd: 1,
        targets: [
          { passed: 4, failed: 0, metrics: { "cost.usd": { count: 4, mean: 0.25 } } },
          { passed: 0, failed: 4, reasons: { verifier_failed: 4 } },
        ],
      },
    },
  });

  const htmlArguments = ["eval", "report", RUN_ID, "--format", "html", "--out", "report.html"];
  expect(spawnSync(process.execPath, [CLI_PATH, ...htmlArguments], { cwd: path.join(root, "eval") }).status).toBe(0);
  const html = readText("eval/report.html");
  expect(html).toContain("+right");
  expect(html).toContain("Nothing changed");
});

test("eval compare compares two targets of a released run", () => {
  expect(runProbe("eval", "eval", "compare", `${RUN_ID}:solver`, `${RUN_ID}:idle`, "--json")).toMatchObject({
    exitCode: 1,
    json: { verdict: "worse" },
  });
});

test("merge joins two released shard reports without losing a mutant", () => {
  expect(runProbe(".", "merge", "shards", "--out", "merged", "--json")).toMatchObject({
    exitCode: 1,
    json: {
      score: 85.71,
      counts: { Killed: 12, Survived: 2 },
      mutants: [
        { id: "0544dx9kt", symbol: "getLateFee", why: "same-value", operands: ["days = 20", "days = 1"], testCount: 1 },
        { id: "czjg4bphm", symbol: "getLateFee", why: "same-value", operands: ["days = 20", "days = 1"], testCount: 1 },
      ],
    },
  });
  expect(JSON.parse(readText("merged/mutation.json"))).toMatchObject({
    files: { "src/refund.js": { source: readText("invariants/src/refund.js"), mutants: { length: 14 } } },
  });
});
