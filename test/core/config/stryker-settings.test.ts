import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { withConfigFile } from "../../../src/core/mutation/runners/config-file.ts";
import { convertStrykerOptions } from "../../../src/core/config/stryker-settings.ts";

const convertOrThrow = (options: unknown) => Result.getOrThrow(convertStrykerOptions("stryker.conf.json", options));

it.each([
  [{}, {}],
  [
    { testRunner: "vitest", thresholds: { break: 0 } },
    { runner: "vitest", minScore: 0 },
  ],
  [{ testRunner: "tap", thresholds: { break: null } }, { runner: "node" }],
  [{ testRunner: "jest", commandRunner: { command: "ava" } }, { runner: "jest" }],
  [{ testRunner: "command" }, { command: "npm test" }],
  [{ commandRunner: { command: "ava" } }, { command: "ava" }],
  [{ testRunner: "karma" }, {}],
])("convertStrykerOptions converts %j to %j", (options, expected) => {
  expect(convertOrThrow(options).mutate).toEqual(expected);
});

it.each([
  ["vitest", "v.ts"],
  ["jest", "j.js"],
  ["mocha", "m.yml"],
])("convertStrykerOptions uses only the configuration file of %s", (testRunner, file) => {
  const files = { vitest: { configFile: "v.ts" }, jest: { configFile: "j.js" }, mochaOptions: { config: "m.yml" } };
  expect(convertOrThrow({ testRunner, ...files }).stryker?.runnerConfig).toEqual({ runner: testRunner, file });
});

it("convertStrykerOptions lists each setting that has no effect, except comments", () => {
  const { notices, stryker } = convertOrThrow({
    $schema: "schema.json",
    testRunner_comment: "Runs in a browser",
    testRunner: "karma",
    reporters: ["html"],
    thresholds: { high: 90, break: 60 },
    mutator: { excludedMutations: ["Regex", "all"] },
  });
  expect(stryker?.excludedMutations).toEqual(["Regex"]);
  expect(notices?.map(({ message }) => message)).toEqual([
    "Read stryker.conf.json for mutator.excludedMutations, thresholds.break. " +
      'These settings have no effect: testRunner, reporters, thresholds.high, "all" in mutator.excludedMutations.',
  ]);
});

it.each([
  [[], "it must hold an object"],
  [{ mutate: "src/*.js" }, '"mutate" must be a list of strings'],
  [{ thresholds: { break: 101 } }, '"thresholds.break" must be a number from 0 to 100'],
  [{ testRunner: "jest", jest: { configFile: true } }, '"jest.configFile" must be a non-empty string'],
])("convertStrykerOptions rejects %j", (options, cause) => {
  const { message } = Result.getOrThrow(Result.flip(convertStrykerOptions("stryker.conf.json", options)));
  expect(message).toContain(`Cannot read stryker.conf.json: ${cause}`);
});

it.each([
  ["vitest", "-c old.ts --dir src", "--dir src"],
  ["jest", "--config=old.js -i", "-i"],
  ["mocha", "-c test --config old.yml --no-config", "-c test"],
] as const)("withConfigFile replaces the configuration in `%s %s`", (name, script, remainingArgs) => {
  const { words } = withConfigFile({ name, words: script.split(" "), nodeArgs: [], env: {} }, "new");
  expect(words.join(" ")).toBe(`--config new ${remainingArgs}`);
});
