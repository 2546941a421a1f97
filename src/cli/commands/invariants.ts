import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { hasPassingEvidence } from "../../core/invariant/evidence.ts";
import type { invariantFlags } from "../../core/options/invariant-flags.ts";
import { formatEvidenceCheck } from "../../core/report/invariant/evidence.ts";
import { invariants, type InvariantsOptions } from "../../shell/api/invariants.ts";
import { loadOwnConfig } from "../../shell/project/config.ts";
import { locateProject } from "../../shell/project/project.ts";
import type { CliHandler } from "../arguments/define-command.ts";
import type { CliResult } from "../output/result.ts";

export const handleInvariants: CliHandler<typeof invariantFlags> = ({ operands: ids, flags }) => {
  if (!flags.check) return runInvariantTests({ ...Struct.omit(flags, ["check"]), ids });
  if (!flags.write) return checkRecordedEvidence(ids);
  const message = "Cannot both check and write the evidence: --check runs no tests";
  return Effect.fail(new ProbeError({ code: "invalid-flag", message, next: "Pass --write or --check." }));
};

const checkRecordedEvidence = Effect.fn("checkRecordedEvidence")(function* (ids: ReadonlyArray<string>) {
  const cwd = process.cwd();
  const [project, config] = yield* Effect.all([locateProject(cwd), loadOwnConfig(cwd)], { concurrency: 2 });
  const { checkEvidence } = yield* Effect.promise(() => import("../../shell/invariant/evidence.ts"));
  const result = yield* checkEvidence(project, config, ids);
  return {
    exitCode: result.invariants.every((check) => check.advisory || hasPassingEvidence(check)) ? 0 : 1,
    toText: (style) => formatEvidenceCheck(result, style),
    toJson: () => result,
  } satisfies CliResult;
});

const runInvariantTests = Effect.fn("runInvariantTests")(function* (options: InvariantsOptions) {
  const result = yield* invariants(options);
  const reportModule = yield* Effect.promise(() => import("../../core/report/invariant/findings.ts"));
  return {
    exitCode: reportModule.getInvariantsExitCode(result),
    toText: (style) => reportModule.formatInvariantFindings(result, options.write === true, style),
    toJson: () => reportModule.createInvariantsJson(result),
  } satisfies CliResult;
});
