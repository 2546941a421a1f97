import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { formatCellName } from "../../../core/report/eval/run-progress.ts";
import { checkIdentityUnchanged, planRun, type EvalRunOptions } from "../../../core/eval/run/plan.ts";
import { listSuiteWarnings } from "../../../core/eval/suite/warnings.ts";
import type { Cell } from "../../../core/eval/model/trial.ts";
import { Notices, Progress } from "../../platform/progress.ts";
import { runAttempt } from "../trial/attempt.ts";
import { lockRun } from "./run-lock.ts";
import { prepareFixture } from "../fixture/fixture.ts";
import { computeRunIdentity } from "./identity.ts";
import { allocateRun, findRun, openRun, type SavedRun, saveHeader, getTrialTextPaths } from "./store.ts";
import { loadSuite } from "../suite/load-suite.ts";
import { prepareTarget } from "../trial/prepare-target.ts";
import { runTrials } from "./trials.ts";

export interface RunSuiteOptions extends EvalRunOptions {
  readonly cwd: string;
  /** The suite's file. */
  readonly file: string;
  readonly jobs: number;
  readonly keep: boolean;
  /** The ID or directory of a run to resume. */
  readonly resume: string | undefined;
}

/** Runs a suite, or resumes an earlier run of it. All validation happens before a run is saved or changed. */
export const runEvalSuite = Effect.fn("runEvalSuite")(function* (
  options: RunSuiteOptions,
): Effect.fn.Return<SavedRun, ProbeError, Scope.Scope> {
  const { cwd, jobs, keep, inPlace, resume } = options;
  const [{ report }, { tell }] = [yield* Progress, yield* Notices];
  const loaded = yield* loadSuite(options.file);
  const resumed = resume === undefined ? undefined : yield* lockAndOpenRun(resume, cwd);
  const { suite, header } = yield* Effect.fromResult(planRun(loaded.suite, options, resumed?.run));
  yield* Effect.forEach(listSuiteWarnings(suite), (warning) => tell(`Warning: ${warning}`));

  const targets = yield* Effect.forEach(suite.matrix.targets, prepareTarget);
  const tasks = yield* Effect.forEach(suite.tasks, (task, done) =>
    report({ phase: "Preparing workspaces", done, total: suite.tasks.length }).pipe(
      Effect.andThen(prepareFixture(loaded, task, { inPlace })),
      Effect.map((fixture) => ({ task, fixture })),
    ),
  );
  const identity = yield* computeRunIdentity(loaded, tasks, targets);
  if (resumed !== undefined) yield* Effect.fromResult(checkIdentityUnchanged(resumed.run, identity));

  const { id, startedAt, directory } = resumed
    ? { ...resumed.run, directory: resumed.folder }
    : yield* Effect.tap(allocateRun(cwd), (allocated) => lockRun(allocated.directory));
  const run = { id, startedAt, ...header, identity, trials: resumed?.run.trials ?? [] };
  yield* saveHeader(directory, run);
  const resumeHint = `The trials that have ended are saved. To run the rest, add --resume ${resume ?? id}`;
  yield* Effect.addFinalizer((exit) => (Exit.isSuccess(exit) ? Effect.void : tell(resumeHint)));

  const { maxTrialCostUsd } = suite.matrix;
  const sharedPlan = {
    loaded,
    keep,
    maxCostUsd: maxTrialCostUsd,
    secrets: targets.flatMap((preparedTarget) => preparedTarget.secrets),
  };
  const taskById = new Map(tasks.map((entry) => [entry.task.id, entry]));
  const runCellAttempt = (cell: Cell) =>
    Effect.gen(function* () {
      const preparedTarget = targets.find(({ target }) => target.id === cell.target)!;
      const cellPlan = {
        ...taskById.get(cell.task)!,
        preparedTarget,
        repeat: cell.repeat,
        outputPaths: getTrialTextPaths(directory, cell),
      };
      const { kept: keptWorkspace, ...result } = yield* runAttempt({ ...sharedPlan, ...cellPlan });
      if (keptWorkspace !== undefined) yield* tell(`Kept the workspace of ${formatCellName(cell)}: ${keptWorkspace}`);
      return result;
    });
  return {
    run: yield* runTrials(
      { run, folder: directory },
      { runAttempt: runCellAttempt, jobs, maxTrialCostUsd, hasFreshWorkspaces: !inPlace },
    ),
    folder: directory,
  };
}, Effect.scoped);

/** Locks first, so that no other process can add trials after they are read. */
function lockAndOpenRun(name: string, cwd: string) {
  return findRun(name, cwd).pipe(Effect.flatMap(lockRun), Effect.andThen(openRun(name, cwd)));
}
