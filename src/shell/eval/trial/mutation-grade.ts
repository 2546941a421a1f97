import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import {
  gradeTests,
  type OriginalMutants,
  type TestGrade,
  createUnscoredGrade,
} from "../../../core/eval/grading/mutation-grade.ts";
import type { MutationGrade } from "../../../core/eval/model/suite.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { type MutationRunOptions, createDefaultRunOptions } from "../../../core/mutation/model/options.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { listMutants, runMutationJob } from "../../mutation/mutate.ts";
import { isInside, getRelativePath } from "../../platform/paths.ts";
import { Notices, Progress } from "../../platform/progress.ts";
import type { AttemptContext } from "./workspace.ts";
import { copyFiles, type FileListingEntry, listPaths } from "../files/file-listing.ts";
import { ensureDirectory } from "../../platform/file-tree.ts";
import type { WorkspaceSnapshot } from "../snapshot/patch.ts";
import { readFileStats } from "../snapshot/file-stats.ts";

/** Configuration files that would let a monorepo package choose its own mutants and runner. */
const CONFIG_FILE_PATTERN = /(^|\/)(probe\.config\.json|\.?stryker\.conf(ig)?\.\w+)$/;

/** The outer effect captures the workspace as the target left it. The inner one grades that later. Neither fails. */
export type MutationGrader = Effect.Effect<Effect.Effect<TestGrade>>;

/** Records the mutants of the workspace before its target starts, and returns the grader for its tests. */
export function createMutationGrader(
  context: AttemptContext,
  snapshot: WorkspaceSnapshot,
  { targets, minScore }: MutationGrade,
  inPlace: boolean,
): Effect.Effect<MutationGrader> {
  const { timeoutMs } = context.task;
  const toUngradedResult = ({ message }: ProbeError) =>
    Effect.succeed(createUnscoredGrade(maskSecrets(message, context.secrets)));
  const gradeDirectory = (originals: OriginalMutants, directory: string): Effect.Effect<TestGrade> =>
    runMutationJob(createMutateOptions(directory, targets)).pipe(
      Effect.provideService(Progress, Progress.defaultValue()),
      Effect.provideService(Notices, Notices.defaultValue()),
      Effect.map(({ mutants }) => gradeTests(originals, mutants, minScore)),
      Effect.timeoutOrElse({
        duration: timeoutMs,
        orElse: () => Effect.succeed(createUnscoredGrade(`The mutants were not tested within ${timeoutMs} ms.`)),
      }),
      Effect.catch(toUngradedResult),
    );
  return Effect.map(listOriginalMutants(context.workspace, targets), (originals) =>
    Effect.match(inPlace ? Effect.succeed(context.workspace) : copyTargetWorkspace(context, snapshot), {
      onSuccess: (directory) => gradeDirectory(originals, directory),
      onFailure: toUngradedResult,
    }),
  );
}

/** Trials run concurrently, so each uses one worker. */
function createMutateOptions(cwd: string, targets: ReadonlyArray<string>): MutationRunOptions {
  return createDefaultRunOptions(cwd, targets, 1);
}

/** Lists each of `targets` separately, because one may be missing or invalid until the target has run. */
function listOriginalMutants(workspace: string, targets: ReadonlyArray<string>): Effect.Effect<OriginalMutants> {
  const negated = targets.filter((target) => target.startsWith("!"));
  const included = targets.filter((target) => !negated.includes(target));
  const listTargetMutants = (target: string) =>
    listMutants(createMutateOptions(workspace, [target, ...negated])).pipe(
      Effect.match({ onSuccess: ({ mutants }) => mutants, onFailure: () => [] }),
    );
  return Effect.map(Effect.forEach(included.length === 0 ? ["."] : included, listTargetMutants), (lists) => [
    ...new Map(lists.flat().map((mutant) => [mutant.id, mutant])).values(),
  ]);
}

/** Copies the workspace before hidden files are overlaid, with the snapshot's `.git` instead of the target's. */
function copyTargetWorkspace(
  { workspace, scratchDirectory }: AttemptContext,
  { baseline }: WorkspaceSnapshot,
): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const action = "copy the target's work";
    const copy = path.join(scratchDirectory, "work");
    const files = [...(yield* readFileStats(workspace)).keys()].filter((file) => !CONFIG_FILE_PATTERN.test(file));
    const listing = yield* runInBatches(action, listPaths(workspace, files));
    const retargetedListing = new Map(
      [...listing].map(([file, entry]) => [file, retargetLink(workspace, file, entry)]),
    );
    yield* tryFileOperation(action, () => ensureDirectory(path.join(copy, ".git")));
    yield* runInBatches(action, copyFiles(retargetedListing, copy, true));
    yield* runInBatches(action, copyFiles(baseline.repository, path.join(copy, ".git")));
    return copy;
  });
}

/** Retargets a symlink into `workspace` at the copy. Any other symlink keeps its absolute target. */
function retargetLink(workspace: string, file: string, entry: FileListingEntry): FileListingEntry {
  if (entry.kind !== "link") return entry;
  const directory = path.dirname(path.join(workspace, file));
  const target = path.resolve(directory, entry.target);
  return { kind: "link", target: isInside(workspace, target) ? getRelativePath(directory, target) || "." : target };
}
