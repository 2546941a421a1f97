import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { parseMutationReport, type StoredMutationRun } from "../../../core/report/mutation/parse-report.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { getRelativePath } from "../../platform/paths.ts";

/** Reads the runs at `path`: a report, a directory with a `mutation.json`, or a directory of such directories. */
export function readStoredRuns(cwd: string, path: string): Effect.Effect<StoredMutationRun[], ProbeError> {
  return Effect.gen(function* () {
    const files = yield* tryFileOperation(`read ${path}`, () => findReportFiles(resolve(cwd, path)));
    if (files.length === 0) {
      const problem = existsSync(resolve(cwd, path))
        ? "it holds no mutation.json"
        : "there is no such file or directory";
      const next = "Name the --out directory of each shard, or its mutation.json.";
      return yield* new ProbeError({ code: "no-report", message: `Cannot merge ${path}: ${problem}`, next });
    }
    return yield* Effect.forEach(files, (file) => {
      const name = getRelativePath(cwd, file);
      return Effect.flatMap(
        tryFileOperation(`read ${name}`, () => readTextIfExists(file) ?? ""),
        (text) => Effect.fromResult(parseMutationReport(name, text)),
      );
    });
  });
}

function findReportFiles(path: string): string[] {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  const findReportsIn = (directories: string[]) =>
    directories.map((directory) => join(path, directory, "mutation.json")).filter(existsSync);
  const own = findReportsIn([""]);
  return own.length > 0 ? own : findReportsIn(readdirSync(path).toSorted());
}
