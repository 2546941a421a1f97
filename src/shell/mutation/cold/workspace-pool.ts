import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { WithheldInputs } from "../../../core/mutation/cold/cold-run.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import type { Project } from "../../project/project.ts";
import { type CopyOptions, copyProject, type Workspace } from "../../workspace/copy.ts";
import { CopyIsolation } from "../../workspace/isolation.ts";
import { disableTypeChecks } from "../runners/build.ts";

export interface WorkspacePool {
  /** Runs `use` on a clean copy that nothing else uses meanwhile. `use` must undo its own calls of `write`. */
  readonly withWorkspace: <A>(
    use: (workspace: Workspace) => Effect.Effect<A, ProbeError>,
  ) => Effect.Effect<A, ProbeError>;
  /** Returns what the copies lack. It is empty until the first has been made. */
  readonly describeWithheld: () => WithheldInputs;
}

/** Opens a pool of copies that last as long as the scope. A copy is made only when all others are in use. */
export const openWorkspacePool = Effect.fnUntraced(function* (
  project: Project,
  runner: Runner,
  options: CopyOptions,
): Effect.fn.Return<WorkspacePool, never, Scope.Scope> {
  // `--verify` asks for copies after the job that provided the isolation has returned.
  const createCopy = copyProject(project, options).pipe(
    Effect.tap((workspace) => disableTypeChecks(workspace, runner)),
    Scope.provide(yield* Effect.scope),
    Effect.provideService(CopyIsolation, yield* CopyIsolation),
  );
  const idle: Workspace[] = [];
  let first: Workspace | undefined;
  return {
    withWorkspace: Effect.fnUntraced(function* (use) {
      const reused = idle.pop();
      const workspace = yield* reused === undefined ? createCopy : Effect.as(reused.restore(), reused);
      first ??= workspace;
      const result = yield* use(workspace);
      // After a failure or an interruption the copy may still hold a mutant, so it is not reused.
      idle.push(workspace);
      return result;
    }),
    describeWithheld: () => first?.describeWithheld() ?? { env: [], otherEnv: 0, files: [] },
  };
});
