import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../src/core/errors/probe-error.ts";
import { audit, checkHarness, evaluate, invariants, mutate, stampHarness, upgradeHarness } from "../../src/index.ts";

/** Returns options as an untyped caller passes them. `cwd` does not exist, so that no job can start. */
const createUntypedOptions = (options: object) => ({ cwd: "no such directory", ...options });

it.effect.each<[string, Effect.Effect<unknown, ProbeError>, string]>([
  ["target", mutate(createUntypedOptions({ target: ["a"] })), "Did you mean targets?"],
  ["shard", mutate(createUntypedOptions({ shard: "1/2" })), "Its options are cwd, "],
  ["check", invariants(createUntypedOptions({ check: true })), "Its options are cwd, "],
  ["targets", evaluate("suite.yaml", createUntypedOptions({ targets: ["a"] })), "Did you mean target?"],
  ["job", audit("suite.yaml", createUntypedOptions({ job: 1 })), "Did you mean jobs?"],
  ["agains", checkHarness(createUntypedOptions({ agains: "a" })), "Did you mean against?"],
  ["value", stampHarness("a", "b", createUntypedOptions({ value: {} })), "Did you mean values?"],
  ["dryrun", upgradeHarness(createUntypedOptions({ dryrun: true })), "Did you mean dryRun?"],
  ["no such directory", mutate(createUntypedOptions({ other: undefined })), "Set cwd to the path of a directory."],
])("a job fails with invalid-option for %s", ([name, job, next]) =>
  Effect.gen(function* () {
    expect(yield* Effect.flip(job)).toMatchObject({
      code: "invalid-option",
      message: expect.stringContaining(name),
      next: expect.stringContaining(next),
    });
  }),
);
