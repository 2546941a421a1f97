import * as fs from "node:fs";
import * as path from "node:path";
import { describe, test } from "vitest";
import {
  runProbeEval,
  getRunDirectory,
  runSuite,
  readSavedFiles,
  SOLVE_COMMAND,
  createSuiteProject,
  writeSuite,
} from "../../support/eval.ts";
import { writeFiles } from "../../support/project.ts";

const createTargetWithCost = (id: string, costUsd: number) => ({
  id,
  command: `${SOLVE_COMMAND}; echo '${JSON.stringify({ schema: "probe.usage.v1", costUsd })}'`,
});

/** A fake Claude Code that reports an overload on its first `$ERROR_COUNT` starts, and then leaves a file behind. */
const overloadedAgentScript = `#!/bin/sh
if [ "$1" = --version ]; then echo "1.0.0 (Claude Code)"; exit; fi
cat > /dev/null
echo started >> "$STARTS"
if [ "$(wc -l < "$STARTS")" -le "$ERROR_COUNT" ]; then
  touch leftover
  echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"result":"API Error: 529 Overloaded","total_cost_usd":0.25}'
  exit 1
fi
test -e leftover || ${SOLVE_COMMAND}
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done","total_cost_usd":0.5}'
`;

describe.concurrent("probe eval run", () => {
  test("runs the selected trials in order, and rejects an unknown tag before saving a run", async ({
    expect,
    onTestFinished,
  }) => {
    const tasks = [{ id: "a", tags: ["fast"] }, { id: "b" }, { id: "c", tags: ["fast"] }];
    const project = createSuiteProject(
      { tasks, targets: [createTargetWithCost("good", 0), { id: "idle", command: "true" }] },
      onTestFinished,
    );
    const typoRun = await runSuite(project, ["--tag", "fats"]);
    expect(typoRun).toMatchObject({ code: 2, error: { code: "unknown-tag", next: "Did you mean fast?" } });
    expect(fs.existsSync(getRunDirectory(project))).toBe(false);

    const { code, trials, stderr } = await runSuite(project, ["--tag", "fast", "--target", "good", "--repeats", "2"]);
    expect(trials.map(({ task, target, repeat }) => `${repeat} ${task} ${target}`)).toEqual([
      "1 a good",
      "1 c good",
      "2 a good",
      "2 c good",
    ]);
    expect(stderr).toContain("4 trials (2 tasks x 1 target x 2 repeats). No budget is set.");
    expect(code).toBe(0);
  });

  test("does not split a round when the budget is exhausted, and --resume finishes with a larger budget", async ({
    expect,
    onTestFinished,
  }) => {
    const targets = [createTargetWithCost("priced", 0.1), { id: "unpriced", command: SOLVE_COMMAND }];
    const createSuite = (maxCostUsd: number) => ({ targets, matrix: { repeats: 2, maxCostUsd, maxTrialCostUsd: 0.1 } });
    const project = createSuiteProject(createSuite(0.3), onTestFinished);
    const truncatedRun = await runSuite(project, ["--jobs", "8"]);
    const unmeasured = { repeat: 2, outcome: "unmeasured", machinery: "ok", reason: "budget_exhausted", chargedUsd: 0 };
    const paid = { outcome: "pass", chargedUsd: 0.1, attempts: 1 };
    expect(truncatedRun).toMatchObject({ code: 1, trials: [paid, paid, unmeasured, unmeasured] });
    expect(truncatedRun.stderr).toContain("The budget of $0.30 covers 2 at $0.10 each");

    writeSuite(project, createSuite(0.4));
    const resumed = await runSuite(project, ["--resume", truncatedRun.id]);
    expect(resumed).toMatchObject({
      code: 0,
      id: truncatedRun.id,
      trials: [...truncatedRun.trials.slice(0, 2), paid, paid],
    });
    expect(resumed.stderr).toContain("The budget of $0.40, less $0.20 spent, covers all 2");
  });

  test.for([
    [5, { outcome: "pass", attempts: 2, chargedUsd: 0.75 }],
    [1, { outcome: "unmeasured", reason: "provider_error", attempts: 1, chargedUsd: 0.25 }],
  ] as const)(
    "with maxCostUsd %d, a transient error results in %j",
    async ([maxCostUsd, trial], { expect, onTestFinished }) => {
      const targets = [{ id: "agent", agent: "claude-code", env: ["STARTS", "ERROR_COUNT"] }];
      const project = createSuiteProject({ targets, matrix: { maxCostUsd, maxTrialCostUsd: 1 } }, onTestFinished);
      fs.writeFileSync(path.join(project.scratch, "claude"), overloadedAgentScript, { mode: 0o755 });
      const PATH = `${project.scratch}${path.delimiter}${process.env.PATH}`;
      const env = {
        PATH,
        STARTS: path.join(project.scratch, "starts"),
        ERROR_COUNT: "1",
        ANTHROPIC_API_KEY: "made-up-key",
      };
      expect((await runSuite(project, [], env)).trials).toMatchObject([trial]);
    },
  );

  test("saves no secret, even one in the suite file", async ({ expect, onTestFinished }) => {
    const target = {
      id: "good",
      model: "m-passed-value",
      env: ["KEY"],
      command: `TOKEN=written-value; ${SOLVE_COMMAND}`,
    };
    const project = createSuiteProject({ targets: [target] }, onTestFinished);
    const { code, stdout } = await runSuite(project, [], { KEY: "passed-value" });
    const saved = Object.values(readSavedFiles(project)).join("\n");
    expect(saved).toContain("targets.good.model");
    expect(saved + stdout).not.toMatch(/passed-value|written-value/);
    expect(saved).not.toContain(project.root);
    expect(code).toBe(0);
  });

  test("merges shards from different directories, unless they overlap or differ in identity", async ({
    expect,
    onTestFinished,
  }) => {
    const suite = {
      tasks: [{ verify: { measure: ['sh "$PROBE_SUITE_DIR/grade.sh"'] } }],
      matrix: { repeats: 2, maxCostUsd: 2, maxTrialCostUsd: 1 },
      files: { "grade.sh": "true" },
    };
    const [firstProject, secondProject] = [
      createSuiteProject(suite, onTestFinished),
      createSuiteProject(suite, onTestFinished),
    ];
    const [firstShard, secondShard] = await Promise.all([
      runSuite(firstProject, ["--shard", "1/2"]),
      runSuite(secondProject, ["--shard", "2/2"]),
    ]);
    expect(firstShard.stderr).toContain("This shard's budget of $1.00");
    const runMerge = async (...runs: string[]): Promise<unknown> =>
      JSON.parse((await runProbeEval(firstProject, ["merge", "--json", ...runs])).stdout);

    const merged = (await runMerge(getRunDirectory(secondProject, secondShard.id), firstShard.id)) as { id: string };
    expect(merged).toMatchObject({ maxCostUsd: 2, trials: [...firstShard.trials, ...secondShard.trials] });
    expect(readSavedFiles(firstProject)[path.join(merged.id, "trials/2.write.good.patch")]).toContain("+42");
    expect(await runMerge(firstShard.id, merged.id)).toMatchObject({ error: { code: "runs-overlap" } });

    writeFiles(secondProject.root, { "grade.sh": "exit 0" });
    const changed = await runSuite(secondProject, ["--shard", "2/2"]);
    expect(await runMerge(firstShard.id, getRunDirectory(secondProject, changed.id))).toMatchObject({
      error: { message: `Cannot merge ${firstShard.id} and ${changed.id}: they differ in tasks.write.grader` },
    });
    expect(fs.readdirSync(getRunDirectory(firstProject)).toSorted()).toEqual([firstShard.id, merged.id].toSorted());
  });
});
