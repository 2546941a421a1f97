import * as path from "node:path";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { lockDirectory } from "../../platform/directory-lock.ts";

/** Locks the run in `directory`, so that no other process adds trials until the scope closes or this process dies. */
export function lockRun(directory: string): Effect.Effect<void, ProbeError, Scope.Scope> {
  return lockDirectory({
    directory,
    action: `lock the run ${path.basename(directory)}`,
    createLockedError: (pid, name) =>
      new ProbeError({
        code: "run-in-progress",
        message: `Cannot resume ${path.basename(directory)}: process ${pid} is running it`,
        next: `Wait for it to end. If that process is not probe, delete ${name} in the run's directory.`,
      }),
  });
}
