import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { describe, test, vi } from "vitest";
import type { Cell } from "../../../src/core/eval/model/trial.ts";
import { readTextIfExists } from "../../../src/shell/platform/file-operations.ts";
import { openRun } from "../../../src/shell/eval/run/store.ts";
import {
  getRunDirectory,
  runSuite,
  readSavedFiles,
  SOLVE_COMMAND,
  createSuiteProject,
  writeSuite,
} from "../../support/eval.ts";
import { startProbe } from "../../support/probe.ts";
import { type TestProject, writeFiles } from "../../support/project.ts";

/** Appends its repeat number to the file `$LOG`, and fails repeat 2. */
const loggingTarget = {
  id: "logs",
  env: ["LOG"],
  command: `echo $PROBE_REPEAT >> "$LOG"; [ $PROBE_REPEAT = 2 ] || ${SOLVE_COMMAND}`,
};

const createLogEnvironment = (project: TestProject, name: string) => ({ LOG: path.join(project.scratch, name) });
const readLoggedNumbers = ({ LOG }: { LOG: string }): number[] =>
  (readTextIfExists(LOG)?.match(/\d+/g) ?? []).map(Number);
const listRepeats = (trials: ReadonlyArray<Cell>): number[] => trials.map((trial) => trial.repeat);
const waitUntil = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 120_000, interval: 5 });

function readSavedRun(project: TestProject) {
  return Effect.runSync(openRun(fs.readdirSync(getRunDirectory(project))[0]!, project.root)).run;
}

describe.concurrent("probe eval run --resume", () => {
  test("after each SIGKILL, runs every missing trial once and no measured one", async ({ expect, onTestFinished }) => {
    const project = createSuiteProject({ targets: [loggingTarget] }, onTestFinished);
    const allRepeats = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    let [args, measured] = [["--repeats", "10"], [] as number[]];
    for (const startCount of [1, 3, 2]) {
      const log = createLogEnvironment(project, `log-${startCount}`);
      const { child, exited } = startProbe(project, ["eval", "run", "suite.json", "--jobs", "2", ...args], log);
      await waitUntil(() => readLoggedNumbers(log).length >= startCount || child.exitCode !== null);
      child.kill("SIGKILL");
      await exited;
      expect(readLoggedNumbers(log).filter((repeat) => measured.includes(repeat))).toEqual([]);
      const run = readSavedRun(project);
      [args, measured] = [["--resume", run.id], listRepeats(run.trials)];
    }
    const log = createLogEnvironment(project, "log");
    const { trials } = await runSuite(project, args, log);
    expect(readLoggedNumbers(log).toSorted((a, b) => a - b)).toEqual(
      allRepeats.filter((repeat) => !measured.includes(repeat)),
    );
    expect(trials.map((trial) => trial.outcome)).toEqual(allRepeats.map((repeat) => (repeat === 2 ? "fail" : "pass")));
  });

  test("resumes after Ctrl-C, which leaves no process, and rejects a second concurrent resume", async ({
    expect,
    onTestFinished,
  }) => {
    const blockingCommand = `echo $$ >> "$LOG"; while [ $PROBE_REPEAT = 2 ] && [ ! -e "$LOG.go" ]; do sleep 0.05; done; ${SOLVE_COMMAND}`;
    const project = createSuiteProject(
      { targets: [{ ...loggingTarget, command: blockingCommand }], matrix: { repeats: 2 } },
      onTestFinished,
    );
    const first = createLogEnvironment(project, "first");
    const { child, exited } = startProbe(project, ["eval", "run", "suite.json", "--jobs", "1"], first);
    await waitUntil(() => readLoggedNumbers(first).length === 2);
    child.kill("SIGINT");
    const { code, stderr } = await exited;
    const { id, trials } = readSavedRun(project);
    expect({ code, repeats: listRepeats(trials) }).toEqual({ code: 130, repeats: [1] });
    expect(stderr).toContain(`--resume ${id}`);
    expect(() => process.kill(readLoggedNumbers(first)[1]!, 0)).toThrow("ESRCH");
    expect(fs.readdirSync(project.tmp)).toEqual([]);

    const second = createLogEnvironment(project, "second");
    const concurrentRuns = [1, 2].map(() => runSuite(project, ["--resume", id], second));
    const rejectedRun = await Promise.race(concurrentRuns);
    fs.writeFileSync(`${second.LOG}.go`, "");
    expect(rejectedRun).toMatchObject({ code: 2, error: { code: "run-in-progress" } });
    expect(new Set((await Promise.all(concurrentRuns)).map((run) => run.code))).toEqual(new Set([0, 2]));
    expect(readLoggedNumbers(second)).toHaveLength(1);
  });

  test("rejects a changed identity, names the fields and does not modify the run", async ({
    expect,
    onTestFinished,
  }) => {
    const task = { verify: { hidden: "hidden", commands: ["true"] } };
    const project = createSuiteProject({ tasks: [task], files: { "hidden/check": "1" } }, onTestFinished);
    const { id } = await runSuite(project);
    const before = readSavedFiles(project);
    writeSuite(project, {
      tasks: [{ ...task, prompt: "Another.", timeoutMs: 9999 }],
      targets: [{ id: "good", model: "other", command: "true" }],
    });
    writeFiles(project.root, { "hidden/check": "2", "fixture/README.md": "Changed." });
    const { code, error } = await runSuite(project, ["--resume", id]);
    const tasks = ["prompt", "fixture", "grader", "settings"].map((field) => `tasks.write.${field}`).join(", ");
    expect(error?.message).toBe(
      `Cannot resume ${id}: its identity has changed in ${tasks}, targets.good.command, targets.good.model`,
    );
    expect(code).toBe(2);
    expect(readSavedFiles(project)).toEqual(before);
  });
});
