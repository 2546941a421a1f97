// The commands that compare saved runs: `probe eval compare` and `probe eval gate`.
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { type ComparisonSide, selectTargetSide } from "../../../core/eval/analysis/compare-sides.ts";
import { compareRuns, getComparisonExitCode } from "../../../core/eval/analysis/compare.ts";
import { evaluateGate } from "../../../core/eval/analysis/gate.ts";
import type { evalCompareFlags, evalGateFlags } from "../../../core/options/eval-flags.ts";
import { formatComparisonText, formatGateText } from "../../../core/report/eval/comparison.ts";
import { openRun } from "../../../shell/eval/run/store.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import type { CliResult } from "../../output/result.ts";

export const handleEvalCompare: CliHandler<typeof evalCompareFlags> = Effect.fn("handleEvalCompare")(function* ({
  operands,
  flags,
}) {
  const [baseline, candidate] = yield* Effect.forEach(operands, loadComparisonSide);
  const comparison = compareRuns(baseline!, candidate!, flags.vary ?? []);
  return {
    exitCode: getComparisonExitCode(comparison),
    toText: (style) => formatComparisonText(comparison, style),
    toJson: () => comparison,
  } satisfies CliResult;
});

export const handleEvalGate: CliHandler<typeof evalGateFlags> = Effect.fn("handleEvalGate")(function* ({
  operands,
  flags,
}) {
  if (flags.vary !== undefined && flags.baseline === undefined) {
    const message = "Cannot use --vary: there is no baseline to differ from";
    return yield* new ProbeError({ code: "invalid-flag", message, next: "Add --baseline RUN, or leave out --vary." });
  }
  const candidate = yield* loadComparisonSide(operands[0]!);
  const baseline = flags.baseline === undefined ? undefined : yield* loadComparisonSide(flags.baseline);
  const result = evaluateGate(candidate, baseline && compareRuns(baseline, candidate, flags.vary ?? []));
  return {
    exitCode: result.exitCode,
    toText: (style) => formatGateText(result, style),
    toJson: () => result,
  } satisfies CliResult;
});

/** Loads `RUN` or `RUN:TARGET`. The whole of `reference` is tried as a run first, since a path can contain a colon. */
function loadComparisonSide(reference: string): Effect.Effect<ComparisonSide, ProbeError> {
  const cwd = process.cwd();
  const [, runName, target] = /^(.+):([^:/\\]+)$/s.exec(reference) ?? [];
  return openRun(reference, cwd).pipe(
    Effect.map(({ run }) => ({ run })),
    Effect.catchIf(
      ({ code }) => code === "no-run" && target !== undefined,
      () => Effect.flatMap(openRun(runName!, cwd), ({ run }) => Effect.fromResult(selectTargetSide(run, target!))),
    ),
  );
}
