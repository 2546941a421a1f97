import { spawn } from "node:child_process";
import { once } from "node:events";
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { runProcess, spawnProcess } from "../../../src/shell/platform/process-runner.ts";
import { bundleModule, isRunning, runScoped } from "../../support/temp-directories.ts";

const createNodeCommand = (code: string) => ({
  command: process.execPath,
  args: ["-e", code],
  cwd: process.cwd(),
  env: {},
});
const expectProcessExit = (pid: number) => expect.poll(() => isRunning(pid), { timeout: 60_000 }).toBe(false);

const BUSY_LOOP_SCRIPT = `process.on("SIGTERM", () => {}); for (;;);`;
const createGrandchildScript = (options: string) =>
  `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1e3)"], ${options});
   child.unref();`;

it.live("runProcess passes stdin, verbatim arguments and only the given variables", () =>
  Effect.gen(function* () {
    const echo = createNodeCommand(
      `console.log(JSON.stringify([fs.readFileSync(0, "utf8"), process.argv[1], process.env.A, process.env.PATH])); process.exitCode = 3`,
    );
    const { code, stdout } = yield* runProcess({ ...echo, args: [...echo.args, "$A; *"], env: { A: "1" }, input: "é" });
    expect([code, JSON.parse(stdout)]).toEqual([3, ["é", "$A; *", "1", null]]);
  }),
);

it.live("runProcess truncates output to its head and tail, but not stdout", () =>
  Effect.gen(function* () {
    const { output, stdout } = yield* runProcess(createNodeCommand(`console.log("first" + "x".repeat(1e6) + "last")`));
    expect(output).toMatch(/^firstx+\n\[\d+ characters left out\]\nx+last\n$/);
    expect(output.length).toBeLessThan(40_000);
    expect(stdout).toHaveLength(1e6 + 10);
  }),
);

it.live("runProcess kills a busy child that traps SIGTERM at the timeout", () =>
  Effect.gen(function* () {
    expect(yield* runProcess({ ...createNodeCommand(BUSY_LOOP_SCRIPT), timeoutMs: 200 })).toMatchObject({
      timedOut: true,
      signal: "SIGKILL",
    });
  }),
);

it.live("runProcess streams stdout and kills the child when `stop` resolves", () =>
  Effect.gen(function* () {
    const { promise: stop, resolve } = Promise.withResolvers<void>();
    const command = {
      ...createNodeCommand(`fs.writeSync(1, "ready"); ${BUSY_LOOP_SCRIPT}`),
      stop,
      onStdout: () => resolve(),
    };
    expect(yield* runProcess(command)).toMatchObject({ stopped: true, timedOut: false, stdout: "ready" });
  }),
);

test("runProcess kills the descendants of a child that has exited", async () => {
  const { stdout, code } = await runScoped(
    runProcess(createNodeCommand(`${createGrandchildScript(`{ stdio: "inherit" }`)} console.log(child.pid)`)),
  );
  expect(code).toBe(0);
  await expectProcessExit(Number(stdout));
});

it.live("runProcess returns although a detached process keeps the pipes open", () =>
  Effect.gen(function* () {
    const { stdout } = yield* runProcess(
      createNodeCommand(`${createGrandchildScript(`{ stdio: "inherit", detached: true }`)} console.log(child.pid)`),
    );
    expect(stdout).toMatch(/^\d+\n$/);
    process.kill(Number(stdout), "SIGKILL");
  }),
);

test("spawnProcess kills the process tree of an IPC child when the scope closes", async () => {
  const pids = await runScoped(
    Effect.flatMap(
      spawnProcess({
        ...createNodeCommand(
          `${createGrandchildScript("{}")} process.send([process.pid, child.pid], () => { ${BUSY_LOOP_SCRIPT} })`,
        ),
        ipc: true,
      }),
      (child) => Effect.promise(async () => (await once(child.raw, "message"))[0] as number[]),
    ),
  );
  expect(pids).toHaveLength(2);
  for (const pid of pids) await expectProcessExit(pid);
});

it.live("runProcess fails with spawn-failed for a missing program", () =>
  Effect.gen(function* () {
    const error = yield* Effect.flip(runProcess({ ...createNodeCommand(""), command: "no-such-program" }));
    expect(error).toMatchObject({ code: "spawn-failed", message: expect.stringContaining("no-such-program") });
  }),
);

test("watchGroup kills a busy child when its parent is killed", async () => {
  const code = `
    import { spawn } from "node:child_process";
    const { watchGroup } = await import(process.argv[1]);
    const child = spawn(process.execPath, ["-e", ${JSON.stringify(BUSY_LOOP_SCRIPT)}], { detached: true, stdio: "ignore" });
    watchGroup(child.pid);
    console.log(child.pid);`;
  const parent = spawn(process.execPath, [
    "--input-type=module",
    "-e",
    code,
    await bundleModule("shell/platform/process-group.ts"),
  ]);
  const pid = Number(String((await once(parent.stdout, "data"))[0]));
  expect(isRunning(pid)).toBe(true);
  parent.kill("SIGKILL");
  await expectProcessExit(pid);
});
