import { availableParallelism } from "node:os";
import * as Effect from "effect/Effect";
import { checkOptions } from "../../core/options/check-options.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { evalRunFlags } from "../../core/options/eval-flags.ts";
import type { Run } from "../../core/eval/model/run.ts";
import type { FlagValues } from "../../core/options/flag.ts";
import { parseShard } from "../../core/options/shard.ts";
import { resolveWorkingDirectory, resolveInputPath, type WorkingDirectoryOptions } from "./working-directory.ts";

/** The flags of `probe eval run`, in camel case. */
export interface EvaluateOptions extends WorkingDirectoryOptions, FlagValues<typeof evalRunFlags> {}

/** More concurrent agents than this tend to exceed a provider's rate limit. */
const MAX_DEFAULT_JOBS = 4;

/**
 * Runs the trials of a suite, and saves the run.
 *
 * @param suite The path of the suite file.
 * @param options The working directory, and the flags of `probe eval run`.
 * @returns The `run`, and in `folder` the directory where it is saved. A failed trial is a result, not an error.
 */
export const evaluate: (
  suite: string,
  options?: EvaluateOptions,
) => Effect.Effect<{ readonly run: Run; readonly folder: string }, ProbeError> = Effect.fn("evaluate")(function* (
  suite: string,
  options: EvaluateOptions = {},
) {
  const flags = yield* Effect.fromResult(checkOptions(evalRunFlags, options));
  const cwd = yield* resolveWorkingDirectory(options);
  const { task: tasks = [], tag: tags = [], target: targets = [], repeats } = flags;
  const { runEvalSuite: runSuite } = yield* Effect.promise(() => import("../eval/run/run.ts"));
  return yield* runSuite({
    cwd,
    file: resolveInputPath(options, cwd, suite),
    selection: { tasks, tags, targets, ...(repeats && { repeats }) },
    shard: flags.shard === undefined ? undefined : yield* Effect.fromResult(parseShard(flags.shard)),
    jobs: flags.jobs ?? Math.min(MAX_DEFAULT_JOBS, availableParallelism()),
    resume: flags.resume,
    keep: flags.keep ?? false,
    inPlace: flags.inPlace ?? false,
  });
});
