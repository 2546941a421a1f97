import * as Result from "effect/Result";
import * as Predicate from "effect/Predicate";
import * as Schema from "effect/Schema";
import type { ProbeConfig } from "./config.ts";
import { ProbeError } from "../errors/probe-error.ts";
import { OPERATOR_SETS } from "../mutation/operators/sets.ts";
import type { KnownRunner } from "../mutation/runners/runner.ts";

const STRING = { schema: Schema.NonEmptyString, expected: "a non-empty string" };
const STRING_LIST = { schema: Schema.Array(Schema.NonEmptyString), expected: "a list of strings, all non-empty" };
const SCORE = {
  schema: Schema.Number.check(Schema.isBetween({ minimum: 0, maximum: 100 })),
  expected: "a number from 0 to 100",
};

/** Maps a StrykerJS `testRunner` to probe's runner, and to the setting that names the runner's configuration file. */
const RUNNERS = new Map<string | undefined, { readonly runner: KnownRunner; readonly fileKey?: string }>([
  ["vitest", { runner: "vitest", fileKey: "vitest.configFile" }],
  ["jest", { runner: "jest", fileKey: "jest.configFile" }],
  ["mocha", { runner: "mocha", fileKey: "mochaOptions.config" }],
  ["tap", { runner: "node" }],
]);

/** The options whose nested keys are separate settings. */
const NESTED_OPTIONS = ["commandRunner", "jest", "mochaOptions", "mutator", "tap", "thresholds", "vitest"];

/**
 * Converts the StrykerJS `options`, read from `file`, to a configuration. Its notice lists the settings that were used
 * and those that have no effect. Only the settings that probe uses are validated.
 */
export function convertStrykerOptions(file: string, options: unknown): Result.Result<ProbeConfig, ProbeError> {
  const failWithInvalidConfig = (cause: string) =>
    Result.fail(
      new ProbeError({
        code: "invalid-config",
        message: `Cannot read ${file}: ${cause}`,
        next: "Correct it, or add a probe.config.json, which probe reads instead.",
      }),
    );
  if (!Predicate.isObject(options))
    return failWithInvalidConfig("it must hold an object of options, or export one by default");
  const settings = flattenOptions(options);
  const usedKeys = new Set<string>();
  const readSetting = <A>(key: string, { schema, expected }: { schema: Schema.Codec<A>; expected: string }) => {
    const value = settings.get(key);
    if (value === undefined) return Result.succeed(undefined);
    usedKeys.add(key);
    return Schema.is(schema)(value) ? Result.succeed<A>(value) : failWithInvalidConfig(`"${key}" must be ${expected}`);
  };

  return Result.gen(function* () {
    const patterns = yield* readSetting("mutate", STRING_LIST);
    const testRunner = yield* readSetting("testRunner", STRING);
    const { runner, fileKey } = RUNNERS.get(testRunner) ?? {};
    const runnerFile = fileKey === undefined ? undefined : yield* readSetting(fileKey, STRING);
    const usesCommandRunner = testRunner === undefined || testRunner === "command";
    const configuredCommand = usesCommandRunner ? yield* readSetting("commandRunner.command", STRING) : undefined;
    const command = configuredCommand ?? (testRunner === "command" ? "npm test" : undefined);
    if (runner === undefined && !usesCommandRunner) usedKeys.delete("testRunner");
    const excluded = (yield* readSetting("mutator.excludedMutations", STRING_LIST)) ?? [];
    const isStrykerMutator = (name: string): boolean => OPERATOR_SETS.get("stryker")!.includes(name);
    const minScore = yield* readSetting("thresholds.break", SCORE);

    const unusedSettings = [
      ...[...settings.keys()].filter((key) => !usedKeys.has(key)),
      ...excluded.filter((name) => !isStrykerMutator(name)).map((name) => `"${name}" in mutator.excludedMutations`),
    ];
    const message = [
      `Read ${file}${usedKeys.size > 0 ? ` for ${[...usedKeys].join(", ")}` : ""}.`,
      ...(unusedSettings.length > 0 ? [`These settings have no effect: ${unusedSettings.join(", ")}.`] : []),
    ].join(" ");
    return {
      mutate: { ...(runner && { runner }), ...(command && { command }), ...(minScore !== undefined && { minScore }) },
      stryker: {
        patterns,
        excludedMutations: excluded.filter(isStrykerMutator),
        runnerConfig: runner && runnerFile ? { runner, file: runnerFile } : undefined,
      },
      notices: [{ kind: "settings", message }],
    } satisfies ProbeConfig;
  });
}

/** Returns the settings by dotted key, without comment keys and `null` values. */
function flattenOptions(options: Readonly<Record<string, unknown>>): Map<string, unknown> {
  const entries = Object.entries(options).flatMap(([key, value]): Array<[string, unknown]> =>
    NESTED_OPTIONS.includes(key) && Predicate.isObject(value)
      ? Object.entries(value).map(([innerKey, innerValue]) => [`${key}.${innerKey}`, innerValue])
      : [[key, value]],
  );
  return new Map(entries.filter(([key, value]) => value !== null && !/^\$schema$|_comment$/.test(key)));
}
