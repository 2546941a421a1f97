import * as fs from "node:fs";
import * as path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Comparison } from "../../../src/core/eval/analysis/compare.ts";
import { runProbeEval, getRunDirectory, runSuite, SOLVE_COMMAND, writeSuite } from "../../support/eval.ts";
import { createEmptyProject, removeProject } from "../../support/project.ts";

const project = createEmptyProject();
const ids = { old: "", new: "" };
const runEval = (...args: string[]) => runProbeEval(project, args);

beforeAll(async () => {
  const thresholds = [{ metric: "passRate", op: "gte", value: 0.8 }];
  const wrong = { id: "wrong", command: "echo '</script> ##[error]'" };
  writeSuite(project, {
    targets: [{ id: "agent", command: SOLVE_COMMAND }, wrong],
    matrix: { repeats: 4 },
    thresholds,
  });
  ids.old = (await runSuite(project)).id;
  writeSuite(project, { targets: [{ id: "agent", command: "true" }], matrix: { repeats: 4 } });
  ids.new = (await runSuite(project)).id;
});
afterAll(() => removeProject(project));

test.concurrent("probe eval compare compares two targets of a run, and lists their differences", async () => {
  const { code, stdout } = await runEval(
    "compare",
    `${ids.old}:wrong`,
    `${getRunDirectory(project, ids.old)}:agent`,
    "--json",
  );
  expect([code, JSON.parse(stdout) as Comparison]).toMatchObject([
    0,
    {
      verdict: "better",
      differences: [{ field: "targets.wrong.command", varied: true }],
      targets: [{ difference: 1 }],
    },
  ]);
});

test.concurrent.for([
  [["gate", "OLD"], 1, "missed wrong: passRate is 0, and must be >= 0.8"],
  [["gate", "OLD:agent"], 0, "The gate passed."],
  [["gate", "NEW", "--baseline", "OLD:agent"], 2, "add --vary targets.agent.command"],
  [["gate", "NEW", "--baseline", "OLD:agent", "--vary", "command"], 1, "The gate failed: worse than the baseline."],
  [["compare", "OLD:agnet", "NEW"], 2, "Did you mean agent?"],
  [["compare", "OLD"], 2, "the operand CANDIDATE is missing"],
  [["report", "OLD"], 0, "8 trials: 4 passed, 4 failed, 0 unmeasured."],
  [["report", "OLD", "--format", "json"], 0, '"passRate": 1,'],
  [["report", "OLD", "--format", "markdown"], 0, "| `write` | 4/4 | 0/4 |"],
  [["report", "OLD", "--format", "junit"], 0, '<testsuite name="wrong" tests="4" failures="4"'],
  [["report", "OLD", "--format", "html"], 0, String.raw`"transcript":"\u003c/script> \u0023#[error]"`],
  [["report", "OLD", "--out", "fixture"], 2, "it is not a plain file"],
  [["report", "OLD", "--format", "htlm"], 2, "Did you mean html?"],
] as const)("probe eval %j", async ([args, exitCode, expectedOutput]) => {
  const { code, stdout, stderr } = await runEval(
    ...args.map((arg) => arg.replace("OLD", ids.old).replace("NEW", ids.new)),
  );
  expect(stdout + stderr).toContain(expectedOutput);
  expect(code).toBe(exitCode);
});

test.concurrent("probe eval report --out writes the report to a file", async () => {
  const { stdout } = await runEval("report", ids.old, "--format", "html", "--out", "out/a page.html");
  expect(stdout).toBe("out/a page.html\n");
  expect(fs.readFileSync(path.join(project.root, stdout.trim()), "utf8")).toContain("+42");
});

test.concurrent("probe eval report --format swe-bench writes one file for each target and repeat to the run's directory", async () => {
  const files = (await runEval("report", ids.old, "--format", "swe-bench")).stdout.trim().split("\n");
  expect([files.length, files[0]]).toEqual([8, `.probe/local/eval/${ids.old}/swe-bench/agent.1.jsonl`]);
  expect(JSON.parse(fs.readFileSync(path.join(project.root, files[0]!), "utf8"))).toEqual({
    instance_id: "write",
    model_name_or_path: "agent",
    model_patch: expect.stringMatching(/^diff --git a\/answer.txt[^]*\+42\n$/),
  });
});
