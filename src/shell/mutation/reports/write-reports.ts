import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { DEFAULT_REPORT_DIRECTORY } from "../../../core/options/mutate-flags.ts";
import { type MutationReportFormat, renderReportFiles } from "../../../core/report/mutation/formats.ts";
import { renderMutationHtml } from "../../../core/report/mutation/html.ts";
import { createMutationReport } from "../../../core/report/mutation/mutation-report.ts";
import type { MutationReportContext } from "../../../core/report/mutation/report-context.ts";
import { getAssetPath } from "../../platform/assets.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { listAncestors, isInside, getRelativePath } from "../../platform/paths.ts";
import { ensureLocalDirectory, writeAtomic } from "../../platform/atomic-write.ts";

/** Where the reports are, relative to `cwd`. */
export interface ReportPaths {
  readonly json: string;
  readonly html: string;
}

/** Fails if the reports cannot be written to `out`, so that no run is wasted. It writes nothing. */
export function checkReportDirectory(
  cwd: string,
  out: string = DEFAULT_REPORT_DIRECTORY,
): Effect.Effect<void, ProbeError> {
  return Effect.try({
    try: () => {
      const existing = listAncestors(resolve(cwd, out)).find(existsSync) ?? out;
      if (!statSync(existing).isDirectory()) throw new Error(`${getRelativePath(cwd, existing)} is not a directory`);
      accessSync(existing, constants.W_OK);
    },
    catch: (error) =>
      new ProbeError({
        code: "invalid-out",
        message: `Cannot write reports to ${out}: ${(error as Error).message}`,
        next: "Name a directory that you can write to with --out.",
      }),
  });
}

/** Returns the path from the root of the git checkout to `cwd`. It is empty at the root, and outside git. */
export function getPathInRepository(cwd: string): string {
  return getRelativePath(listAncestors(cwd).find((parent) => existsSync(resolve(parent, ".git"))) ?? cwd, cwd);
}

/**
 * Writes `mutation.json`, `mutation.html` and the file of each format into `out`. Each appears whole or not at all,
 * even if another run writes there.
 */
export function writeReports(
  run: MutationReportContext,
  formats: ReadonlyArray<MutationReportFormat>,
  cwd: string,
  out: string = DEFAULT_REPORT_DIRECTORY,
): Effect.Effect<ReportPaths, ProbeError> {
  return Effect.gen(function* () {
    const [json, html] = [resolve(cwd, out, "mutation.json"), resolve(cwd, out, "mutation.html")];
    if (isInside(resolve(cwd, ".probe/local"), json)) yield* ensureLocalDirectory(cwd);
    const report = JSON.stringify(createMutationReport(run.result, run.version, run.directory));
    yield* writeAtomic(json, `${report}\n`);
    const viewer = yield* tryFileOperation("read the report viewer", () =>
      readFileSync(getAssetPath("report-viewer.js"), "utf8"),
    );
    yield* writeAtomic(html, renderMutationHtml(run.result, report, viewer));
    for (const { name, text } of renderReportFiles(run, formats)) yield* writeAtomic(resolve(cwd, out, name), text);
    return { json: getRelativePath(cwd, json), html: getRelativePath(cwd, html) };
  });
}
