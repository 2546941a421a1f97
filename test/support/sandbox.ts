import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { onTestFinished } from "vitest";
import type { Mutant } from "../../src/core/mutation/model/mutant.ts";
import { commitProject, createEmptyProject, type TestProject, removeProject, writeFiles } from "./project.ts";

/** Whether the tests that need the kernel's write guard can run. */
export const hasKernelGuard = process.platform === "linux";

/** The arguments of `unshare` for a mount namespace in which the caller may mount. */
export const UNSHARE_ARGS = ["--mount", ...(process.geteuid?.() === 0 ? [] : ["--map-root-user"])];

export const hasMountNamespaces = spawnSync("unshare", [...UNSHARE_ARGS, "true"]).status === 0;

/** Creates a committed CommonJS project that runs `node --test`, and removes it when the test ends. */
export function createNodeProject(getFiles: (project: TestProject) => Record<string, string>): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, {
    "package.json": JSON.stringify({ name: "sample", scripts: { test: "node --test" } }),
    ...getFiles(project),
  });
  commitProject(project);
  return project;
}

/** Returns the source of a test file whose one test runs `body`. */
export function formatTestFile(body: string): string {
  const imports = ["assert", "fs", "os", "path"].map((name) => `const ${name} = require("node:${name}");`);
  return [...imports, `require("node:test").test("works", async () => { ${body} });`, ""].join("\n");
}

export interface ReportedMutant {
  readonly file: string;
  /** The text that the mutant replaces. */
  readonly original: string;
  readonly status: string;
  readonly statusReason?: string;
}

interface ReportFile {
  readonly source: string;
  readonly mutants: ReadonlyArray<Pick<Mutant, "location"> & Pick<ReportedMutant, "status" | "statusReason">>;
}

/** Reads the mutants of the project's last `mutation.json`. */
export function readReportedMutants({ root }: TestProject): ReportedMutant[] {
  const report = JSON.parse(fs.readFileSync(path.join(root, ".probe/local/mutation/mutation.json"), "utf8"));
  return Object.entries<ReportFile>(report.files).flatMap(([file, { source, mutants }]) =>
    mutants.map(({ location: { start, end }, status, statusReason }) => {
      const original = source.split("\n")[start.line - 1]!.slice(start.column - 1, end.column - 1);
      return { file, original, status, statusReason };
    }),
  );
}
