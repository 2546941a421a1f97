import * as Effect from "effect/Effect";
import type { mergeFlags } from "../../core/options/mutate-flags.ts";
import { mergeShards } from "../../core/report/mutation/merge-shards.ts";
import { readStoredRuns } from "../../shell/mutation/reports/stored-runs.ts";
import { loadConfig } from "../../shell/project/config.ts";
import type { CliHandler } from "../arguments/define-command.ts";
import { createReporter } from "./reports.ts";

/** Reads its settings from `mutate` in `probe.config.json`. Needs no other file of the project. */
export const handleMerge: CliHandler<typeof mergeFlags> = Effect.fn("handleMerge")(function* ({ operands, flags }) {
  const cwd = process.cwd();
  const reportRun = yield* createReporter(cwd, { ...(yield* loadConfig(cwd)).mutate, ...flags });
  const runs = (yield* Effect.forEach(operands, (path) => readStoredRuns(cwd, path))).flat();
  return yield* reportRun(yield* Effect.fromResult(mergeShards(runs)), runs[0]!.directory);
});
