import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
import { checkOptions } from "../../core/options/check-options.ts";
import type { MutateConfig } from "../../core/config/config.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { FlagValues } from "../../core/options/flag.ts";
import { mutateFlags } from "../../core/options/mutate-flags.ts";
import type { Shard } from "../../core/mutation/model/options.ts";
import type { MutationResult, Notice } from "../../core/mutation/model/result.ts";
import { type StatusCounts, countStatuses, computeScore } from "../../core/mutation/model/score.ts";
import { checkAnyMutantExecuted } from "../../core/mutation/cold/unloaded.ts";
import { normalizeResult } from "../../core/report/mutation/normalize-result.ts";
import { loadConfig } from "../project/config.ts";
import { type MutantListing, listMutants, runMutationJob } from "../mutation/mutate.ts";
import { withTimings } from "../mutation/progress/timings.ts";
import { resolveWorkingDirectory, type WorkingDirectoryOptions } from "./working-directory.ts";
import { resolveEngineOptions, OPERAND_LIST } from "./engine-options.ts";

const CLI_ONLY_FLAGS = ["minScore", "out", "format", "list", "shard"] as const;

type MutateSettings = MutateConfig & FlagValues<typeof mutateFlags>;

/** Overrides of the `mutate` section of `probe.config.json`, except its report keys, plus `since` and `only`. */
export interface MutateOptions extends WorkingDirectoryOptions, Omit<MutateSettings, (typeof CLI_ONLY_FLAGS)[number]> {}

/** The result of `mutate`. */
export interface Mutated extends MutationResult {
  readonly counts: StatusCounts;
  /** The percentage of mutants that were caught, or `undefined` if no mutant is scored. */
  readonly score: number | undefined;
}

/**
 * Tests a project's mutants in temporary copies. Updates the verdict cache, and writes no report.
 *
 * @param options The working directory, and overrides of the configuration.
 * @returns Every mutant with its verdict, the `counts` and the `score`. A surviving mutant is a result, not an error.
 */
export const mutate: (options?: MutateOptions) => Effect.Effect<Mutated, ProbeError> = Effect.fn("mutate")(function* (
  options: MutateOptions = {},
) {
  const flags = Struct.omit(mutateFlags, CLI_ONLY_FLAGS);
  const overrides = yield* Effect.fromResult(
    checkOptions({ ...flags, targets: OPERAND_LIST, exclude: OPERAND_LIST }, options),
  );
  const { run } = yield* prepareMutation(yield* resolveWorkingDirectory(options), overrides);
  const result = yield* Effect.fromResult(checkAnyMutantExecuted(normalizeResult(yield* run)));
  const counts = countStatuses(result.mutants);
  return { ...result, counts, score: computeScore(counts) };
});

/** A mutation run with resolved settings. Nothing happens until `list` or `run` is executed. */
export interface PreparedMutationRun {
  readonly settings: MutateSettings;
  readonly list: Effect.Effect<MutantListing, ProbeError>;
  readonly run: Effect.Effect<MutationResult, ProbeError>;
}

/** Loads the configuration in `cwd`, and applies `overrides` to it. */
export function prepareMutation(
  cwd: string,
  overrides: MutateSettings,
  shard?: Shard,
): Effect.Effect<PreparedMutationRun, ProbeError> {
  return Effect.map(loadConfig(cwd), (config) => {
    const settings = { ...config.mutate, ...overrides };
    const options = {
      ...resolveEngineOptions(cwd, config, overrides),
      targets: settings.targets ?? [],
      exclude: settings.exclude ?? [],
      operators: settings.operators?.length ? settings.operators : ["all"],
      only: settings.only ?? [],
      verify: settings.verify ?? 0,
      since: settings.since,
      shard,
      cache: settings.noCache !== true,
      out: settings.out,
    };
    const addConfigNotices = <A extends { readonly notices: ReadonlyArray<Notice> }>(result: A): A => ({
      ...result,
      notices: [...(config.notices ?? []), ...result.notices],
    });
    return {
      settings,
      list: Effect.map(listMutants(options), addConfigNotices),
      run: Effect.map(
        settings.timings ? withTimings(runMutationJob(options)) : runMutationJob(options),
        addConfigNotices,
      ),
    };
  });
}
