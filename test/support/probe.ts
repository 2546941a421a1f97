import { type ChildProcess, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Mutant } from "../../src/core/mutation/model/mutant.ts";
import type { Verdict } from "../../src/core/mutation/model/result.ts";
import type { MutantListJson, MutationRunJson } from "../../src/core/report/mutation/json.ts";
import type { TestProject } from "./project.ts";
import { CLI_PATH } from "./repository.ts";

export interface ProbeProcessResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Starts the built CLI in `project.root`. Its environment has only `PATH`, `HOME`, `TMPDIR` and `env`. */
export function startProbe(
  project: TestProject,
  args: ReadonlyArray<string>,
  env: Readonly<Record<string, string>> = {},
): { child: ChildProcess; exited: Promise<ProbeProcessResult> } {
  const child = spawn(process.execPath, [CLI_PATH, ...args], {
    cwd: project.root,
    env: { PATH: process.env.PATH, HOME: project.scratch, TMPDIR: project.tmp, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  const ended = new Promise<ProbeProcessResult>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
  return { child, exited: ended };
}

/** Runs `probe mutate`, and resolves when it exits. */
export function runMutate(
  project: TestProject,
  args: ReadonlyArray<string> = [],
  env: Readonly<Record<string, string>> = {},
): Promise<ProbeProcessResult> {
  return startProbe(project, ["mutate", ...args], env).exited;
}

/** Returns the mutants of `probe mutate --list`. Throws if it exits with an error. */
export async function listPlannedMutants(
  project: TestProject,
  args: ReadonlyArray<string> = [],
): Promise<MutantListJson["mutants"]> {
  const { code, stdout } = await runMutate(project, ["--list", "--json", ...args]);
  if (code !== 0) throw new Error(`probe mutate --list exited with ${code}: ${stdout}`);
  return (JSON.parse(stdout) as MutantListJson).mutants;
}

export type MutantWithVerdict = Pick<Mutant, "file" | "location" | "replacement"> & Pick<Verdict, "status" | "engine">;

export interface MutateRunReport extends Pick<MutationRunJson, "error" | "notices"> {
  /** From `mutation.json`. Empty if the command failed. */
  readonly mutants: ReadonlyArray<MutantWithVerdict>;
}

/** Runs `probe mutate`, and returns the error and notices of its summary with the mutants of its report. */
export async function runMutateWithReport(project: TestProject, args: ReadonlyArray<string>): Promise<MutateRunReport> {
  const { stdout, stderr } = await runMutate(project, ["--json", ...args]);
  if (stdout === "") throw new Error(`probe mutate printed no summary: ${stderr}`);
  const { error, notices = [], report } = JSON.parse(stdout) as Partial<MutationRunJson>;
  if (!report) return { error, notices, mutants: [] };
  const { files } = JSON.parse(fs.readFileSync(path.join(project.root, report), "utf8")) as {
    files: Record<string, { mutants: Array<Omit<MutantWithVerdict, "file">> }>;
  };
  const mutants = Object.entries(files).flatMap(([file, fileReport]) =>
    fileReport.mutants.map((mutant) => ({ ...mutant, file })),
  );
  return { error, notices, mutants };
}
