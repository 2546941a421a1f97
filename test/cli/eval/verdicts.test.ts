import * as fs from "node:fs";
import * as path from "node:path";
import { expect, it } from "vitest";
import { runSuite, readSavedFiles, SOLVE_COMMAND, createSuiteProject } from "../../support/eval.ts";

const JOBS = ["--jobs", "4"];

it("probe eval run reports each target's exit status, and still grades its workspace", async () => {
  const reportCostCommand = `echo '{"schema":"probe.usage.v1","costUsd":2}'`;
  const project = createSuiteProject({
    matrix: { maxCostUsd: 100, maxTrialCostUsd: 1 },
    targets: [
      { id: "good", command: SOLVE_COMMAND },
      { id: "wrong", command: `echo 41 > answer.txt; touch "$(printf 'caf\\351')" || true` },
      { id: "crashes", command: `${SOLVE_COMMAND}; echo sorry >&2; exit 3` },
      { id: "costly", command: `${SOLVE_COMMAND}; ${reportCostCommand}` },
      { id: "missing", command: "no-such-program-anywhere" },
      { id: "destructive", command: 'rm -rf "$PWD" "$PROBE_STATE_DIR"' },
    ],
  });
  const { code, trials } = await runSuite(project, JOBS);
  expect(code).toBe(1);
  expect(
    trials.map((trial) => [trial.target, trial.outcome, trial.machinery, trial.reason, trial.metrics["task.solved"]]),
  ).toEqual([
    ["good", "pass", "ok", null, true],
    ["wrong", "fail", "ok", "verifier_failed", false],
    ["crashes", "fail", "ok", "runner_failed", true],
    ["costly", "fail", "ok", "cost_limit", true],
    ["missing", "unmeasured", "broken", "command_error", undefined],
    ["destructive", "fail", "ok", "verifier_failed", false],
  ]);
  expect(trials[2]!.detail).toBe("The target exited with code 3.\nsorry");
  expect(fs.readdirSync(project.tmp)).toEqual([]);
});

it("probe eval run fails a target that times out, even if it traps the signal and exits 0", async () => {
  const hangCommand = "trap 'exit 0' TERM; sleep 600 & wait";
  const project = createSuiteProject({
    targets: [{ id: "slow", command: `${SOLVE_COMMAND}; ${hangCommand}` }],
    tasks: [{ timeoutMs: 1000, verify: { assertions: [{ metric: "patch.filesChanged", op: "lte", value: 1 }] } }],
  });
  expect((await runSuite(project)).trials).toMatchObject([{ reason: "timeout", metrics: { "task.solved": true } }]);
});

it("probe eval run distinguishes a check that cannot start from one that the target failed or broke", async () => {
  const reportStyleCommand = `echo '{"schema":"probe.measure.v1","metrics":{"style":0.5}}'`;
  const createVerification = (metric: string, value: number) => ({
    measure: [reportStyleCommand],
    assertions: [{ metric, op: "gte", value }],
  });
  const tasks = {
    setup: { workspace: { path: "fixture", setup: ["echo no network; exit 1"] } },
    grader: { verify: { measure: ["exit 1", reportStyleCommand] } },
    "absent-grader": { verify: { measure: ["no-such-program-anywhere"] } },
    "absent-command": { verify: { commands: ["no-such-program-anywhere"] } },
    "deleted-grader": { verify: { measure: ["./grade.sh"] } },
    "unwritten-program": { verify: { commands: ["./answer.sh"] } },
    forbidden: { verify: { commands: ["true"], forbidPaths: ["**/*.orig"] } },
    low: { verify: createVerification("grader.style", 0.9) },
    unknown: { verify: createVerification("cost.usd", 0) },
    met: { verify: createVerification("grader.style", 0.5) },
  };
  const project = createSuiteProject({
    targets: [{ id: "careless", command: "rm grade.sh; touch a.orig" }],
    tasks: Object.entries(tasks).map(([id, task]) => ({ id, ...task })),
    files: { "fixture/grade.sh": "#!/bin/sh\n", "fixture/.gitignore": "*.orig\n" },
  });
  fs.chmodSync(path.join(project.root, "fixture/grade.sh"), 0o755);
  const { trials } = await runSuite(project, JOBS);
  expect(Object.fromEntries(trials.map((trial) => [trial.task, trial]))).toMatchObject({
    setup: { outcome: "unmeasured", reason: "setup_failed", detail: expect.stringContaining("code 1.\nno network") },
    grader: { reason: "grader_failed", metrics: { "grader.style": 0.5 }, sources: { "grader.style": "grader" } },
    "absent-grader": { outcome: "unmeasured", reason: "command_error" },
    "absent-command": { outcome: "unmeasured", reason: "command_error" },
    "deleted-grader": { outcome: "fail", reason: "grader_failed" },
    "unwritten-program": { outcome: "fail", reason: "verifier_failed" },
    forbidden: { reason: "forbidden_path", detail: "The target changed forbidden paths: a.orig." },
    low: { reason: "assertion_failed", metrics: { "task.solved": false } },
    unknown: { reason: "assertion_failed", detail: "cost.usd was not measured, and must be gte 0." },
    met: { outcome: "pass" },
  });
});

it("probe eval run saves no secret from a file, a file name or a grader's output", async () => {
  const leakCommand = `echo "$KEY" > "$KEY.txt"; printf '\\0%s' "$KEY" > key.bin; printf '\\0other' > other.bin`;
  const reportSecretCommand = `printf '{"schema":"probe.measure.v1","metrics":{"%s":1}}\\n' "$(cat *.txt)"; exit 1`;
  const project = createSuiteProject({
    targets: [{ id: "leaky", command: leakCommand, env: ["KEY"] }],
    tasks: [{ verify: { measure: [reportSecretCommand] } }],
  });
  const { trials } = await runSuite(project, [], { KEY: "made-up-value" });
  const saved = Object.values(readSavedFiles(project)).join("\n");
  expect(trials[0]!.metrics).toMatchObject({ "patch.filesChanged": 3, "grader.***": 1 });
  expect(saved).toContain("b/other.bin");
  expect(saved).not.toMatch(/made-up-value|key\.bin/);
});
