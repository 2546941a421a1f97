import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { Trial } from "../../../core/eval/model/trial.ts";
import type { EvalReportFormat } from "../../../core/report/eval/formats.ts";
import { renderRunHtml, getArtifactByteLimit } from "../../../core/report/eval/html.ts";
import { toRunJson } from "../../../core/report/eval/json.ts";
import { renderRunJunit } from "../../../core/report/eval/junit.ts";
import { renderRunMarkdown } from "../../../core/report/eval/markdown.ts";
import { groupPredictionFiles, formatPredictionLine } from "../../../core/report/eval/swe-bench.ts";
import { formatRunText } from "../../../core/report/eval/text.ts";
import { formatJsonDocument, createTerminalStyle } from "../../../core/text/format.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { writeAtomic } from "../../platform/atomic-write.ts";
import { readTruncatedText, readTrialTexts, type SavedRun, getTrialTextPaths } from "./store.ts";

/** Renders the report of `saved` as one document in `format`, without colour. */
export function renderRun(
  saved: SavedRun,
  format: Exclude<EvalReportFormat, "swe-bench">,
): Effect.Effect<string, ProbeError> {
  const { run, folder: directory } = saved;
  switch (format) {
    case "text":
      return Effect.succeed(formatRunText(run, createTerminalStyle(false)));
    case "json":
      return Effect.succeed(formatJsonDocument(toRunJson(run)));
    case "markdown":
      return Effect.succeed(renderRunMarkdown(run));
    case "junit":
      return Effect.succeed(renderRunJunit(run));
    case "html":
      return mapTrialsInBatches(run.trials, (trial) =>
        readTrialTexts(directory, trial, getArtifactByteLimit(run.trials.length)),
      ).pipe(Effect.map((texts) => renderRunHtml(run, texts)));
  }
}

/** Writes `report` to `file`. Fails if `file` is a symlink, pipe or device, which the rename would replace. */
export function writeReport(file: string, report: string): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    const stats = yield* tryFileOperation(`write ${file}`, () => fs.lstatSync(file, { throwIfNoEntry: false }));
    if (stats === undefined || stats.isFile()) return yield* writeAtomic(file, report);
    return yield* new ProbeError({
      code: "invalid-flag",
      message: `Cannot write the report to ${file}: it is not a plain file`,
      next: "Give --out the name of a file, or leave it out and redirect the output.",
    });
  });
}

/** Writes the run's SWE-bench predictions to `outputDirectory`, and returns the file paths. */
export function writePredictions(
  { run, folder: directory }: SavedRun,
  outputDirectory: string,
): Effect.Effect<string[], ProbeError> {
  return Effect.forEach(groupPredictionFiles(run), ({ name, trials }) =>
    Effect.gen(function* () {
      const file = path.join(outputDirectory, name);
      const lines = yield* mapTrialsInBatches(trials, (trial) =>
        formatPredictionLine(trial, readTruncatedText(getTrialTextPaths(directory, trial).patch, Infinity) ?? ""),
      );
      yield* writeAtomic(file, lines.join(""));
      return file;
    }),
  );
}

function mapTrialsInBatches<A>(
  trials: ReadonlyArray<Trial>,
  read: (trial: Trial) => A,
): Effect.Effect<A[], ProbeError> {
  function* readTrials(): Generator<void, A[]> {
    const results: A[] = [];
    for (const trial of trials) yield void results.push(read(trial));
    return results;
  }
  return runInBatches("read the patches and transcripts of the run", readTrials());
}
