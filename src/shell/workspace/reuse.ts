import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import type { Project } from "../project/project.ts";
import { type ResettableCopy, type CopyOptions, createCopy, WorkspaceFactory } from "./copy.ts";

interface PooledCopy extends ResettableCopy {
  readonly project: Project;
  readonly options: CopyOptions;
  readonly remove: Effect.Effect<void>;
}

/**
 * Runs `job` with a `WorkspaceFactory` that resets a released copy for the next request, which is much cheaper than
 * removing it and copying again. The copies are removed when the scope closes.
 */
export function withCopyReuse<A, E, R>(job: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Scope.Scope> {
  return Effect.flatMap(Effect.scope, (outerScope) => {
    const idleCopies: PooledCopy[] = [];
    const createPooledCopy = (project: Project, options: CopyOptions) =>
      Effect.gen(function* () {
        const scope = yield* Scope.fork(outerScope);
        const copy = yield* Scope.provide(createCopy(project, options), scope);
        return { ...copy, project, options, remove: Scope.close(scope, Exit.void) };
      });
    const create: WorkspaceFactory["create"] = (project, options) =>
      Effect.gen(function* () {
        const idleCopy = idleCopies.pop();
        const isReusable = idleCopy?.project === project && areOptionsEqual(idleCopy.options, options);
        if (!isReusable) yield* idleCopy?.remove ?? Effect.void;
        const pooledCopy = isReusable
          ? yield* Effect.as(idleCopy.reset, idleCopy)
          : yield* createPooledCopy(project, options);
        yield* Effect.addFinalizer((exit) =>
          Exit.isSuccess(exit) ? Effect.sync(() => idleCopies.push(pooledCopy)) : pooledCopy.remove,
        );
        return pooledCopy.workspace;
      });
    return Effect.provideService(job, WorkspaceFactory, { create });
  });
}

function areOptionsEqual(left: CopyOptions, right: CopyOptions): boolean {
  return (
    left.overlay === right.overlay && JSON.stringify([left.copy, left.env]) === JSON.stringify([right.copy, right.env])
  );
}
