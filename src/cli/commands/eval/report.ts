import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { evalReportFlags } from "../../../core/options/eval-flags.ts";
import { parseEvalReportFormat } from "../../../core/report/eval/formats.ts";
import { toRunJson } from "../../../core/report/eval/json.ts";
import { formatRunText } from "../../../core/report/eval/text.ts";
import { escapeControlCharacters, joinParagraphs } from "../../../core/text/format.ts";
import { renderRun, writePredictions, writeReport } from "../../../shell/eval/run/report.ts";
import { openRun } from "../../../shell/eval/run/store.ts";
import { getRelativePath } from "../../../shell/platform/paths.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import { isInteractive } from "../../output/print.ts";
import type { CliResult } from "../../output/result.ts";

/**
 * Prints the report, or the paths of the files that it was written to. The format `swe-bench` is always written to
 * files, and `html` is if stdout is a terminal.
 */
export const handleEvalReport: CliHandler<typeof evalReportFlags> = Effect.fn("handleEvalReport")(function* (
  { operands, flags },
  { isJson },
) {
  const cwd = process.cwd();
  const format = yield* Effect.fromResult(parseEvalReportFormat(flags.format ?? (isJson ? "json" : "text")));
  const saved = yield* openRun(operands[0]!, cwd);
  const outputPath = flags.out === undefined ? undefined : path.resolve(cwd, flags.out);
  if (format === "swe-bench") {
    const files = yield* writePredictions(saved, outputPath ?? path.join(saved.folder, "swe-bench"));
    return createFileListResult(cwd, files);
  }
  const report = yield* renderRun(saved, format);
  const isHtmlOnTerminal = format === "html" && isInteractive(process.stdout);
  const file = outputPath ?? (isHtmlOnTerminal ? path.join(saved.folder, "report.html") : undefined);
  if (file !== undefined) return yield* Effect.as(writeReport(file, report), createFileListResult(cwd, [file]));
  return {
    exitCode: 0,
    toText: (style) => (format === "text" ? formatRunText(saved.run, style) : report),
    toJson: () => (format === "text" || format === "json" ? toRunJson(saved.run) : { format, report }),
  } satisfies CliResult;
});

function createFileListResult(cwd: string, absolutePaths: ReadonlyArray<string>): CliResult {
  const files = absolutePaths.map((file) => getRelativePath(cwd, file));
  const lines =
    files.length > 0 ? files.map(escapeControlCharacters) : ["The run has no measured trial, so no file was written."];
  return { exitCode: 0, toText: () => joinParagraphs([lines]), toJson: () => ({ files }) };
}
