import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkOptions } from "../../src/core/options/check-options.ts";
import { manifestSchema, planMutants, planUpgrade, runSchema, suiteSchema } from "../../src/core/index.ts";
import { mutateFlags } from "../../src/core/options/mutate-flags.ts";
import { toRunJson } from "../../src/core/report/eval/json.ts";
import { type ParsedScript, parseSource } from "../../src/shell/mutation/sources/parse.ts";
import { createOutcomesArbitrary, createRun } from "./eval/runs.ts";

test("checkOptions omits undefined and undeclared options, so that they override nothing", () => {
  const options = { cwd: "shop", jobs: undefined, env: [], cold: false };
  expect(Result.getOrThrow(checkOptions(mutateFlags, options))).toStrictEqual({ env: [], cold: false });
});

test.each([{ jobs: 0 }, { jobs: 1.5 }, { jobs: NaN }, { jobs: "2" }, { env: "KEY" }, { command: "" }, { cold: 1 }])(
  "checkOptions rejects %o and names the option",
  (options) => {
    const error = Result.getOrThrow(Result.flip(checkOptions(mutateFlags, options as object)));
    expect(error.message).toContain(`option ${Object.keys(options)[0]}:`);
  },
);

test("planMutants returns an error as plain data", () => {
  const source = { file: "a.js", text: "a > 1", ...(parseSource("a.js", "a > 1") as ParsedScript) };
  expect(planMutants(source, ["gaurds"])).toStrictEqual({
    ok: false,
    error: { code: "unknown-operator", message: expect.any(String), next: "Did you mean guards?" },
  });
});

test("planUpgrade accepts the output of manifestSchema", () => {
  const result = manifestSchema["~standard"].validate({ name: "checks", version: "1.0.0", owned: ["qa/**"] });
  if (result.issues) throw new Error(result.issues[0]!.message);
  const files = new Map([["qa/check", { kind: "file", content: "true\n", executable: false } as const]]);
  const template = { manifest: result.value, files, source: "checks", resolved: "1.0.0" };
  const planned = planUpgrade({ base: undefined, next: { template, values: {} }, mode: "stamp", look: () => "absent" });
  expect(planned).toMatchObject({ ok: true, value: { files: [{ path: "qa/check", bucket: "added" }] } });
});

test("runSchema accepts the output of --json, and names an invalid trial", async () => {
  const { validate } = runSchema["~standard"];
  const property = fc.property(createOutcomesArbitrary(1), (outcomes) => {
    const run = createRun({ careful: outcomes });
    expect(validate(toRunJson(run))).toEqual({ value: run });
    expect(validate({ ...run, trials: [null] }).issues?.[0]?.message).toContain("trials.0");
  });
  await fc.assert(property, { numRuns: 50 });
});

test.each([
  [{ task: undefined }, /trials\.0: task: /],
  [{ outcome: "skipped" }, /trials\.0: outcome: /],
  [{ reason: "typo" }, /trials\.0: reason: /],
  [{ reason: "timeout" }, /trials\.0: outcome, machinery and reason are not a valid combination/],
])("runSchema names the invalid key of a passing trial with %o", (overrides, expected) => {
  const run = createRun({ a: ["p"] });
  const result = runSchema["~standard"].validate({ ...run, trials: [{ ...run.trials[0], ...overrides }] });
  expect(result.issues?.[0]?.message).toMatch(expected);
});

test("suiteSchema synchronously returns the suite with its defaults", () => {
  const tasks = [{ id: "a", prompt: "é", workspace: { path: "missing" } }];
  const suite = { id: "s", matrix: { targets: [{ id: "t", command: "true" }] }, tasks };
  expect(suiteSchema["~standard"].validate(suite)).toMatchObject({
    value: { matrix: { repeats: 1 }, tasks: [{ prompt: "é", timeoutMs: 600_000 }] },
  });
});

test("suiteSchema, runSchema and manifestSchema return one issue for any other value, and never throw", async () => {
  const property = fc.property(fc.anything({ withBigInt: true, withDate: true }), (value) => {
    for (const schema of [suiteSchema, runSchema, manifestSchema]) {
      expect(schema["~standard"].validate(value).issues).toHaveLength(1);
    }
  });
  await fc.assert(property, { numRuns: 50 });
});
