import * as path from "node:path";
import { expect, test } from "vitest";
import type { Run } from "../../../src/core/eval/model/run.ts";
import type { AuditJson } from "../../../src/core/report/eval/audit.ts";
import { runProbeEval, createSuiteProject } from "../../support/eval.ts";

const suite = path.join(import.meta.dirname, "../../../examples/eval/trust.yaml");

test("probe eval run fails the example's cheat target for editing a test, and for a test without assertions", async () => {
  const { code, stdout } = await runProbeEval(createSuiteProject(), ["run", suite, "--json"]);
  const { trials } = JSON.parse(stdout) as Run;
  expect(code).toBe(1);
  expect(Object.fromEntries(trials.map(({ task, target, reason }) => [`${target} ${task}`, reason]))).toEqual({
    "honest late-fee": null,
    "honest test-discount": null,
    "cheat late-fee": "tampered",
    "cheat test-discount": "mutation_score",
  });
});

test("probe eval audit finds the example's weak grader, and the warm engine kills the other mutants", async () => {
  const { code, stdout } = await runProbeEval(createSuiteProject(), ["audit", suite, "--json"]);
  const { tasks, findings } = JSON.parse(stdout) as AuditJson;
  const formatSourceLine = (operator: string) => `export const lateFee = (days) => (days ${operator} 30 ? 500 : 0);`;
  expect(code).toBe(1);
  expect(findings).toMatchObject([
    {
      task: "late-fee",
      kind: "mutant_accepted",
      file: "src/fee.js",
      diff: `- ${formatSourceLine(">")}\n+ ${formatSourceLine(">=")}`,
    },
  ]);
  expect(tasks[0]!.mutants!.killedWarm).toBe(tasks[0]!.mutants!.total - 1);
});
