import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import type { AuditJson } from "../../../src/core/report/eval/audit.ts";
import { runProbeEval, createSuiteProject, type SuiteOverrides } from "../../support/eval.ts";

async function runAudit(suite: SuiteOverrides): Promise<AuditJson & { readonly code: number | null }> {
  const project = createSuiteProject({
    targets: [{ id: "spy", command: 'touch "$PROBE_SUITE_DIR/started"' }],
    ...suite,
  });
  const { code, stdout } = await runProbeEval(project, ["audit", "suite.json", "--json"]);
  expect(fs.readdirSync(project.root).filter((name) => name === "started" || name === ".probe")).toEqual([]);
  expect(fs.existsSync(path.join(project.root, "fixture/answer.txt"))).toBe(false);
  return { ...(JSON.parse(stdout) as AuditJson), code };
}

const solutionFiles = { "solved/answer.txt": "42\n" };

test("probe eval audit runs the checks that apply, and ignores cost assertions for the solution", async () => {
  const verify = { commands: ["grep -q 42 answer.txt"], assertions: [{ metric: "cost.usd", op: "lt", value: 1 }] };
  expect(
    await runAudit({ tasks: [{ id: "bare" }, { solution: "solved", verify }], files: solutionFiles }),
  ).toMatchObject({
    code: 0,
    findings: [],
    tasks: [
      { nothing: { outcome: "fail" }, solution: null, mutants: null, notes: [expect.stringContaining("no solution")] },
      {
        solution: { trials: 3, passed: 3 },
        mutants: null,
        notes: [expect.stringContaining("not JavaScript"), expect.stringContaining("does not apply")],
      },
    ],
  });
});

test("probe eval audit reports a grader that passes always, never or intermittently", async () => {
  const createTask = (id: string, command: string) => ({ id, solution: "solved", verify: { commands: [command] } });
  const tasks = [
    createTask("always", "true"),
    createTask("never", "false"),
    createTask("flaky", "test $PROBE_REPEAT = 2"),
  ];
  expect(await runAudit({ tasks, files: solutionFiles })).toMatchObject({
    code: 1,
    findings: [
      { task: "always", kind: "nothing_passes" },
      { task: "never", kind: "solution_fails", reason: "verifier_failed" },
      { task: "flaky", kind: "solution_flaky" },
    ],
  });
});

test("probe eval audit reports a failed setup as unmeasured, not as a rejection", async () => {
  expect(await runAudit({ tasks: [{ workspace: { path: "fixture", setup: ["false"] } }] })).toMatchObject({
    code: 2,
    findings: [{ kind: "unmeasured", reason: "setup_failed" }],
  });
});

test("probe eval audit mutates only changed lines, tests them with hidden files, and honors probe-ignore", async () => {
  const old = "export const old = true;\n";
  const { code, tasks, findings } = await runAudit({
    tasks: [{ solution: "solved", verify: { hidden: "hidden", commands: ["sh check.sh"] } }],
    files: {
      "fixture/a b.js": old,
      "solved/a b.js": `${old}export const checked = true;\nexport const loose = true;\n// probe-ignore: unused\nexport const same = true;\n`,
      "hidden/check.sh": "grep -q 'checked = true' 'a b.js'",
    },
  });
  expect(code).toBe(1);
  expect(tasks[0]!.mutants).toEqual({ total: 3, rejected: 1, killedWarm: 0, accepted: 1, ignored: 1 });
  expect(findings).toMatchObject([
    { file: "a b.js", diff: "- export const loose = true;\n+ export const loose = false;" },
  ]);
});

test.each([
  ["cannot run", "assert.ok(process.env.PROBE_REPEAT)", [expect.stringContaining("warm engine did not run")]],
  ["kills what the grader passes", "assert.ok(process.env.PROBE_REPEAT || ready)", []],
])("probe eval audit runs a trial for each mutant if the warm engine %s", async (_, assertion, notes) => {
  const { tasks } = await runAudit({
    tasks: [{ solution: "solved", verify: { commands: ["node --test"] } }],
    files: {
      "fixture/package.json": `{ "type": "module" }`,
      "fixture/a.test.js": `import assert from "node:assert";
        import test from "node:test";
        import { ready } from "./a.js";
        test("is ready", () => ${assertion});`,
      "solved/a.js": "export const ready = true;\n",
    },
  });
  expect(tasks[0]).toMatchObject({ mutants: { total: 1, killedWarm: 0, accepted: 1 }, notes });
});
