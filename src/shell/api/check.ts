import * as Effect from "effect/Effect";
import { checkOptions } from "../../core/options/check-options.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { HarnessCheckResult } from "../../core/report/harness/check.ts";
import { resolveWorkingDirectory, type WorkingDirectoryOptions } from "./working-directory.ts";

/** The options of `checkHarness`. */
export interface CheckOptions extends WorkingDirectoryOptions {
  /** A published template to compare with as well. */
  readonly against?: string | undefined;
}

/**
 * Compares a project's files with its lock. Writes nothing.
 *
 * @param options The project's root as `cwd`, and optionally a template to compare with.
 * @returns The `status` and the files that differ. A changed file is a result; a corrupt lock is an error.
 */
export const checkHarness: (options?: CheckOptions) => Effect.Effect<HarnessCheckResult, ProbeError> = Effect.fn(
  "checkHarness",
)(function* (options: CheckOptions = {}) {
  yield* Effect.fromResult(checkOptions({}, options, ["against"]));
  const { checkProject: check } = yield* Effect.promise(() => import("../harness/check.ts"));
  return yield* check(yield* resolveWorkingDirectory(options), options.against);
});
