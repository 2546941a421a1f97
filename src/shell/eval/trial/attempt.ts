import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findForbiddenPaths, computePatchMetrics } from "../../../core/eval/grading/patch.ts";
import { getMutationMetrics, mergeAttemptMetrics } from "../../../core/eval/grading/outcome-rules.ts";
import type { TrialAttempt, TrialMetrics, ObservedIdentity } from "../../../core/eval/model/trial.ts";
import { appendOutputTail } from "../../../core/eval/grading/command-check.ts";
import {
  type TrialEvidence,
  shouldGradeWorkspace,
  isSolved,
  decideTrialVerdict,
} from "../../../core/eval/grading/verdict.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { tryFileOperation, failIfDiskFull } from "../../platform/file-operations.ts";
import { writeAtomic } from "../../platform/atomic-write.ts";
import { type InitialTrialState, recordInitialState } from "./initial-state.ts";
import { createTrialDirectories, setUpWorkspace } from "./workspace.ts";
import { ensureDirectory } from "../../platform/file-tree.ts";
import type { TaskFixture } from "../fixture/fixture.ts";
import type { TrialContext } from "./trial-context.ts";
import { undoTampering } from "./protected-files.ts";
import { saveMaskedCopy } from "../files/masked-files.ts";
import { capturePatch } from "../snapshot/patch.ts";
import type { PreparedTarget } from "./prepare-target.ts";
import { runTarget } from "./target.ts";
import { overlayHiddenFiles, runChecks, type GradingContext } from "./verify.ts";

/** Only the head and tail of a longer transcript are saved. */
const MAX_TRANSCRIPT_BYTES = 16 * 1024 * 1024;

export interface AttemptPlan extends Omit<TrialContext, "workspace" | "stateDirectory"> {
  readonly fixture: TaskFixture;
  readonly preparedTarget: PreparedTarget;
  /** Keeps the workspace on disk. The state directory, which may contain credentials, is always removed. */
  readonly keep: boolean;
  /** Absolute paths in an existing directory. */
  readonly outputPaths: { readonly patch: string; readonly transcript: string };
}

/** The observations from which an attempt's verdict is computed. */
interface AttemptEvidence extends Omit<TrialEvidence, "assertions">, TrialMetrics {
  readonly observed: ObservedIdentity;
  readonly transient?: boolean;
  readonly transcriptFile?: string;
  readonly patchFile?: string | undefined;
}

/** Runs a target on a task once, in a fresh workspace, and saves its patch and transcript with secrets masked. */
export function runAttempt(plan: AttemptPlan): Effect.Effect<TrialAttempt & { readonly kept?: string }, ProbeError> {
  return Effect.gen(function* () {
    const { fixture, preparedTarget, keep, outputPaths, ...baseContext } = plan;
    const context = { ...baseContext, ...(yield* createTrialDirectories(fixture, keep)) };
    const snapshot = yield* setUpWorkspace(fixture, preparedTarget.target, context);
    const initialState =
      "failure" in snapshot ? snapshot : yield* recordInitialState(context, snapshot, fixture.inPlace !== undefined);
    let evidence: AttemptEvidence;
    if ("failure" in initialState) {
      evidence = { targetStatus: "setup_failed", detail: initialState.failure, metrics: {}, sources: {}, observed: {} };
    } else {
      const targetRun = yield* runTarget(preparedTarget, context);
      const gradingContext = {
        fixture,
        target: preparedTarget.target,
        context,
        transcriptFile: targetRun.transcriptFile,
      };
      evidence = {
        ...targetRun,
        detail: targetRun.detail && appendOutputTail(targetRun.detail, targetRun.stderr, context.secrets),
      };
      if (shouldGradeWorkspace(targetRun.targetStatus))
        evidence = yield* gradeWorkspace(gradingContext, initialState, evidence);
    }
    const verdict = decideTrialVerdict({ ...evidence, assertions: context.task.verify.assertions });
    if (verdict.outcome !== "pass") yield* failIfDiskFull(context.workspace);
    yield* saveTrialText(evidence.patchFile, outputPaths.patch, context.secrets, Infinity);
    yield* saveTrialText(evidence.transcriptFile, outputPaths.transcript, context.secrets, MAX_TRANSCRIPT_BYTES);

    const { metrics, sources, observed, transient } = evidence;
    const maskMetricNames = <T>(entries: Array<[string, T]>) =>
      Object.fromEntries(
        entries.map(([name, value]) => [maskSecrets(name, name.startsWith("grader.") ? context.secrets : []), value]),
      );
    return {
      ...verdict,
      metrics: maskMetricNames(Object.entries(metrics)),
      sources: maskMetricNames(Object.entries(sources)),
      observed: Object.fromEntries(
        Object.entries(observed).map(([name, value]) => [name, maskSecrets(value, context.secrets)]),
      ),
      ...(transient === undefined ? {} : { transient }),
      ...(keep && fixture.inPlace === undefined ? { kept: context.workspace } : {}),
    };
  }).pipe(Effect.scoped);
}

/** If the target left the workspace unreadable, this trial fails and the run continues. */
function gradeWorkspace(
  gradingContext: GradingContext,
  { snapshot, protectedFiles, mutationGrader }: InitialTrialState,
  targetEvidence: AttemptEvidence,
): Effect.Effect<AttemptEvidence, ProbeError> {
  return Effect.gen(function* () {
    const { context } = gradingContext;
    const { forbidPaths, assertions } = context.task.verify;
    const patchResult = yield* tryFileOperation("open the workspace", () => ensureDirectory(context.workspace)).pipe(
      Effect.andThen(capturePatch(snapshot, context.scratchDirectory, context.secrets)),
      Effect.zip(protectedFiles ? undoTampering(protectedFiles, context.workspace) : Effect.succeed(undefined)),
      Effect.result,
    );
    if (Result.isFailure(patchResult))
      return {
        ...targetEvidence,
        detail: targetEvidence.detail ?? maskSecrets(patchResult.failure.message, context.secrets),
      };
    const [patch, tampered] = patchResult.success;
    const runMutationGrading = mutationGrader && (yield* mutationGrader);
    yield* overlayHiddenFiles(context);
    const { metrics: graderMetrics, observed, ...checks } = yield* runChecks(gradingContext);
    const forbidden = findForbiddenPaths(patch, forbidPaths).map((file) => maskSecrets(file, context.secrets));
    const testGrade = runMutationGrading && (yield* runMutationGrading);
    const mutationMetrics = getMutationMetrics(testGrade?.score);
    const findings = {
      ...checks,
      forbidden,
      tampered: tampered && maskSecrets(tampered, context.secrets),
      mutation: testGrade?.check,
    };
    const solved = isSolved(findings, { ...graderMetrics, ...mutationMetrics }, assertions);
    return {
      ...targetEvidence,
      gradingResults: findings,
      patchFile: patch.file,
      ...mergeAttemptMetrics(
        graderMetrics,
        targetEvidence,
        { ...computePatchMetrics(patch), ...mutationMetrics },
        solved,
      ),
      observed: { ...observed, ...targetEvidence.observed },
    };
  });
}

/** If `sourceFile` is missing, writes an empty file to replace that of an earlier attempt. */
function saveTrialText(
  sourceFile: string | undefined,
  destinationFile: string,
  secrets: ReadonlyArray<string>,
  maxBytes: number,
): Effect.Effect<void, ProbeError> {
  return Effect.suspend(() =>
    sourceFile !== undefined && fs.existsSync(sourceFile)
      ? saveMaskedCopy(sourceFile, destinationFile, secrets, maxBytes)
      : writeAtomic(destinationFile, ""),
  );
}
