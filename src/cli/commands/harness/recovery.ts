// The commands that follow an upgrade: `probe harness resolve` and `undo`.
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { resolveFlags } from "../../../core/options/harness-flags.ts";
import { escapeControlCharacters, joinParagraphs, formatCount } from "../../../core/text/format.ts";
import { resolveConflicts } from "../../../shell/harness/upgrade/resolve.ts";
import { undoLastCommand } from "../../../shell/harness/upgrade/undo.ts";
import { getRelativePath } from "../../../shell/platform/paths.ts";
import type { CliHandler } from "../../arguments/define-command.ts";

export const handleHarnessResolve: CliHandler<typeof resolveFlags> = Effect.fn("handleHarnessResolve")(function* ({
  operands,
  flags,
}) {
  const { ours, theirs } = flags;
  if (ours && theirs) {
    return yield* new ProbeError({
      code: "invalid-operands",
      message: "Cannot run probe harness resolve: it takes --ours or --theirs, not both",
      next: "Write probe harness resolve PATH... [--ours|--theirs]. probe harness check lists the conflicts.",
    });
  }
  const root = process.cwd();
  const paths = operands.map((operand) => getRelativePath(root, path.resolve(operand)));
  const result = yield* resolveConflicts(root, paths, ours ? "ours" : theirs ? "theirs" : undefined);
  return {
    exitCode: 0,
    toText: () =>
      joinParagraphs([
        formatPathList(`Resolved ${formatCount(result.resolved.length, "conflict")}:`, result.resolved),
        formatPathList("Your version is preserved in:", result.preserved),
        formatPathList("Still to resolve:", result.conflicts),
      ]),
    toJson: () => result,
  };
});

export const handleHarnessUndo: CliHandler = () =>
  Effect.map(undoLastCommand(process.cwd()), (result) => ({
    exitCode: 0,
    toText: () =>
      joinParagraphs([
        [`Undid probe harness ${result.command}: ${formatCount(result.restored.length, "file")} restored.`],
        formatPathList("Edited since, and left as they are:", result.kept),
        formatPathList("Your earlier versions are preserved in:", result.preserved),
      ]),
    toJson: () => result,
  }));

/** Returns `heading` and the indented `paths`, or no lines if `paths` is empty. */
function formatPathList(heading: string, paths: ReadonlyArray<string>): string[] {
  return paths.length === 0 ? [] : [heading, ...paths.map((file) => `  ${escapeControlCharacters(file)}`)];
}
