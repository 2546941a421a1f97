import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { EvalTarget } from "../../../core/eval/model/suite.ts";
import { createCommandCheck } from "../../../core/eval/grading/command-check.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { getUserEnvironment } from "../../platform/git.ts";
import { removeTree } from "../../platform/file-tree.ts";
import type { TrialTempRoot } from "../fixture/temp-root.ts";
import { runShellCommand } from "./shell-command.ts";
import { copyFiles, overlayFiles } from "../files/file-listing.ts";
import { type TaskFixture, createInPlaceError } from "../fixture/fixture.ts";
import type { TrialContext } from "./trial-context.ts";
import { type BaselineRepository, isIgnoreFile, createBaselineRepository } from "../snapshot/baseline-repository.ts";
import { type WorkspaceSnapshot, partitionChangedPaths } from "../snapshot/patch.ts";
import { waitForCtimeTick, readFileStats } from "../snapshot/file-stats.ts";

/** Set-up may install packages, so it gets at least this long even if the task's timeout is shorter. */
const MIN_SETUP_TIMEOUT_MS = 10 * 60 * 1000;

/** Adds `scratchDirectory`, which is private to probe and is created on first write. */
export type AttemptContext = TrialContext & { readonly scratchDirectory: string };

type SetupResult = WorkspaceSnapshot | { readonly failure: string };

/** Creates a trial's empty directories. Each is removed with the scope, even if removing another fails. */
export function createTrialDirectories(
  fixture: TaskFixture,
  keep: boolean,
): Effect.Effect<Pick<AttemptContext, "workspace" | "stateDirectory" | "scratchDirectory">, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const { tempRoot } = fixture;
    const stateDirectory = yield* createTrialDirectory(tempRoot, path.join(tempRoot.directory, "state-"), false);
    const scratchDirectory = `${stateDirectory}-scratch`;
    yield* Effect.addFinalizer(() => tempRoot.discard(scratchDirectory));
    const prefix = keep ? path.join(os.tmpdir(), "probe-kept-") : path.join(tempRoot.directory, "workspace-");
    return {
      stateDirectory,
      scratchDirectory,
      workspace: fixture.inPlace ?? (yield* createTrialDirectory(tempRoot, prefix, keep)),
    };
  });
}

/** Populates the workspace, runs its set-up commands and returns its snapshot, or `failure` if a command fails. */
export function setUpWorkspace(
  fixture: TaskFixture,
  target: EvalTarget,
  context: AttemptContext,
): Effect.Effect<SetupResult, ProbeError> {
  return fixture.inPlace === undefined ? setUpCopy(fixture, target, context) : setUpInPlace(fixture, target, context);
}

function setUpCopy(
  fixture: TaskFixture & { readonly inPlace?: undefined },
  target: EvalTarget,
  context: AttemptContext,
): Effect.Effect<SetupResult, ProbeError> {
  return Effect.gen(function* () {
    const { task, workspace, scratchDirectory } = context;
    const action = `create the workspace of ${task.id}`;
    const installRepository = ({ repository }: BaselineRepository) =>
      runInBatches(
        action,
        overlayFiles(new Map([["", { kind: "directory" }], ...repository]), path.join(workspace, ".git")),
      );
    const template = yield* fixture.template(target);
    yield* runInBatches(action, copyFiles(template.listing, workspace, task.workspace.kind === "local"));
    const initialStats = yield* readFileStats(workspace);
    yield* installRepository(template.baseline);
    yield* waitForCtimeTick(initialStats, fixture.tempRoot.directory);
    if (task.workspace.setup.length === 0) return { workspace, fileStats: initialStats, baseline: template.baseline };

    const failure = yield* runSetup(target, context);
    if (failure !== undefined) return { failure };
    const fileStats = yield* readFileStats(workspace);
    const { written, removed, ignored } = yield* partitionChangedPaths(template.baseline, initialStats, fileStats);
    const baseline =
      written.length + removed.length > 0 || ignored.some(isIgnoreFile)
        ? yield* createBaselineRepository(
            scratchDirectory,
            workspace,
            [...fileStats.keys()],
            template.baseline.committed,
          )
        : template.baseline;
    yield* tryFileOperation(action, () => removeTree(path.join(workspace, ".git")));
    yield* installRepository(baseline);
    yield* waitForCtimeTick(fileStats, fixture.tempRoot.directory);
    return { workspace, fileStats, baseline };
  });
}

function setUpInPlace(
  fixture: TaskFixture & { readonly inPlace: string },
  target: EvalTarget,
  context: AttemptContext,
): Effect.Effect<SetupResult, ProbeError> {
  return Effect.gen(function* () {
    const { task, workspace, scratchDirectory } = context;
    if (target.files !== undefined)
      return yield* createInPlaceError(task, `the files of ${target.id} would overwrite yours`);
    const failure = yield* runSetup(target, context);
    if (failure !== undefined) return { failure };
    const fileStats = yield* readFileStats(workspace);
    const baseline = yield* createBaselineRepository(
      scratchDirectory,
      workspace,
      [...fileStats.keys()],
      fixture.tracked,
    );
    yield* waitForCtimeTick(fileStats, fixture.tempRoot.directory);
    return { workspace, fileStats, baseline };
  });
}

/** Returns the failure message of the first set-up command that fails, if any. */
function runSetup(
  target: EvalTarget,
  { loaded, task, repeat, workspace, secrets }: AttemptContext,
): Effect.Effect<string | undefined> {
  return Effect.gen(function* () {
    const timeoutMs = Math.max(task.timeoutMs, MIN_SETUP_TIMEOUT_MS);
    const env = {
      ...getUserEnvironment(),
      PWD: workspace,
      PROBE_SUITE_DIR: loaded.directory,
      PROBE_TASK: task.id,
      PROBE_TARGET: target.id,
      PROBE_REPEAT: String(repeat),
    };
    for (const commandLine of task.workspace.setup) {
      const result = yield* runShellCommand(commandLine, { cwd: workspace, env, timeoutMs });
      const { status, detail } = createCommandCheck(`The set-up line \`${commandLine}\``, result, timeoutMs, secrets);
      if (status !== "passed") return detail;
    }
    return undefined;
  });
}

/** With `keep`, the directory stays only if the trial completes, because otherwise its path is never reported. */
function createTrialDirectory(
  tempRoot: TrialTempRoot,
  prefix: string,
  keep: boolean,
): Effect.Effect<string, ProbeError, Scope.Scope> {
  return Effect.acquireRelease(
    tryFileOperation("create a trial's directory", () => fs.realpathSync.native(fs.mkdtempSync(prefix))),
    (directory, exit) => (keep && Exit.isSuccess(exit) ? Effect.void : tempRoot.discard(directory)),
  );
}
