import type { Run } from "../../../core/eval/model/run.ts";
import { hasAllTrialsPassed } from "../../../core/eval/run/matrix.ts";
import { toRunJson } from "../../../core/report/eval/json.ts";
import { formatRunText } from "../../../core/report/eval/text.ts";
import type { CliResult } from "../../output/result.ts";

/** Returns the report of `run`, with exit code 0 only if every trial passed. */
export function createRunResult(run: Run): CliResult {
  return {
    exitCode: hasAllTrialsPassed(run) ? 0 : 1,
    toText: (style) => formatRunText(run, style),
    toJson: () => toRunJson(run),
  };
}
