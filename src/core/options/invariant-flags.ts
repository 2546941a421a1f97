import type { FlagDeclarations } from "./flag.ts";
import { mutateFlags } from "./mutate-flags.ts";

const { jobs, runner, command, cold, env, copy, allowWrite } = mutateFlags;

/** The flags of `probe invariants`. */
export const invariantFlags = {
  write: { kind: "boolean", description: "Record the verdicts in .probe/invariants.json" },
  check: { kind: "boolean", description: "Check that record for freshness, and run no tests" },
  jobs,
  runner,
  command,
  cold,
  env,
  copy,
  allowWrite,
} as const satisfies FlagDeclarations;
