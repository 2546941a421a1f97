import { Ajv } from "ajv";
import * as Result from "effect/Result";
import { expect, test } from "vitest";
import { ConfigSchema, mergeConfigFiles } from "../../src/core/config/config.ts";
import { toPublishedJsonSchema } from "../support/json-schema.ts";

const createConfigFile = (json: unknown, ...cwdSegments: string[]) => ({ cwdSegments, text: JSON.stringify(json) });
const getConfigError = (text: string, ...cwdSegments: string[]) =>
  Result.getOrThrow(Result.flip(mergeConfigFiles([{ cwdSegments, text }])));

const mutate = {
  targets: ["src"],
  exclude: ["**/*.gen.ts"],
  operators: ["guards"],
  jobs: 2,
  minScore: 80.5,
  runner: "vitest",
  cold: false,
  verify: 0,
  env: ["TOKEN"],
  copy: [".env.test"],
  out: "reports",
};

const INVALID_CONFIGS: Array<[unknown, string, string]> = [
  [{ mutate: { minscore: 1 } }, 'unknown key "mutate.minscore"', 'Did you mean "minScore"?'],
  [{ mutate: { "min-score": 1 } }, 'unknown key "mutate.min-score"', 'Did you mean "minScore"?'],
  [{ mutate: { list: true } }, 'unknown key "mutate.list"', "The keys there are targets, exclude"],
  [{ mutat: {} }, 'unknown key "mutat"', 'Did you mean "mutate"?'],
  [{ jobs: 2 }, 'unknown key "jobs"', 'Move it under "mutate".'],
  [{ mutate: { jobs: 1.5 } }, '"mutate.jobs" must be an integer of at least 1', "Correct"],
  [{ mutate: { jobs: 0 } }, '"mutate.jobs" must be an integer of at least 1', "Correct"],
  [{ mutate: { minScore: 101 } }, '"mutate.minScore" must be a number from 0 to 100', "Correct"],
  [{ mutate: { targets: "src" } }, '"mutate.targets" must be a list of strings', "Correct"],
  [{ mutate: { env: [""] } }, '"mutate.env" must be a list of strings', "Correct"],
  [{ mutate: null }, '"mutate" must be an object', "Correct"],
  [[], "its content must be an object", "Correct"],
];

test("mergeConfigFiles reads every key, and ignores a byte order mark and $schema", () => {
  const text = `\uFEFF${JSON.stringify({ $schema: "x", mutate })}`;
  expect(Result.getOrThrow(mergeConfigFiles([{ cwdSegments: [], text }]))).toEqual({ mutate });
});

test("mergeConfigFiles overrides the root's keys with a package's, and rebases the root's paths", () => {
  const root = { jobs: 1, env: ["A"], targets: ["packages/*/src", "tools"], exclude: ["**/*.gen.ts"], out: "reports" };
  const merged = mergeConfigFiles([
    createConfigFile({ mutate: root }, "packages", "a"),
    createConfigFile({ mutate: { env: ["B"] } }),
  ]);
  expect(Result.getOrThrow(merged)).toEqual({
    mutate: { jobs: 1, env: ["B"], targets: ["src"], exclude: ["**/*.gen.ts"], out: "../../reports" },
  });
});

test.each(INVALID_CONFIGS)("mergeConfigFiles rejects %j", (json, message, next) => {
  const error = getConfigError(JSON.stringify(json));
  expect(error.message).toContain(`Cannot read probe.config.json: ${message}`);
  expect(error.next).toContain(next);
});

test("mergeConfigFiles reports a syntax error with its file and position", () => {
  expect(getConfigError('{\n  "mutate": {},\n}', "a").message).toMatch(
    /^Cannot read \.\.\/probe\.config\.json:3:1: \w/,
  );
});

test("probe.schema.json is current, and agrees with ConfigSchema", async () => {
  const schema = toPublishedJsonSchema(ConfigSchema);
  const validate = new Ajv().compile(schema);
  expect(validate({ $schema: "x", mutate })).toBe(true);
  expect(INVALID_CONFIGS.filter(([json]) => validate(json))).toEqual([]);
  await expect(`${JSON.stringify(schema, undefined, 2)}\n`).toMatchFileSnapshot("../../probe.schema.json");
});
