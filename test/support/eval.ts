import * as fs from "node:fs";
import * as path from "node:path";
import { onTestFinished } from "vitest";
import type { Run } from "../../src/core/eval/model/run.ts";
import type { ErrorDetails } from "../../src/core/report/shared/error-details.ts";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { type ProbeProcessResult, startProbe } from "./probe.ts";
import { createEmptyProject, type TestProject, removeProject, writeFiles } from "./project.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Overrides of the minimal suite, in which the target `good` writes the `answer.txt` that the task `write` checks. */
export interface SuiteOverrides {
  readonly targets?: ReadonlyArray<Fields>;
  /** Each entry is merged into the task `write`. */
  readonly tasks?: ReadonlyArray<Fields>;
  /** Additional keys of `matrix`. `repeats` defaults to 1. */
  readonly matrix?: Fields;
  readonly thresholds?: ReadonlyArray<Fields>;
  /** Additional files, keyed by suite-relative path. The workspace is `fixture`. */
  readonly files?: FileContents;
}

/** A shell command that solves the task `write`. */
export const SOLVE_COMMAND = "echo 42 > answer.txt";

/** Writes `suite.json` and its fixture at the root of the project. */
export function writeSuite(project: TestProject, suite: SuiteOverrides = {}): void {
  const { targets = [{ id: "good", command: SOLVE_COMMAND }], tasks = [{}], matrix, thresholds, files } = suite;
  const task = {
    id: "write",
    prompt: "Write 42 to answer.txt.",
    workspace: { path: "fixture" },
    verify: { commands: ["grep -q 42 answer.txt"] },
  };
  const text = JSON.stringify({
    id: "tiny",
    matrix: { targets, repeats: 1, ...matrix },
    tasks: tasks.map((fields) => ({ ...task, ...fields })),
    thresholds,
  });
  writeFiles(project.root, { "suite.json": text, "fixture/README.md": "A fixture.\n", ...files });
}

/**
 * Creates a project with a suite, and removes it after the test. A concurrent test must pass its context's
 * `onTestFinished` as `registerCleanup`.
 */
export function createSuiteProject(suite: SuiteOverrides = {}, registerCleanup = onTestFinished): TestProject {
  const project = createEmptyProject();
  registerCleanup(() => removeProject(project));
  writeSuite(project, suite);
  return project;
}

/** Runs `probe eval ...args` and waits for it to exit. */
export function runProbeEval(
  project: TestProject,
  args: ReadonlyArray<string>,
  env: Readonly<Record<string, string>> = {},
): Promise<ProbeProcessResult> {
  return startProbe(project, ["eval", ...args], env).exited;
}

/** The output of `run --json`: the run, or only `error` if the command could not run. */
export interface EvalRunOutput extends ProbeProcessResult, Pick<Run, "id" | "trials"> {
  readonly error?: ErrorDetails;
}

/** Runs `probe eval run suite.json --json ...args` and parses its output. */
export async function runSuite(
  project: TestProject,
  args: ReadonlyArray<string> = [],
  env: Readonly<Record<string, string>> = {},
): Promise<EvalRunOutput> {
  const result = await runProbeEval(project, ["run", "suite.json", "--json", ...args], env);
  if (result.stdout === "") throw new Error(`probe eval run printed nothing: ${result.stderr}`);
  return { ...(JSON.parse(result.stdout) as EvalRunOutput), ...result };
}

/** Returns the directory of the saved run `id`, or without `id` the parent of all runs. */
export function getRunDirectory(project: TestProject, id = ""): string {
  return path.join(project.root, ".probe/local/eval", id);
}

/** Returns the content of every file of the saved runs, keyed by path relative to their parent directory. */
export function readSavedFiles(project: TestProject): Record<string, string> {
  const directory = getRunDirectory(project);
  const files = fs
    .readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((name) => fs.statSync(path.join(directory, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(directory, name), "utf8")]));
}
