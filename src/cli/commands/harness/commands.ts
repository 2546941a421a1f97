import { adoptFlags, checkFlags, resolveFlags, stampFlags, upgradeFlags } from "../../../core/options/harness-flags.ts";
import { defineCommand, defineCommandGroup } from "../../arguments/define-command.ts";

const TEMPLATE_SYNTAX = "A template is a directory, URL#ref[:subdirectory], or npm:PACKAGE@VERSION.";
const NO_OPERAND_HINT = "Run it at the project's root.";

export const harnessCommand = defineCommandGroup("harness", "Lock the files that check a project, and upgrade them", [
  defineCommand("stamp", {
    summary: "Create a project from a template",
    notes: [TEMPLATE_SYNTAX, "DIR must be empty or not exist."],
    operands: ["TEMPLATE", "DIR"],
    flags: stampFlags,
    loadHandler: async () => (await import("./template.ts")).handleHarnessStamp,
  }),
  defineCommand("adopt", {
    summary: "Start tracking a template in an existing project",
    notes: [TEMPLATE_SYNTAX, "Missing files are added. Owned files that differ are backed up, then replaced."],
    operands: ["TEMPLATE"],
    flags: adoptFlags,
    loadHandler: async () => (await import("./template.ts")).handleHarnessAdopt,
  }),
  defineCommand("lock", {
    summary: "Lock the current content of files: tests, CI, graders",
    notes: [
      "A directory matches every file in it. Quote a glob, so that new files match too.",
      "Lock a path again to approve a change to it.",
    ],
    operands: ["GLOB..."],
    operandHint: 'Name the files to lock, as in probe harness lock "test/**".',
    loadHandler: async () => (await import("./lock.ts")).handleHarnessLock,
  }),
  defineCommand("check", {
    summary: "Check that the locked files are intact",
    notes: ["It writes nothing. It exits 1 for a change, a conflict or no lock.", "It exits 2 for a corrupt lock."],
    operandHint: NO_OPERAND_HINT,
    flags: checkFlags,
    loadHandler: async () => (await import("./check.ts")).handleHarnessCheck,
  }),
  defineCommand("upgrade", {
    summary: "Merge the template's changes with yours",
    notes: [
      "TEMPLATE defaults to the latest version of the project's template.",
      "It exits 1 until probe harness resolve has resolved every conflict.",
    ],
    operands: ["[TEMPLATE]"],
    flags: upgradeFlags,
    loadHandler: async () => (await import("./template.ts")).handleHarnessUpgrade,
  }),
  defineCommand("resolve", {
    summary: "Resolve the conflicts of an upgrade",
    notes: ["With no flag, the current content of the file is the resolution."],
    operands: ["PATH..."],
    operandHint: "probe harness check lists the conflicts.",
    flags: resolveFlags,
    loadHandler: async () => (await import("./recovery.ts")).handleHarnessResolve,
  }),
  defineCommand("undo", {
    summary: "Revert the last upgrade",
    notes: ["Files that you have edited since are not changed."],
    operandHint: NO_OPERAND_HINT,
    loadHandler: async () => (await import("./recovery.ts")).handleHarnessUndo,
  }),
]);
