import type { MutationResult } from "../../mutation/model/result.ts";
import {
  countStatuses,
  getScoreExitCode,
  isLost,
  computeScore,
  countCaughtAndUncaught,
} from "../../mutation/model/score.ts";
import { formatShard } from "../../options/shard.ts";
import { formatDuration, formatCount } from "../../text/format.ts";

/** The last lines of a summary. */
export interface MutationTotals {
  /** For example `9 mutants in 1.2s on vitest 4.1.12: 8 Killed, 1 Survived`. The runner's name is unescaped. */
  readonly run: string;
  readonly score: number | undefined;
  /** For example `(8 of 9 caught, 0 ignored), meeting the minimum of 80%`. */
  readonly scoreDetails: string;
  /** Sentences on what determines the exit code besides the score. */
  readonly remarks: ReadonlyArray<string>;
}

/** Describes the counts and the score of a run. `minScore` does not apply to a shard. */
export function describeTotals(
  { mutants, runner, durationMs, shard }: MutationResult,
  minScore: number | undefined,
): MutationTotals {
  const counts = countStatuses(mutants);
  const nonZeroCounts = Object.entries(counts).filter(([, count]) => count > 0);
  const statuses = nonZeroCounts.map(([status, count]) => `${count} ${status}`).join(", ");
  const { caught, uncaught } = countCaughtAndUncaught(counts);
  const percent = computeScore(counts);
  const hasThreshold = minScore !== undefined && percent !== undefined && shard === undefined;
  const thresholdText = hasThreshold
    ? `, ${getScoreExitCode(counts, minScore) === 1 ? "below" : "meeting"} the minimum of ${minScore}%`
    : "";
  const lostCount = mutants.filter(isLost).length;
  const runnerText = mutants.length > counts.Ignored ? ` on ${runner}` : "";
  return {
    run: `${formatCount(mutants.length, "mutant")} in ${formatDuration(durationMs)}${runnerText}${statuses && `: ${statuses}`}`,
    score: percent,
    scoreDetails: `(${caught} of ${caught + uncaught} caught, ${counts.Ignored} ignored)${thresholdText}`,
    remarks: [
      ...(lostCount > 0
        ? [`Edited or deleted tests no longer catch ${formatCount(lostCount, "mutant")}, which fails the run.`]
        : []),
      ...(shard
        ? [`This is shard ${formatShard(shard)}. probe merge joins the shards, and passes or fails the run.`]
        : []),
    ],
  };
}
