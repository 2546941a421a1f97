import * as path from "node:path";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { createSolutionMutant } from "../../../core/eval/audit/mutants.ts";
import {
  type SuiteAudit,
  MIN_SOLUTION_TRIALS,
  withoutUsageAssertions,
  isPassingTrial,
  type TaskAudit,
  withMutantTimeout,
} from "../../../core/eval/audit/audit.ts";
import { confirmsWarmKills } from "../../../core/eval/grading/outcome-rules.ts";
import { findProxySecrets } from "../../../core/eval/run/environment.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { removeIgnoredMutants } from "../../../core/mutation/ignore/ignored-mutants.ts";
import { applyMutant } from "../../../core/mutation/model/mutant.ts";
import { formatBlockedWrite, formatGuardMessages } from "../../../core/sandbox/messages.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { listSourcedMutants } from "../../../core/mutation/model/planned-mutant.ts";
import { Progress } from "../../platform/progress.ts";
import { openSandbox } from "../../platform/sandbox.ts";
import { scopedTempDirectory } from "../../platform/temp-directory.ts";
import { createTrialDirectories, setUpWorkspace } from "../trial/workspace.ts";
import { planSolution } from "./solution.ts";
import { AUDIT_TARGET, type AuditContext, gradeSubmission } from "./submission.ts";
import { findWarmKills } from "./warm-kills.ts";
import { ensureDirectory } from "../../platform/file-tree.ts";
import { overlayDirectory, prepareFixture } from "../fixture/fixture.ts";
import { loadSuite } from "../suite/load-suite.ts";

export interface SuiteAuditOptions {
  /** The suite's file. */
  readonly file: string;
  /** The maximum number of concurrent trials. */
  readonly jobs: number;
  /** Absolute paths outside a trial that graders may write when they run a mutant. */
  readonly allowWrite: ReadonlyArray<string>;
}

/** Tests the grading of each task of a suite. It starts none of the suite's targets, and saves nothing. */
export const auditEvalSuite = Effect.fn("auditEvalSuite")(function* ({
  file,
  jobs,
  allowWrite,
}: SuiteAuditOptions): Effect.fn.Return<SuiteAudit, ProbeError, Scope.Scope> {
  const loaded = yield* loadSuite(file);
  const sandbox = yield* openSandbox(allowWrite);
  const tasks = yield* Effect.forEach(loaded.suite.tasks.map(withoutUsageAssertions), (task) =>
    Effect.flatMap(prepareFixture(loaded, task, { inPlace: false }), (fixture) =>
      auditTask({ loaded, task, fixture, sandbox }, jobs),
    ),
  );
  return { suite: loaded.suite.id, tasks };
}, Effect.scoped);

const auditTask = Effect.fn("auditTask")(function* (
  auditContext: AuditContext,
  jobs: number,
): Effect.fn.Return<TaskAudit, ProbeError, Scope.Scope> {
  const { loaded, task } = auditContext;
  yield* (yield* Progress).report({ phase: `Auditing ${task.id}`, done: 0, total: 0 });
  const partialAudit = { task: task.id, nothing: yield* gradeSubmission(auditContext, {}) };
  if (task.solution === undefined) {
    return {
      ...partialAudit,
      notes: ["The task has no solution, so the checks of the solution and its mutants do not apply."],
    };
  }

  const directory = path.join(yield* scopedTempDirectory, "solution");
  yield* tryFileOperation(`copy ${task.solution}`, () => ensureDirectory(directory));
  yield* overlayDirectory(loaded, task.solution, directory);
  const repeats = Array.from({ length: Math.max(MIN_SOLUTION_TRIALS, loaded.suite.matrix.repeats) }, (_, i) => i + 1);
  const timedResults = yield* Effect.forEach(
    repeats,
    (repeat) => Effect.timed(gradeSubmission(auditContext, { directory }, repeat)),
    {
      concurrency: jobs,
    },
  );
  const solution = timedResults.map(([, result]) => result);
  if (!solution.every(isPassingTrial)) {
    return {
      ...partialAudit,
      solution,
      notes: ["The check of mutants does not apply until the solution always passes."],
    };
  }
  const limitedTask = withMutantTimeout(task, Math.max(...timedResults.map(([elapsed]) => Duration.toMillis(elapsed))));
  return {
    ...partialAudit,
    solution,
    ...(yield* auditMutants({ ...auditContext, task: limitedTask }, directory, jobs)),
  };
}, Effect.scoped);

/**
 * Also runs a full trial for one mutant that the warm engine killed. If that trial does not fail, the test runner is
 * not what grades the task, so every mutant gets a full trial.
 */
const auditMutants = Effect.fn("auditMutants")(function* (
  auditContext: AuditContext,
  directory: string,
  jobs: number,
): Effect.fn.Return<Pick<TaskAudit, "mutants" | "notes">, ProbeError, Scope.Scope> {
  const { loaded, task, fixture, sandbox } = auditContext;
  const secrets = findProxySecrets(process.env);
  const context = { loaded, task, repeat: 1, secrets, ...(yield* createTrialDirectories(fixture, false)) };
  const snapshot = yield* setUpWorkspace(fixture, AUDIT_TARGET, context);
  if ("failure" in snapshot) {
    return yield* new ProbeError({
      code: "setup-failed",
      message: `Cannot audit task ${task.id}: ${snapshot.failure}`,
      next: "It passed in earlier trials. Make the set-up repeatable, and audit again.",
    });
  }
  const { sources, notes } = yield* planSolution(context, directory);
  if (sources.length === 0) {
    const reason = "outside tests, the solution changes no JavaScript or TypeScript that can be mutated";
    return { notes: [...notes, `The check of mutants does not apply: ${reason}.`] };
  }
  const activeSources = removeIgnoredMutants(sources);
  const candidates = activeSources.flatMap(({ text, plannedMutants }) =>
    plannedMutants.map(({ mutant }) => ({ text, mutant })),
  );
  const gradeMutant = ({ text, mutant }: (typeof candidates)[number]) =>
    Effect.map(
      gradeSubmission(auditContext, { directory, edit: { file: mutant.file, text: applyMutant(text, mutant) } }),
      (results) => ({
        ...results,
        mutant: createSolutionMutant(text, mutant),
      }),
    );

  const warmResult = yield* Effect.result(findWarmKills(context, activeSources, jobs, sandbox.allowedPaths));
  const warmKills = candidates.filter(
    ({ mutant }) => Result.isSuccess(warmResult) && warmResult.success.has(mutant.id),
  );
  const sample = warmKills[0] && (yield* gradeMutant(warmKills[0]));
  const remaining = confirmsWarmKills(sample)
    ? candidates.filter((candidate) => !warmKills.includes(candidate))
    : candidates;

  const { report } = yield* Progress;
  let done = 0;
  const reportProgress = Effect.suspend(() =>
    report({ phase: `Trying mutants of ${task.id}`, done: ++done, total: remaining.length }),
  );
  const results = yield* Effect.forEach(remaining, (candidate) => Effect.tap(gradeMutant(candidate), reportProgress), {
    concurrency: jobs,
  });
  const trials = results.filter(({ blockedPath }) => blockedPath === undefined);
  const blockedReasons = results.flatMap(({ blockedPath }) =>
    blockedPath === undefined ? [] : [formatBlockedWrite(blockedPath)],
  );
  const guardNotes = formatGuardMessages(blockedReasons, sandbox.level !== "in-process");
  const fallbackNotes = Result.isFailure(warmResult)
    ? [
        `Each mutant has a trial, since the warm engine did not run. ${maskSecrets(warmResult.failure.message, secrets).split("\n")[0]}`,
      ]
    : [];
  return {
    mutants: {
      ignored: listSourcedMutants(sources).length - candidates.length + blockedReasons.length,
      killedWarm: candidates.length - remaining.length,
      trials,
    },
    notes: [...notes, ...fallbackNotes, ...guardNotes],
  };
}, Effect.scoped);
