import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { WorkspacePatch } from "../../../core/eval/grading/patch.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { fileContainsAny } from "../files/file-listing.ts";
import { type BaselineRepository, findIgnoredFiles, runIsolatedGit } from "./baseline-repository.ts";
import { readFileStats, type FileStats, type ChangedPaths, diffFileStats } from "./file-stats.ts";

/** The state of a workspace before its target started. */
export interface WorkspaceSnapshot {
  readonly workspace: string;
  readonly baseline: BaselineRepository;
  readonly fileStats: FileStats;
}

/**
 * Compares a workspace with its snapshot, and writes the patch, if any, in `scratchDirectory`. Ignores the workspace's
 * own `.git`, and runs git only if a file changed. A binary file that contains one of `secrets` is counted but omitted
 * from the patch, because git's binary encoding cannot be masked.
 */
export function capturePatch(
  { workspace, baseline, fileStats }: WorkspaceSnapshot,
  scratchDirectory: string,
  secrets: ReadonlyArray<string>,
): Effect.Effect<WorkspacePatch & { readonly file?: string }, ProbeError> {
  return Effect.gen(function* () {
    const action = `take the patch of ${workspace}`;
    const { written, removed, ignored } = yield* partitionChangedPaths(
      baseline,
      fileStats,
      yield* readFileStats(workspace),
    );
    if (written.length + removed.length === 0) return { bytes: 0, files: [], ignored };

    const objectDirectory = path.join(scratchDirectory, "changes");
    yield* tryFileOperation(action, () => fs.mkdirSync(objectDirectory, { recursive: true }));
    const [indexFile, patchFile] = [path.join(objectDirectory, "index"), path.join(objectDirectory, "patch")];
    yield* tryFileOperation(action, () =>
      fs.copyFileSync(path.join(baseline.gitDir, "index"), indexFile, fs.constants.COPYFILE_EXCL),
    );
    const env = {
      GIT_INDEX_FILE: indexFile,
      GIT_OBJECT_DIRECTORY: objectDirectory,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: path.join(baseline.gitDir, "objects"),
    };
    const location = { gitDir: baseline.gitDir, workTree: workspace, env };
    const runDiff = (...args: string[]) =>
      runIsolatedGit(location, ["diff-index", "--cached", "--no-renames", ...args]);
    if (removed.length > 0)
      yield* runIsolatedGit(location, ["update-index", "--force-remove", "-z", "--stdin"], removed);
    if (written.length > 0)
      yield* runIsolatedGit(location, ["update-index", "--add", "--replace", "-z", "--stdin"], written);

    const changes = (yield* runDiff("--numstat", "-z", "HEAD"))
      .split("\0")
      .slice(0, -1)
      .map((line) => ({ name: line.replace(/^\S+\t\S+\t/, ""), binary: line.startsWith("-") }));
    const excludedPathspecs: string[] = [];
    for (const { name, binary } of secrets.length === 0 ? [] : changes) {
      const filePath = path.join(workspace, name);
      if (!binary || !written.includes(name) || !fs.lstatSync(filePath).isFile()) continue;
      if (yield* runInBatches(action, fileContainsAny(filePath, secrets)))
        excludedPathspecs.push(`:(exclude,literal)${name}`);
    }
    yield* runDiff("--patch", "--binary", `--output=${patchFile}`, "HEAD", "--", ...excludedPathspecs);
    const bytes = yield* tryFileOperation(action, () => fs.statSync(patchFile).size);
    return { bytes, files: changes.map(({ name }) => name), ignored, file: patchFile };
  });
}

/** Returns the paths that changed from `before` to `after`, listing separately those that `baseline` ignores. */
export function partitionChangedPaths(
  baseline: BaselineRepository,
  before: FileStats,
  after: FileStats,
): Effect.Effect<ChangedPaths & Pick<WorkspacePatch, "ignored">, ProbeError> {
  const { written, removed } = diffFileStats(before, after);
  const added = written.filter((file) => !before.has(file));
  return Effect.map(findIgnoredFiles(baseline, added), (addedIgnored) => {
    const isIncluded = (file: string) => (before.has(file) ? baseline.committed.has(file) : !addedIgnored.has(file));
    const ignored = [...written, ...removed].filter((file) => !isIncluded(file));
    return { written: written.filter(isIncluded), removed: removed.filter(isIncluded), ignored };
  });
}
