import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { FlagValues } from "../../core/options/flag.ts";
import type { mergeFlags } from "../../core/options/mutate-flags.ts";
import type { MutationResult } from "../../core/mutation/model/result.ts";
import { checkAnyMutantExecuted } from "../../core/mutation/cold/unloaded.ts";
import { parseReportFormats } from "../../core/report/mutation/formats.ts";
import { evaluateMutationGate } from "../../core/report/mutation/gate.ts";
import { formatGithubAnnotations } from "../../core/report/mutation/github.ts";
import { createMutationSummaryJson } from "../../core/report/mutation/json.ts";
import { normalizeResult } from "../../core/report/mutation/normalize-result.ts";
import { createErrorJson } from "../../core/report/shared/error-details.ts";
import { formatMutationSummary } from "../../core/report/mutation/terminal.ts";
import { PROBE_VERSION } from "../../core/api/version.ts";
import { checkReportDirectory, writeReports } from "../../shell/mutation/reports/write-reports.ts";
import { type CliResult, relativizeErrorPaths } from "../output/result.ts";

/**
 * Validates the report settings, so that an invalid one fails before any test runs. Returns a function that writes the
 * reports of a run and returns the command's result. Its `projectPath` is the run's working directory, relative to the
 * root of the repository.
 */
export const createReporter = Effect.fn("createReporter")(function* (
  cwd: string,
  { minScore, out, format = [] }: FlagValues<typeof mergeFlags>,
) {
  const formats = yield* Effect.fromResult(parseReportFormats(format));
  yield* checkReportDirectory(cwd, out);
  return Effect.fn("reportRun")(function* (unsortedResult: MutationResult, projectPath: string) {
    const result = yield* Effect.fromResult(checkAnyMutantExecuted(normalizeResult(unsortedResult)));
    const run: Parameters<typeof writeReports>[0] = {
      result,
      minScore,
      directory: projectPath,
      version: PROBE_VERSION,
    };
    const writeResult = yield* Effect.result(writeReports(run, formats, cwd, out));
    const paths = Result.getOrUndefined(writeResult);
    // The summary is printed even if the reports cannot be written, since it is then the only record of the run.
    const writeError = Result.isFailure(writeResult) ? relativizeErrorPaths(writeResult.failure) : undefined;
    const gateResult = evaluateMutationGate(result, minScore);
    return {
      exitCode: writeError ? 2 : gateResult.exitCode,
      error: writeError ?? gateResult.error,
      annotations: formats.includes("github") ? formatGithubAnnotations(run) : undefined,
      toText: (style) => formatMutationSummary(result, minScore, paths?.html, style),
      toJson: () => ({
        ...createMutationSummaryJson(result, minScore, paths?.json ?? null),
        ...(writeError && createErrorJson(writeError)),
      }),
    } satisfies CliResult;
  });
});
