import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { AuditTrial } from "../../../core/eval/audit/audit.ts";
import type { LoadedSuite, EvalTarget, EvalTask } from "../../../core/eval/model/suite.ts";
import { quoteShellArgument } from "../../../core/posix-shell/words.ts";
import { findEventPath, type GuardEvent } from "../../../core/sandbox/protocol.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import type { Sandbox } from "../../platform/sandbox.ts";
import { writeAtomic } from "../../platform/atomic-write.ts";
import { scopedTempDirectory } from "../../platform/temp-directory.ts";
import { runAttempt } from "../trial/attempt.ts";
import type { TaskFixture } from "../fixture/fixture.ts";
import type { GraderGuard } from "../trial/trial-context.ts";
import { prepareTarget } from "../trial/prepare-target.ts";

/** The target that graders see during an audit. */
export const AUDIT_TARGET: EvalTarget = { id: "audit", args: [], env: [], home: [] };

/** A task with everything that its audit trials need. */
export interface AuditContext {
  readonly loaded: LoadedSuite;
  readonly task: EvalTask;
  readonly fixture: TaskFixture;
  readonly sandbox: Sandbox;
}

/** Substitutes for a target's changes: `directory` is overlaid on the workspace, then `edit` rewrites one file. */
export interface AuditSubmission {
  readonly directory?: string;
  readonly edit?: { readonly file: string; readonly text: string };
}

/**
 * Grades a submission in a normal trial, and saves nothing. With `edit`, which is a mutant, graders may write outside
 * the trial only where they did without one, and never in the suite or the workspace's source.
 */
export function gradeSubmission(
  { sandbox, ...auditContext }: AuditContext,
  { directory, edit }: AuditSubmission,
  repeat = 1,
): Effect.Effect<AuditTrial & { readonly blockedPath?: string }, ProbeError> {
  return Effect.gen(function* () {
    const scratchDirectory = yield* scopedTempDirectory;
    const editedFile = path.join(scratchDirectory, "edited");
    if (edit) yield* writeAtomic(editedFile, edit.text);
    // Unlike cp, tar replaces an existing symlink instead of writing through it.
    const commands = [
      directory === undefined ? "true" : `tar -C ${quoteShellArgument(directory)} -cf - . | tar -xmf -`,
      ...(edit ? [`cp -f ${quoteShellArgument(editedFile)} ${quoteShellArgument(`./${edit.file}`)}`] : []),
    ];
    const preparedTarget = yield* prepareTarget({ ...AUDIT_TARGET, command: commands.join(" && ") });
    const outputPaths = {
      patch: path.join(scratchDirectory, "patch"),
      transcript: path.join(scratchDirectory, "transcript"),
    };
    const events: GuardEvent[] = [];
    const protectedPaths = edit ? yield* listSourcePaths(auditContext) : [];
    const graderGuard: GraderGuard = {
      confine: (writablePaths) => ({
        ...sandbox.confine({ writablePaths, protectedPaths }),
        mutated: edit !== undefined,
      }),
      onEvents: (newEvents) => void events.push(...newEvents),
    };
    const plan = {
      ...auditContext,
      graderGuard,
      preparedTarget,
      repeat,
      secrets: preparedTarget.secrets,
      keep: false,
      outputPaths,
    };
    const { outcome, reason, detail } = yield* runAttempt(plan);
    const blockedPath = findEventPath(events, "blocked-write");
    return { outcome, reason, detail, ...(blockedPath !== undefined && { blockedPath }) };
  }).pipe(Effect.scoped);
}

/** Returns the real paths of the suite's directory and of the one that the task's workspace is copied from. */
function listSourcePaths({
  loaded,
  task: { workspace },
}: Omit<AuditContext, "sandbox">): Effect.Effect<string[], ProbeError> {
  const directories = [
    loaded.directory,
    ...("path" in workspace ? [path.resolve(loaded.directory, workspace.path)] : []),
  ];
  return tryFileOperation(`open ${loaded.directory}`, () =>
    directories.map((directory) => fs.realpathSync.native(directory)),
  );
}
