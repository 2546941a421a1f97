import { invariantFlags } from "../../core/options/invariant-flags.ts";
import { mergeFlags, mutateFlags } from "../../core/options/mutate-flags.ts";
import { defineCommand, defineCommandGroup } from "../arguments/define-command.ts";
import { evalCommand } from "./eval/commands.ts";
import { harnessCommand } from "./harness/commands.ts";

/** The root command. The help lists the subcommands in this order. */
export const probeCommand = defineCommandGroup("probe", "probe tells you whether a passing result can be trusted", [
  defineCommand("mutate", {
    summary: "Find the changes to your code that your tests would miss",
    notes: ["Targets: a file, directory, glob, file:10-40 or file#Class.method; default all."],
    operands: ["[TARGET...]"],
    flags: mutateFlags,
    loadHandler: async () => (await import("./mutate.ts")).handleMutate,
  }),
  defineCommand("merge", {
    summary: "Merge the shards of a run into one report, and gate on it",
    notes: ["A report is a mutation.json, its directory, or the parent of such directories."],
    operands: ["REPORT..."],
    operandHint: "Name the --out directory of each shard: probe merge shard-1 shard-2.",
    operandErrorCode: "no-report",
    flags: mergeFlags,
    loadHandler: async () => (await import("./merge.ts")).handleMerge,
  }),
  defineCommand("invariants", {
    summary: "Check that a test enforces each of your business rules",
    notes: ["Declare one with /** @invariant some-id */, or in probe.config.json."],
    operands: ["[ID...]"],
    flags: invariantFlags,
    loadHandler: async () => (await import("./invariants.ts")).handleInvariants,
  }),
  evalCommand,
  harnessCommand,
]);
