import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runMutate, startProbe } from "../support/probe.ts";
import { writeFiles } from "../support/project.ts";
import { createShopProject } from "../support/shop.ts";
import { fingerprintDirectory, filterRunningPids } from "../support/leak-checks.ts";

const POLLING = { timeout: 120_000, interval: 25 };

/**
 * Creates a project whose test writes extra files, starts a child that ignores SIGTERM, and records the pids of itself,
 * its parent and that child. It then runs `mutatedCode` if the mutant is active, and `unmutatedCode` otherwise.
 */
function createLeakingProject(mutatedCode: string, unmutatedCode = "") {
  const project = createShopProject({ "src/shop.js": `export const unit = "kg";\n` });
  const pidFile = path.join(project.scratch, "pids");
  const marker = path.join(project.scratch, "mutated");
  writeFiles(project.root, {
    "test/shop.test.js": `
      import { spawn } from "node:child_process";
      import { appendFileSync, writeFileSync } from "node:fs";
      import { tmpdir } from "node:os";
      import { test } from "vitest";
      import { unit } from "../src/shop.js";
      test("leaks", () => {
        for (const directory of [".", "node_modules", tmpdir()]) writeFileSync(directory + "/extra", "");
        const child = spawn("sh", ["-c", "trap '' TERM; exec sleep 600"], { stdio: "ignore" });
        child.unref();
        appendFileSync(${JSON.stringify(pidFile)}, [process.ppid, process.pid, child.pid, ""].join(" "));
        if (unit === "kg") { ${unmutatedCode}; return; }
        writeFileSync(${JSON.stringify(marker)}, "");
        ${mutatedCode};
      });`,
  });
  const before = fingerprintDirectory(project.root);
  const readPids = () => fs.readFileSync(pidFile, "utf8").trim().split(" ").map(Number);
  onTestFinished(() => {
    for (const pid of new Set(fs.existsSync(pidFile) ? filterRunningPids(readPids()) : []))
      process.kill(pid, "SIGKILL");
  });
  return {
    project,
    /** Starts probe, and resolves once the test runs with the mutant active. */
    async startUntilMutated(args: string[]) {
      const run = startProbe(project, ["mutate", "--allow-write", marker, ...args]);
      onTestFinished(() => void run.child.kill("SIGKILL"));
      await expect.poll(() => fs.existsSync(marker) || run.child.exitCode !== null, POLLING).toBe(true);
      if (!fs.existsSync(marker)) expect.unreachable((await run.exited).stderr);
      return run;
    },
    expectNoProcess: () => expect.poll(() => filterRunningPids(readPids()), POLLING).toEqual([]),
    expectNoFile() {
      expect(fingerprintDirectory(project.root)).toEqual(before);
      expect(fs.readdirSync(project.tmp)).toEqual([]);
    },
  };
}

const THROW_STATEMENT = "throw new Error('wrong')";
/** Blocks the event loop, so that no handler of a signal or of a closed channel can run. */
const BLOCK_STATEMENT = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";

test.each([
  { name: "success", unmutated: "", code: 0 },
  { name: "a failing baseline", unmutated: THROW_STATEMENT, code: 2 },
])("probe mutate leaves no file or process after $name", async ({ unmutated, code }) => {
  const shop = createLeakingProject(THROW_STATEMENT, unmutated);
  expect((await runMutate(shop.project)).code).toBe(code);
  shop.expectNoFile();
  await shop.expectNoProcess();
});

test.each([
  { signal: "SIGINT", code: 130, args: [] },
  { signal: "SIGTERM", code: 143, args: [] },
  { signal: "SIGHUP", code: 129, args: [] },
  { signal: "SIGINT", code: 130, args: ["--cold"] },
] as const)(
  "probe mutate leaves no file or process after $signal, with flags $args",
  async ({ signal, code, args }) => {
    const shop = createLeakingProject(BLOCK_STATEMENT);
    const { child, exited } = await shop.startUntilMutated([...args]);
    child.kill(signal);
    expect((await exited).code).toBe(code);
    shop.expectNoFile();
    await shop.expectNoProcess();
  },
);

test.each([{ args: [] }, { args: ["--cold"] }])(
  "probe mutate's workers exit after SIGKILL and the next run removes its files, with flags $args",
  async ({ args }) => {
    const shop = createLeakingProject(BLOCK_STATEMENT);
    const { child, exited } = await shop.startUntilMutated(args);
    child.kill("SIGKILL");
    await exited;
    await shop.expectNoProcess();
    expect(fs.readdirSync(shop.project.tmp)).not.toEqual([]);

    const next = { ...createShopProject(), tmp: shop.project.tmp };
    const unmarked = path.join(next.tmp, "probe-theirs");
    fs.mkdirSync(unmarked);
    expect((await runMutate(next, ["src/shop.js:1-1"])).code).toBe(0);
    fs.rmdirSync(unmarked);
    shop.expectNoFile();
  },
);
