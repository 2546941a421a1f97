import { availableParallelism } from "node:os";
import type { ProbeConfig, MutateConfig } from "../../core/config/config.ts";
import { mergeSettings } from "../../core/options/mutate-flags.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";

/**
 * Returns the engine's options from `flags`, falling back to `config`. The mutant selection keeps its defaults, except
 * for what a StrykerJS configuration sets. An operator in `flags.operators` is never excluded.
 */
export function resolveEngineOptions(cwd: string, config: ProbeConfig, flags: MutateConfig): MutationRunOptions {
  const {
    jobs = availableParallelism(),
    runner,
    command,
    cold = false,
    env = [],
    copy = [],
    allowWrite = [],
  } = mergeSettings(config.mutate ?? {}, flags);
  const excludedMutations = config.stryker?.excludedMutations?.filter((name) => !flags.operators?.includes(name));
  const selection = { targets: [], exclude: [], operators: [], only: [], ...config.stryker, excludedMutations };
  return { ...selection, cwd, verify: 0, jobs, runner, command, cold, env, copy, allowWrite };
}

/** Declares a list option of the library that has no flag, such as `targets`. */
export const OPERAND_LIST = { kind: "list", placeholder: "", description: "" } as const;
