import type { FlagDeclarations } from "./flag.ts";
import { MAX_TRIALS } from "../eval/model/suite.ts";

/** The default output directory of `probe eval init`. */
export const DEFAULT_SUITE_DIRECTORY = ".probe/eval";

/** The flags of `probe eval run`. */
export const evalRunFlags = {
  target: { kind: "list", commaSeparated: true, placeholder: "ID", description: "Only this target" },
  task: { kind: "list", commaSeparated: true, placeholder: "ID", description: "Only this task" },
  tag: { kind: "list", commaSeparated: true, placeholder: "TAG", description: "Only the tasks with this tag" },
  repeats: {
    kind: "integer",
    min: 1,
    max: MAX_TRIALS,
    placeholder: "N",
    description: "Trials of each target at each task (default: the suite's)",
  },
  jobs: { kind: "integer", min: 1, alias: "j", placeholder: "N", description: "Number of concurrent trials" },
  shard: { kind: "string", placeholder: "I/N", description: "Run shard I of N, for probe eval merge" },
  resume: { kind: "string", placeholder: "RUN", description: "Run what is missing or unmeasured in this run" },
  keep: { kind: "boolean", description: "Keep each trial's workspace" },
  inPlace: { kind: "boolean", description: "Run one trial in a local workspace itself, changing it" },
} as const satisfies FlagDeclarations;

/** The flags of `probe eval audit`. */
export const evalAuditFlags = {
  jobs: evalRunFlags.jobs,
  allowWrite: {
    kind: "list",
    placeholder: "PATH",
    description: "Let mutants write in this path outside a trial",
  },
} as const satisfies FlagDeclarations;

/** The flags of `probe eval report`. */
export const evalReportFlags = {
  format: {
    kind: "string",
    placeholder: "NAME",
    description: "text (default), json, markdown, junit, html or swe-bench",
  },
  out: { kind: "string", placeholder: "PATH", description: "The file to write, or for swe-bench the directory" },
} as const satisfies FlagDeclarations;

/** The flags of `probe eval compare`. */
export const evalCompareFlags = {
  vary: {
    kind: "list",
    commaSeparated: true,
    placeholder: "FIELD",
    description: "A run setting that may differ between the runs",
  },
} as const satisfies FlagDeclarations;

/** The flags of `probe eval gate`. */
export const evalGateFlags = {
  baseline: { kind: "string", placeholder: "RUN", description: "Also fail if the candidate is worse than this run" },
  vary: evalCompareFlags.vary,
} as const satisfies FlagDeclarations;
