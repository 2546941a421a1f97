import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { checkAnyMutantExecuted } from "../../core/mutation/cold/unloaded.ts";
import type { mutateFlags } from "../../core/options/mutate-flags.ts";
import { parseShard } from "../../core/options/shard.ts";
import { evaluateMutationGate } from "../../core/report/mutation/gate.ts";
import { createMutationDetailJson, createMutantListJson } from "../../core/report/mutation/json.ts";
import { formatMutationDetails, formatMutantList } from "../../core/report/mutation/terminal.ts";
import { prepareMutation } from "../../shell/api/mutate.ts";
import { getPathInRepository } from "../../shell/mutation/reports/write-reports.ts";
import type { CliHandler } from "../arguments/define-command.ts";
import type { CliResult } from "../output/result.ts";
import { createReporter } from "./reports.ts";

/** A flag overrides its key in `probe.config.json`, and operands override `targets`. */
export const handleMutate: CliHandler<typeof mutateFlags> = Effect.fn("handleMutate")(function* ({ operands, flags }) {
  const cwd = process.cwd();
  const shard = flags.shard === undefined ? undefined : yield* Effect.fromResult(parseShard(flags.shard));
  if (shard && flags.only) {
    const message = "Cannot use --shard with --only: --only writes no report to merge";
    return yield* new ProbeError({ code: "invalid-flag", message, next: "Pass one of the two." });
  }
  const overrides = operands.length > 0 ? { ...flags, targets: operands } : flags;
  const { settings, list, run } = yield* prepareMutation(cwd, overrides, shard);
  if (settings.list) {
    const listing = yield* list;
    return {
      exitCode: 0,
      toText: (style) => formatMutantList(listing, style),
      toJson: () => createMutantListJson(listing),
    } satisfies CliResult;
  }

  if (!flags.only) {
    // A shard ignores the configured formats, which apply to the merged run.
    const reportRun = yield* createReporter(cwd, shard ? { ...settings, format: flags.format } : settings);
    return yield* reportRun(yield* run, getPathInRepository(cwd));
  }
  const result = yield* Effect.fromResult(checkAnyMutantExecuted(yield* run));
  const gateResult = evaluateMutationGate(result, settings.minScore);
  return {
    exitCode: gateResult.exitCode,
    error: gateResult.error,
    toText: (style) => formatMutationDetails(result, settings.minScore, style),
    toJson: () => createMutationDetailJson(result, settings.minScore),
  } satisfies CliResult;
});
