import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findChangedLines } from "../../../core/eval/audit/mutants.ts";
import { isMutantChanged } from "../../../core/mutation/selection/changes.ts";
import { markIgnoredMutants } from "../../../core/mutation/ignore/mark-ignored.ts";
import { selectOperators } from "../../../core/mutation/operators/sets.ts";
import { type PlannedSource, planSource } from "../../../core/mutation/planning/plan.ts";
import { filterMutants } from "../../../core/mutation/selection/filter.ts";
import { isScript, isTestCode } from "../../../core/project/source-files.ts";
import { runInBatches, tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { loadSource } from "../../mutation/sources/load-sources.ts";
import type { AttemptContext } from "../trial/workspace.ts";
import { overlayFiles, listFiles } from "../files/file-listing.ts";
import { overlayHiddenFiles } from "../trial/verify.ts";

export interface SolutionPlan {
  /** Contains only the mutants on changed lines, including ignored ones. */
  readonly sources: ReadonlyArray<PlannedSource>;
  /** What was not mutated, and why. */
  readonly notes: ReadonlyArray<string>;
}

/**
 * Overlays `solutionDirectory` and the hidden files on a workspace that is set up, and plans the mutants of the lines
 * that the solution changes. Skips tests and files that a hidden file replaces.
 */
export function planSolution(
  context: AttemptContext,
  solutionDirectory: string,
): Effect.Effect<SolutionPlan, ProbeError> {
  return Effect.gen(function* () {
    const action = `read the solution of ${context.task.id}`;
    const listing = yield* runInBatches(action, listFiles(solutionDirectory));
    const files = [...listing].flatMap(([file, { kind }]) => (kind === "file" && !isTestCode(file) ? [file] : []));
    const readTexts = tryFileOperation(action, () =>
      files.map((file) => readTextOrEmpty(path.join(context.workspace, file))),
    );
    const originalTexts = yield* readTexts;
    yield* runInBatches(action, overlayFiles(listing, context.workspace));
    const solvedTexts = yield* readTexts;
    yield* overlayHiddenFiles(context);
    const gradedTexts = yield* readTexts;

    const operators = yield* Effect.fromResult(selectOperators(["all"]));
    const sources: PlannedSource[] = [];
    const notes: string[] = [];
    for (const [index, file] of files.entries()) {
      if (solvedTexts[index] === originalTexts[index]) continue;
      if (gradedTexts[index] !== solvedTexts[index]) notes.push(`${file} is not mutated: a hidden file replaces it.`);
      else if (!isScript(file)) notes.push(`${file} is not mutated: it is not JavaScript or TypeScript.`);
      else {
        const parsed = loadSource(context.workspace, file);
        if (Result.isFailure(parsed)) notes.push(`${parsed.failure.message} It is not mutated.`);
        else {
          const changedLinesByFile = new Map([[file, findChangedLines(originalTexts[index]!, solvedTexts[index]!)]]);
          const source = yield* Effect.fromResult(markIgnoredMutants(planSource(parsed.success, operators)));
          sources.push(
            ...filterMutants([source], (plannedMutant) =>
              isMutantChanged(plannedMutant, { lines: changedLinesByFile }),
            ),
          );
        }
      }
    }
    return { sources, notes };
  });
}

function readTextOrEmpty(file: string): string {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? readTextIfExists(file)! : "";
}
