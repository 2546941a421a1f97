import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { loadStrykerConfig } from "../../../src/shell/project/stryker.ts";
import { createTempDirectory } from "../../support/temp-directories.ts";

const loadTestConfig = (file: string, text: string, timeoutMs?: number) =>
  Effect.runPromise(
    Effect.catch(loadStrykerConfig(createTempDirectory({ [file]: text }), file, timeoutMs), Effect.succeed),
  );

test("loadStrykerConfig accepts a script that prints and leaves a timer running", async () => {
  const text = `process.stdout.write("{"); setInterval(() => {}, 1000); module.exports = { testRunner: "jest" };`;
  expect(await loadTestConfig("stryker.conf.cjs", text)).toMatchObject({ mutate: { runner: "jest" } });
});

test.each([
  ["stryker.conf.json", '{\n  "mutate": [],\n}', ":3:1: "],
  ["stryker.conf.mjs", "export default {", ": SyntaxError: "],
  ["stryker.conf.mjs", "export const mutate = [];", ": it must hold an object of options"],
  ["stryker.conf.cjs", "module.exports = (config) => config.set({});", ": it must hold an object of options"],
  ["stryker.conf.cjs", "process.exit(0);", ": it ended with code 0"],
])("loadStrykerConfig rejects %s containing %j", async (file, text, reason) => {
  const message = expect.stringContaining(`Cannot read ${file}${reason}`);
  expect(await loadTestConfig(file, text)).toMatchObject({ code: "invalid-config", message });
});

test("loadStrykerConfig times out on a script that never exits", async () => {
  const message = "Cannot read stryker.conf.cjs: it did not finish in 0.2 s";
  expect(await loadTestConfig("stryker.conf.cjs", "for (;;);", 200)).toMatchObject({ message });
});
