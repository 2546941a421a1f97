import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { mergeShardRuns } from "../../../core/eval/run/merge.ts";
import type { Trial } from "../../../core/eval/model/trial.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { removeTree } from "../../platform/file-tree.ts";
import { allocateRun, openRun, type SavedRun, saveHeader, saveTrial, getTrialTextPaths } from "./store.ts";

/** Merges the saved runs `names` into a new run with copies of their trials and texts. Removes it on failure. */
export const mergeRuns = Effect.fn("mergeRuns")(function* (
  names: ReadonlyArray<string>,
  cwd: string,
): Effect.fn.Return<SavedRun, ProbeError, Scope.Scope> {
  const parts = yield* Effect.forEach(names, (name) => openRun(name, cwd));
  const { directory, ...name } = yield* Effect.acquireRelease(allocateRun(cwd), (allocated, exit) =>
    Exit.isSuccess(exit)
      ? Effect.void
      : Effect.ignore(tryFileOperation("remove the run", () => removeTree(allocated.directory))),
  );
  const run = yield* Effect.fromResult(
    mergeShardRuns(
      parts.map((part) => part.run),
      name,
    ),
  );
  for (const part of parts) {
    for (const trial of part.run.trials) {
      yield* saveTrial(directory, trial);
      yield* tryFileOperation(`copy the texts of ${part.run.id}`, () => copyTrialTexts(trial, part.folder, directory));
    }
  }
  yield* saveHeader(directory, run);
  return { run, folder: directory };
}, Effect.scoped);

function copyTrialTexts(trial: Trial, sourceDirectory: string, destinationDirectory: string): void {
  const [sources, copies] = [getTrialTextPaths(sourceDirectory, trial), getTrialTextPaths(destinationDirectory, trial)];
  for (const kind of ["patch", "transcript"] as const) {
    if (fs.lstatSync(sources[kind], { throwIfNoEntry: false })?.isFile())
      fs.copyFileSync(sources[kind], copies[kind], fs.constants.COPYFILE_EXCL);
  }
}
