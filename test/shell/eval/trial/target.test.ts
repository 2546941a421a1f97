import * as fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { createGraderEnvironment } from "../../../../src/shell/eval/trial/shell-command.ts";
import { createTempDirectory, isRunning } from "../../../support/temp-directories.ts";
import { PROMPT, runTestTarget } from "./run-test-target.ts";

afterEach(() => void vi.unstubAllEnvs());

const createUsageCommand = (costUsd: number) => `echo '{"schema":"probe.usage.v1","costUsd":${costUsd}}'`;

test("runTarget passes the prompt verbatim on stdin and in a file, without executing it", async () => {
  const { transcript, context, targetStatus } = await runTestTarget({ command: 'cat - "$PROBE_PROMPT_FILE"' });
  expect([targetStatus, transcript, fs.readdirSync(context.workspace)]).toEqual(["ok", PROMPT + PROMPT, []]);
});

test("runTarget passes the listed variables and home files to the target, but not to graders", async () => {
  vi.stubEnv("HOME", createTempDirectory({ ".tool/login.json": '{"token":"made-up-login"}' }));
  vi.stubEnv("NAMED", "named-value");
  vi.stubEnv("UNNAMED", "unnamed-value");
  vi.stubEnv("SSL_CERT_DIR", "/certificates");
  const { transcript, stderr, preparedTarget, context, transcriptFile } = await runTestTarget({
    command: 'env; cat ~/.tool/login.json >&2; echo "$NAMED" >&2; rm -r "$PROBE_STATE_DIR"',
    model: "m",
    env: ["NAMED"],
    home: [".tool/login.json"],
  });
  const env = Object.fromEntries(transcript.split("\n").map((line) => line.split("=")));
  const sharedVariables = {
    SSL_CERT_DIR: "/certificates",
    PROBE_SUITE_DIR: context.loaded.directory,
    PROBE_TASK: "task",
    PROBE_REPEAT: "2",
  };
  expect(env).toMatchObject({
    ...sharedVariables,
    NAMED: "named-value",
    PROBE_MODEL: "m",
    HOME: `${env.PROBE_STATE_DIR}/home`,
  });
  expect(env).not.toHaveProperty("UNNAMED");
  expect(stderr).toBe('{"token":"***"}***\n');
  const graderEnv = createGraderEnvironment(preparedTarget, context, transcriptFile);
  expect(graderEnv).toMatchObject({ ...sharedVariables, PROBE_TRANSCRIPT_FILE: transcriptFile });
  expect([graderEnv.NAMED, fs.readdirSync(graderEnv.HOME!)]).toEqual([undefined, []]);
});

test.each(["missing.json", "../outside"])("prepareTarget rejects the home file %s", async (name) => {
  vi.stubEnv("HOME", `${createTempDirectory({ outside: "", "home/other": "" })}/home`);
  await expect(runTestTarget({ command: "true", home: [name] })).rejects.toThrow(`Cannot copy ${name} for target it`);
});

test("runTarget leaks no part of a secret when it truncates stderr", async () => {
  vi.stubEnv("NAMED", "QQQQQQQQQQQQQQQQQQQQZ");
  const { stderr } = await runTestTarget({ command: 'yes "$NAMED" | head -n 5000 >&2', env: ["NAMED"] });
  expect(stderr).toMatch(/^(\*\*\*\n)+\[\d+ characters left out\]\n(\*\*\*\n)+$/);
});

test.each([
  ["exit 3", "failed"],
  ["kill -9 $$", "failed"],
  ["no-such-program", "not_started"],
  ["sh -c no-such-program", "failed"],
  ["exit 127", "failed"],
])("runTarget classifies %j as %s", async (command, ending) =>
  expect((await runTestTarget({ command })).targetStatus).toBe(ending),
);

test("runTarget reports a timeout for a target that would exit 0 on SIGTERM", async () => {
  const { targetStatus } = await runTestTarget({ command: "trap 'exit 0' TERM; sleep 600 & wait" }, { timeoutMs: 200 });
  expect(targetStatus).toBe("timeout");
});

test.runIf(process.platform === "linux")(
  "runTarget kills descendants inside and outside the process group",
  async () => {
    const detach = `setsid sh -c 'echo $$; touch there; exec sleep 600' & until [ -e there ]; do sleep 0.01; done`;
    const { transcript, targetStatus } = await runTestTarget({ command: `sleep 600 & echo $!; ${detach}` });
    expect([targetStatus, transcript]).toEqual(["ok", expect.stringMatching(/^\d+\n\d+\n$/)]);
    await expect
      .poll(() => transcript.trim().split("\n").map(Number).filter(isRunning), { timeout: 60_000 })
      .toEqual([]);
  },
);

test("runTarget stops a target above its cost limit, but not at the limit", async () => {
  const overLimitResult = await runTestTarget(
    { command: `${createUsageCommand(0.3)}; ${createUsageCommand(0.3)}; sleep 600` },
    { maxCostUsd: 0.5 },
  );
  expect(overLimitResult).toMatchObject({
    targetStatus: "cost_limit",
    metrics: { "cost.usd": 0.6 },
    sources: { "cost.usd": "target" },
  });
  expect((await runTestTarget({ command: createUsageCommand(0.5) }, { maxCostUsd: 0.5 })).targetStatus).toBe("ok");
});

test("runTarget parses an unterminated last line and omits unreported metrics", async () => {
  const { metrics, observed } = await runTestTarget({
    command: `printf '{"schema":"probe.observation.v1","model":"m"}'`,
  });
  expect([Object.keys(metrics), observed]).toEqual([["duration.ms"], { model: "m" }]);
});
