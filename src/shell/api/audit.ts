import { availableParallelism } from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { checkOptions } from "../../core/options/check-options.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { type SuiteAudit, type AuditFinding, listAuditFindings } from "../../core/eval/audit/audit.ts";
import { evalAuditFlags } from "../../core/options/eval-flags.ts";
import type { FlagValues } from "../../core/options/flag.ts";
import { resolveWorkingDirectory, resolveInputPath, type WorkingDirectoryOptions } from "./working-directory.ts";

/** The flags of `probe eval audit`, in camel case. */
export interface AuditOptions extends WorkingDirectoryOptions, FlagValues<typeof evalAuditFlags> {}

/**
 * Tests the graders of a suite. Starts no target and saves nothing.
 *
 * @param suite The path of the suite file.
 * @param options The working directory, and the flags of `probe eval audit`.
 * @returns The audit of each task, and all `findings`. A weak grader is a finding, not an error.
 */
export const audit: (
  suite: string,
  options?: AuditOptions,
) => Effect.Effect<SuiteAudit & { readonly findings: ReadonlyArray<AuditFinding> }, ProbeError> = Effect.fn("audit")(
  function* (suite: string, options: AuditOptions = {}) {
    const { jobs = availableParallelism(), allowWrite = [] } = yield* Effect.fromResult(
      checkOptions(evalAuditFlags, options),
    );
    const { auditEvalSuite: auditSuite } = yield* Effect.promise(() => import("../eval/audit/audit.ts"));
    const cwd = yield* resolveWorkingDirectory(options);
    const allowedPaths = allowWrite.map((file) => path.resolve(cwd, file));
    const result = yield* auditSuite({ file: resolveInputPath(options, cwd, suite), jobs, allowWrite: allowedPaths });
    return { ...result, findings: result.tasks.flatMap(listAuditFindings) };
  },
);
