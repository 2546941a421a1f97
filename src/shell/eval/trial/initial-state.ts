import * as Effect from "effect/Effect";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import type { AttemptContext } from "./workspace.ts";
import type { MutationGrader } from "./mutation-grade.ts";
import { recordProtectedFiles, type ProtectedFileSnapshot } from "./protected-files.ts";
import type { WorkspaceSnapshot } from "../snapshot/patch.ts";

/** The state of a workspace recorded before its target starts. */
export interface InitialTrialState {
  readonly snapshot: WorkspaceSnapshot;
  readonly protectedFiles: ProtectedFileSnapshot | undefined;
  readonly mutationGrader: MutationGrader | undefined;
}

/** Records only what the task's checks need. Returns `failure` on an error, such as a corrupt harness lock. */
export function recordInitialState(
  context: AttemptContext,
  snapshot: WorkspaceSnapshot,
  inPlace: boolean,
): Effect.Effect<InitialTrialState | { readonly failure: string }> {
  return Effect.gen(function* () {
    const protectedFiles = yield* recordProtectedFiles(context, snapshot, inPlace);
    const { mutation } = context.task.verify;
    if (mutation === undefined) return { snapshot, protectedFiles, mutationGrader: undefined };
    const { createMutationGrader: openExaminer } = yield* Effect.promise(() => import("./mutation-grade.ts"));
    return { snapshot, protectedFiles, mutationGrader: yield* openExaminer(context, snapshot, mutation, inPlace) };
  }).pipe(
    Effect.catch(({ message, next }) =>
      Effect.succeed({ failure: maskSecrets(`${message}\n${next}`, context.secrets) }),
    ),
  );
}
