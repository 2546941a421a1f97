import * as path from "node:path";
import { onTestFinished } from "vitest";
import { INVARIANT_FIXTURE_FILES } from "../fixtures/invariants.ts";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { startProbe } from "./probe.ts";
import {
  commitProject,
  createEmptyProject,
  linkPackage,
  type TestProject,
  removeProject,
  writeFiles,
} from "./project.ts";
import { installRunner } from "./runners.ts";
import { runnerSetups } from "./setups/index.ts";

/** Creates a checkout of the fixture with `entries` as its invariants, which is removed when the current test ends. */
export function createInvariantProject(entries: object[], changes: FileContents = {}, setupName = "node"): TestProject {
  const setup = runnerSetups.find((candidate) => candidate.name === setupName)!;
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ type: "module", scripts: { test: setup.script } }),
    "probe.config.json": JSON.stringify({ invariants: entries }),
    "harness.js": setup.harness,
    ...setup.files,
    ...INVARIANT_FIXTURE_FILES,
    ...changes,
  });
  for (const link of setup.linkedPackages)
    linkPackage(project, link, path.join(installRunner(setup.installName), link));
  commitProject(project);
  return project;
}

/** Runs `probe invariants --json`. `decisions` maps each id to `"<verdict> <reason>"`. */
export async function runInvariants(project: TestProject, ...args: string[]) {
  const { code, stdout } = await startProbe(project, ["invariants", "--json", ...args]).exited;
  const json = JSON.parse(stdout) as {
    invariants?: Array<{ id: string; verdict: string; reason: string; detail?: string; stale?: string[] }>;
    error?: { code: string; message: string; next: string };
  };
  const rows = json.invariants ?? [];
  return {
    code,
    ...json,
    rows,
    decisions: Object.fromEntries(rows.map(({ id, verdict, reason }) => [id, `${verdict} ${reason}`])),
  };
}
