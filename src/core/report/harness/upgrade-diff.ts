import { isBinary } from "../../harness/model/content.ts";
import { createPatch } from "../../harness/upgrade/patch.ts";
import type { HarnessUpgradePlan, UpgradeStep } from "../../harness/upgrade/types.ts";
import { decodeByteString } from "../../harness/template/stamp.ts";
import { escapeControlCharacters, splitEscapedLines, type TerminalStyle } from "../../text/format.ts";

/** Formats the diff of each step of a plan. Binary files and files that may contain a secret are only named. */
export function formatPlanDiff({ steps, withheld }: HarnessUpgradePlan, style: TerminalStyle): string[] {
  return steps
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .flatMap((step) => {
      const formatPlaceholder = (reason: string): string[] => [
        style.bold(`${escapeControlCharacters(step.path)} changes (${reason}).`),
      ];
      const conflictedPath = step.path.replace(/\.probe-new(?:\.\d+)?$/, "");
      if (withheld.has(step.path) || withheld.has(conflictedPath))
        return formatPlaceholder("not shown, since it contains a secret");
      if (isBinary(step.before?.content ?? "") || isBinary(step.after?.content ?? ""))
        return formatPlaceholder("binary");
      return formatStepDiff(step, style);
    });
}

function formatStepDiff({ path, before, after }: UpgradeStep, style: TerminalStyle): string[] {
  const lines = splitEscapedLines(decodeByteString(createPatch(path, before, after))).slice(0, -1);
  const bodyIndex = lines.findIndex((line) => line.startsWith("@@"));
  return lines.map((line, index) => {
    if (bodyIndex === -1 || index < bodyIndex) return style.bold(line);
    if (line.startsWith("@@")) return style.cyan(line);
    if (line.startsWith("+")) return style.green(line);
    return line.startsWith("-") ? style.red(line) : line;
  });
}
