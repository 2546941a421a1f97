import type { Run } from "../../eval/model/run.ts";
import type { Trial } from "../../eval/model/trial.ts";

/**
 * Groups the measured trials into one SWE-bench predictions file for each target and repeat. File names contain no path
 * separator.
 */
export function groupPredictionFiles({ trials }: Run): Array<{ name: string; trials: Trial[] }> {
  const measured = trials.filter(({ outcome }) => outcome !== "unmeasured");
  return Array.from(Map.groupBy(measured, getFileName), ([name, group]) => ({ name, trials: group }));
}

/** Formats one prediction. The model name is the target id, because two targets may use the same model. */
export function formatPredictionLine({ task, target }: Trial, patch: string): string {
  return `${JSON.stringify({ instance_id: task, model_name_or_path: target, model_patch: patch })}\n`;
}

function getFileName({ target, repeat }: Trial): string {
  const escapedTarget = target.replaceAll(
    /[^\p{L}\p{N}_.-]/gu,
    (character) => `%${character.codePointAt(0)!.toString(16)}%`,
  );
  return `${escapedTarget}.${repeat}.jsonl`;
}
