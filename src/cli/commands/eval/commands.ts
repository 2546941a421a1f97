import {
  DEFAULT_SUITE_DIRECTORY,
  evalAuditFlags,
  evalCompareFlags,
  evalGateFlags,
  evalReportFlags,
  evalRunFlags,
} from "../../../core/options/eval-flags.ts";
import { defineCommand, defineCommandGroup } from "../../arguments/define-command.ts";

const RUN_SYNTAX = "A run is named by its id or the path of its directory.";

export const evalCommand = defineCommandGroup("eval", "Run coding agents on a task suite, and compare runs", [
  defineCommand("run", {
    summary: "Run each task against each target, and grade it",
    notes: ["A suite is a YAML or JSON file. It exits 0 only when every trial passed."],
    operands: ["SUITE"],
    operandHint: "probe eval init writes one to start from.",
    flags: evalRunFlags,
    resumeHint: "To run the trials that are left, add --resume with the id that stderr gives. With none, run it again.",
    loadHandler: async () => (await import("./run.ts")).handleEvalRun,
  }),
  defineCommand("init", {
    summary: "Write a working suite to start from",
    notes: [`DIR defaults to ${DEFAULT_SUITE_DIRECTORY}. No file is overwritten.`],
    operands: ["[DIR]"],
    loadHandler: async () => (await import("./init.ts")).handleEvalInit,
  }),
  defineCommand("validate", {
    summary: "List every error in a suite, and run nothing",
    notes: ["It exits 2 for an invalid suite, as probe eval run does."],
    operands: ["SUITE"],
    loadHandler: async () => (await import("./validate.ts")).handleEvalValidate,
  }),
  defineCommand("audit", {
    summary: "Test each task's grader without running a target",
    notes: ["Doing nothing must fail, the solution must pass, and its mutants must fail.", "It exits 1 for a finding."],
    operands: ["SUITE"],
    flags: evalAuditFlags,
    loadHandler: async () => (await import("./audit.ts")).handleEvalAudit,
  }),
  defineCommand("report", {
    summary: "Print a saved run in a format of your choice",
    notes: [RUN_SYNTAX],
    operands: ["RUN"],
    operandHint: RUN_SYNTAX,
    flags: evalReportFlags,
    loadHandler: async () => (await import("./report.ts")).handleEvalReport,
  }),
  defineCommand("compare", {
    summary: "Test whether one run is better than another",
    notes: [RUN_SYNTAX, "RUN:TARGET names one target of a run.", "It exits 1 for worse, and 2 for incomparable."],
    operands: ["BASELINE", "CANDIDATE"],
    operandHint: RUN_SYNTAX,
    flags: evalCompareFlags,
    loadHandler: async () => (await import("./compare.ts")).handleEvalCompare,
  }),
  defineCommand("gate", {
    summary: "Fail if a run misses a threshold or got worse",
    notes: [RUN_SYNTAX, "It exits 1 for a missed threshold or worse, and 2 for incomparable."],
    operands: ["CANDIDATE"],
    operandHint: RUN_SYNTAX,
    flags: evalGateFlags,
    loadHandler: async () => (await import("./compare.ts")).handleEvalGate,
  }),
  defineCommand("merge", {
    summary: "Merge the shards of a run into one run",
    notes: [RUN_SYNTAX],
    operands: ["RUN..."],
    operandHint: "Name the id or directory of each shard: probe eval merge shards/*",
    operandErrorCode: "no-run",
    loadHandler: async () => (await import("./merge.ts")).handleEvalMerge,
  }),
]);
