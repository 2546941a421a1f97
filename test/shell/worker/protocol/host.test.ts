import { fork } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { CLI_PATH } from "../../../support/repository.ts";

test("runHost reports an error that occurred before the shell's first message", async () => {
  const hostArguments = JSON.stringify({ packageDir: "/no/such/package", args: [], root: ".", address: "" });
  const child = fork(path.join(path.dirname(CLI_PATH), "worker/vitest-host.cjs"), [hostArguments], { execArgv: [] });
  onTestFinished(() => void child.kill());
  child.on("message", () => {});
  await setTimeout(1000);
  child.send({});
  expect(await once(child, "message")).toMatchObject([{ probe: "error" }, undefined]);
});
