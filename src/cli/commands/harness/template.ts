// The commands that apply a template: `probe harness stamp`, `adopt` and `upgrade`.
import * as Effect from "effect/Effect";
import { parseTokenAssignments } from "../../../core/harness/template/tokens.ts";
import type { adoptFlags, stampFlags, upgradeFlags } from "../../../core/options/harness-flags.ts";
import { createUpgradeJson, formatUpgradeSummary } from "../../../core/report/harness/upgrade.ts";
import { stampHarness, upgradeHarness } from "../../../shell/api/template.ts";
import type { HarnessUpgradeResult } from "../../../shell/harness/upgrade/upgrade.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import type { CliResult } from "../../output/result.ts";

export const handleHarnessStamp: CliHandler<typeof stampFlags> = Effect.fn("handleHarnessStamp")(function* ({
  operands,
  flags,
}) {
  const [template, directory] = operands;
  const values = yield* Effect.fromResult(parseTokenAssignments(flags.set ?? []));
  return createPlanResult(yield* stampHarness(template!, directory!, { values }));
});

export const handleHarnessAdopt: CliHandler<typeof adoptFlags> = Effect.fn("handleHarnessAdopt")(function* ({
  operands,
  flags,
}) {
  const { set = [], dryRun = false } = flags;
  const cwd = process.cwd();
  const values = yield* Effect.fromResult(parseTokenAssignments(set));
  const { adoptTemplate: adopt } = yield* Effect.promise(() => import("../../../shell/harness/upgrade/stamp.ts"));
  return createPlanResult(yield* adopt(operands[0]!, { root: cwd, cwd, tokenValues: values, dryRun }), { dryRun });
});

export const handleHarnessUpgrade: CliHandler<typeof upgradeFlags> = Effect.fn("handleHarnessUpgrade")(function* ({
  operands,
  flags,
}) {
  const { set = [], dryRun = false, diff = false } = flags;
  const values = yield* Effect.fromResult(parseTokenAssignments(set));
  return createPlanResult(yield* upgradeHarness({ template: operands[0], values, dryRun }), { dryRun, diff });
});

/** Returns the report of `plan`, with exit code 1 if it leaves a conflict unresolved. */
function createPlanResult(
  { plan, preservedIn }: HarnessUpgradeResult,
  { dryRun = false, diff = false } = {},
): CliResult {
  return {
    exitCode: plan.tracked.conflicts.size > 0 ? 1 : 0,
    toText: (style) => formatUpgradeSummary(plan, { dryRun, diff, preservedIn }, style),
    toJson: () => createUpgradeJson(plan, { dryRun, preservedIn }),
  };
}
