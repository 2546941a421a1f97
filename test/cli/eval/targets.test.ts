import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import { runSuite, readSavedFiles, SOLVE_COMMAND, createSuiteProject } from "../../support/eval.ts";
import { writeFiles } from "../../support/project.ts";

test("probe eval run reads 1 GB of target output, half of it in one line, with less than 300 MB of memory", async () => {
  const printCommand = "yes 'a line of output' | head -c 500000000; head -c 500000000 /dev/zero; echo";
  const project = createSuiteProject({
    targets: [
      { id: "verbose", command: `${printCommand}; echo '{"schema":"probe.usage.v1","costUsd":2}'; ${SOLVE_COMMAND}` },
    ],
    tasks: [
      { timeoutMs: 250_000, verify: { commands: ['test "$(wc -c < "$PROBE_TRANSCRIPT_FILE")" -gt 1000000000'] } },
    ],
    files: { "peak.cjs": 'process.on("exit", () => console.error(`peak ${process.resourceUsage().maxRSS}`));' },
  });
  const { trials, stderr } = await runSuite(project, [], { NODE_OPTIONS: "--require ./peak.cjs" });
  expect(trials).toMatchObject([{ outcome: "pass", metrics: { "cost.usd": 2 } }]);
  expect(Number(/peak (\d+)/.exec(stderr)?.[1])).toBeLessThan(300_000);
});

test("probe eval run masks variables, logins and proxy passwords that a target prints or writes", async () => {
  const leakScript = `
    const login = JSON.parse(fs.readFileSync(process.env.HOME + "/.tool/login.json")).token;
    const all = [process.env.KEY, login, process.env.HTTPS_PROXY].join(" ");
    const text = ["seen", all, JSON.stringify({ schema: "probe.observation.v1", model: all }), ""].join("\\n");
    for (const character of text) fs.writeSync(1, character);
    console.error(text);
    fs.writeFileSync("leak.txt", text);
    fs.writeFileSync(login, "");
    process.exitCode = 1;`;
  const project = createSuiteProject({
    targets: [{ id: "leaky", command: 'node "$PROBE_SUITE_DIR/leak.cjs"', env: ["KEY"], home: [".tool/login.json"] }],
    tasks: [{ verify: { commands: ["cat leak.txt; false"] } }],
    files: { "leak.cjs": `const fs = require("node:fs");${leakScript}` },
  });
  writeFiles(project.scratch, { ".tool/login.json": '{"token":"s3cr3t-login"}' });
  const env = { KEY: 's3cr3t"é\\key\ns3cr3t-too', HTTPS_PROXY: "http://anna:s3cr3t-proxy@proxy.invalid" };
  const { trials, stdout, stderr } = await runSuite(project, [], env);
  const saved = Object.values(readSavedFiles(project)).join("\n");
  expect(trials).toMatchObject([{ reason: "runner_failed" }]);
  expect(saved).toContain("\nseen\n*** *** http://***@proxy.invalid\n");
  expect(saved).toContain("+seen\n");
  expect(saved + stdout + stderr).not.toContain("s3cr3t");
});

test("probe eval run stops if an agent cannot log in, and names the variable to set", async () => {
  const project = createSuiteProject({
    targets: [{ id: "agent", agent: "claude-code" }],
    files: { "bin/claude": '#!/bin/sh\n[ "$1" = --version ] || { echo "Not logged in" >&2; exit 1; }' },
  });
  fs.chmodSync(path.join(project.root, "bin/claude"), 0o755);
  const { code, error } = await runSuite(project, [], { PATH: `${project.root}/bin:${process.env.PATH}` });
  expect([code, error?.code, error?.next]).toEqual([2, "agent-login", expect.stringContaining("ANTHROPIC_API_KEY")]);
});
