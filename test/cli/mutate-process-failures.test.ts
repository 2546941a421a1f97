import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { MutationRunJson } from "../../src/core/report/mutation/json.ts";
import { runMutate, startProbe } from "../support/probe.ts";
import { createEmptyProject, linkVitest, type TestProject, removeProject, writeFiles } from "../support/project.ts";

/** Creates a project with one surviving mutant. Its test runs `body`, in which `mutated` is true under the mutant. */
function createProject(body: string, runner: "node:test" | "vitest" = "node:test"): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  if (runner === "vitest") linkVitest(project);
  const scripts = { test: runner === "vitest" ? "vitest run" : "node --test" };
  writeFiles(project.root, {
    "package.json": JSON.stringify({ type: "module", scripts }),
    "src/unit.js": `export const unit = "kg";\n`,
    "late.js": "",
    "test/unit.test.js": `
      import { execSync } from "node:child_process";
      import { appendFileSync, statSync } from "node:fs";
      import { test } from "${runner}";
      import { unit } from "../src/unit.js";
      const counterFile = ${JSON.stringify(path.join(project.scratch, "counterFile"))};
      const incrementCounter = () => (appendFileSync(counterFile, "."), statSync(counterFile).size);
      const killSelf = () => process.kill(process.pid, "SIGKILL");
      const mutated = unit !== "kg";
      test("runs", async () => { ${body} });`,
  });
  return project;
}

async function runMutateForSummary(
  project: TestProject,
  args: string[] = [],
  env = {},
): Promise<MutationRunJson & { code: number | null }> {
  const { code, stdout } = await runMutate(project, ["src", "--json", "--allow-write", project.scratch, ...args], env);
  expect(fs.readdirSync(project.tmp)).toEqual([]);
  return { ...(JSON.parse(stdout) as MutationRunJson), code };
}

test.each([
  { times: 1, args: [], status: "Survived" },
  { times: 99, args: [], status: "RuntimeError" },
  { times: 99, args: ["--command", "node test/unit.test.js"], status: "RuntimeError" },
] as const)("probe mutate $args reports $status for a mutant whose process is killed $times times", async (row) => {
  const project = createProject(`if (mutated && incrementCounter() <= ${row.times}) killSelf();`);
  expect((await runMutateForSummary(project, [...row.args])).mutants).toMatchObject([{ status: row.status }]);
});

test("probe mutate falls back to the cold engine if the runner's host process is killed", async () => {
  const project = createProject(
    `if (!mutated) return;
    const processes = execSync("ps -A -ww -o pid=,args=", { encoding: "utf8" }).split("\\n");
    const host = processes.find((line) => /^ *\\d+ \\S+ --invocation.*vitest-host/.test(line) && line.includes(process.cwd()));
    if (host) process.kill(Number.parseInt(host), "SIGKILL");
    await import("../late.js");`,
    "vitest",
  );
  expect(await runMutateForSummary(project)).toMatchObject({
    mutants: [{ status: "Survived" }],
    notices: [{ message: expect.stringContaining("the runner's own process ended") }],
  });
});

/** Allocates 600 MB and then blocks, which bounds the memory use if the limit is not enforced. */
const ALLOCATE_BUFFERS = `const kept = Array.from({ length: 60 }, () => Buffer.alloc(1e7, 1));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100_000);
  kept.pop();`;
const memoryLimitMessage = expect.stringContaining("limit of 400 MB, which PROBE_MEMORY_MB sets");

test.runIf(process.platform === "linux").each([
  { when: "mutated", summary: { code: 0, counts: { Timeout: 1 } } },
  { when: "true", summary: { code: 2, error: { code: "baseline-red", message: memoryLimitMessage } } },
])("probe mutate kills a test that exceeds the memory limit if $when", async ({ when, summary }) => {
  const project = createProject(`if (${when}) { ${ALLOCATE_BUFFERS} }`);
  expect(await runMutateForSummary(project, ["--jobs", "1"], { PROBE_MEMORY_MB: "400" })).toMatchObject(summary);
});

test("probe mutate prints its summary even if the reports cannot be written", async () => {
  const project = createProject("");
  fs.mkdirSync(path.join(project.root, "out/mutation.html/taken"), { recursive: true });
  const summary = await runMutateForSummary(project, ["--out", "out"]);
  expect(summary).toMatchObject({ code: 2, report: null, counts: { Survived: 1 }, error: { code: "file-system" } });
  expect(summary.error!.message).toContain("Cannot write out/mutation.html");
  expect(summary.error!.message).not.toContain(project.root);
});

test("probe mutate finishes after stdout and stderr are closed", async () => {
  const project = createProject("");
  const { child, exited } = startProbe(project, ["mutate", "src"]);
  for (const stream of [child.stdout!, child.stderr!]) stream.destroy();
  expect((await exited).code).toBe(1);
  expect(fs.readdirSync(path.join(project.root, ".probe/local/mutation"))).toContain("mutation.html");
  expect(fs.readdirSync(project.tmp)).toEqual([]);
});
