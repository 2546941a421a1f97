import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runMutate, startProbe } from "../../support/probe.ts";
import { writeFiles } from "../../support/project.ts";
import { createNodeProject, formatTestFile, hasKernelGuard } from "../../support/sandbox.ts";
import { filterRunningPids } from "../../support/leak-checks.ts";

const POLLING = { timeout: 120_000, interval: 25 };

/** A project whose test starts a daemon: a grandchild in a session of its own, with an emptied environment. */
function createDaemonProject(afterStart = "") {
  const project = createNodeProject(({ scratch }) => ({
    "src/a.js": `exports.word = "word";`,
    "test/a.test.js": formatTestFile(`
      const starter = 'const child = child_process.spawn("/bin/sleep", ["600"], { detached: true, stdio: "ignore", env: {} }); child.unref(); console.log(child.pid)';
      const pid = require("node:child_process").execFileSync(process.execPath, ["-e", starter], { env: {} });
      fs.appendFileSync(${JSON.stringify(`${scratch}/pids`)}, pid);
      ${afterStart}
      assert.equal(require("../src/a.js").word, "word");`),
  }));
  const readPids = () =>
    fs
      .readFileSync(`${project.scratch}/pids`, { encoding: "utf8", flag: "a+" })
      .split("\n")
      .filter(Boolean)
      .map(Number);
  onTestFinished(() => filterRunningPids(readPids()).forEach((pid) => process.kill(pid, "SIGKILL")));
  return { project, readPids };
}

describe.each([...(hasKernelGuard ? ["kernel"] : []), "in-process"])("probe mutate under the %s guard", (level) => {
  const env = { PROBE_ISOLATION: level };

  test.each([{ args: [] }, { args: ["--cold"] }])(
    "kills a daemon when the run ends, with flags $args",
    async ({ args }) => {
      const { project, readPids } = createDaemonProject();
      expect((await runMutate(project, args, env)).code).toBe(0);
      expect(readPids().length).toBeGreaterThan(1);
      await expect.poll(() => filterRunningPids(readPids()), POLLING).toEqual([]);
    },
  );

  test.each(["SIGINT", "SIGKILL"] as const)("kills a daemon after %s", async (signal) => {
    const { project, readPids } = createDaemonProject("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);");
    const { child, exited } = startProbe(project, ["mutate"], env);
    await expect.poll(() => filterRunningPids(readPids()).length, POLLING).toBe(1);
    child.kill(signal);
    await exited;
    await expect.poll(() => filterRunningPids(readPids()), POLLING).toEqual([]);
  });
});

test("probe mutate removes the copy of a killed run even if every verdict is cached", async () => {
  const { project, readPids } = createDaemonProject();
  const { child, exited } = startProbe(project, ["mutate"]);
  await exited;
  const pidCount = readPids().length;
  writeFiles(path.join(project.tmp, "probe-abc123"), {
    "probe-owner": `${child.pid} ${os.hostname()}`,
    "copy/a.js": "",
  });
  expect((await runMutate(project)).stdout).toContain("came from the cache");
  expect(readPids()).toHaveLength(pidCount);
  expect(fs.readdirSync(project.tmp)).toEqual([]);
});
