import { formatShard } from "../../options/shard.ts";
import { formatDollars } from "./numbers.ts";
import { formatTableLines } from "./text.ts";
import { formatCount, truncateText, createTerminalStyle } from "../../text/format.ts";
import { sumNumbers } from "../../collections/sum.ts";
import { getCellKey, listCells } from "../../eval/run/matrix.ts";
import type { Run } from "../../eval/model/run.ts";
import type { Cell, Trial } from "../../eval/model/trial.ts";

type TargetCounts = Readonly<Record<Trial["outcome"] | "planned" | "chargedUsd", number>>;

/** The progress of a run. Its size depends on the numbers of targets and jobs, not of trials. */
export interface RunProgress {
  readonly countsByTarget: ReadonlyMap<string, TargetCounts>;
  readonly running: ReadonlyArray<Cell>;
  /** The number of trials finished since the run started or resumed. */
  readonly finishedCount: number;
}

/** Returns the progress of `run` before its pending trials start. */
export function createRunProgress(run: Run): RunProgress {
  const planned = listCells(run).length / run.targets.length;
  const countsByTarget = run.targets.map((target): [string, TargetCounts] => {
    const trials = run.trials.filter((trial) => trial.target === target);
    const countOutcome = (outcome: Trial["outcome"]): number =>
      trials.filter((trial) => trial.outcome === outcome).length;
    const chargedUsd = sumNumbers(trials.map((trial) => trial.chargedUsd));
    return [target, { planned, pass: countOutcome("pass"), fail: countOutcome("fail"), unmeasured: 0, chargedUsd }];
  });
  return { countsByTarget: new Map(countsByTarget), running: [], finishedCount: 0 };
}

export function withTrialStarted(progress: RunProgress, cell: Cell): RunProgress {
  return { ...progress, running: [...progress.running, cell] };
}

/** Records the finished `trial`. `newChargeUsd` excludes what it was charged before the run resumed. */
export function withTrialFinished(
  { countsByTarget, running, finishedCount }: RunProgress,
  trial: Trial,
  newChargeUsd: number,
): RunProgress {
  const counts = countsByTarget.get(trial.target)!;
  const next = { ...counts, [trial.outcome]: counts[trial.outcome] + 1, chargedUsd: counts.chargedUsd + newChargeUsd };
  const others = running.filter((cell) => getCellKey(cell) !== getCellKey(trial));
  return {
    countsByTarget: new Map(countsByTarget).set(trial.target, next),
    running: others,
    finishedCount: finishedCount + 1,
  };
}

/** Returns the totals as `detail`, and terminal `rows` for each target and each running trial. */
export function formatRunProgress({ countsByTarget, running }: RunProgress): { detail: string; rows: string[] } {
  const sumCounts = (key: keyof TargetCounts): number =>
    sumNumbers([...countsByTarget.values()].map((counts) => counts[key]));
  const hasCost = sumCounts("chargedUsd") > 0;
  const detail = [
    sumCounts("fail") > 0 && `${sumCounts("fail")} failed`,
    sumCounts("unmeasured") > 0 && `${sumCounts("unmeasured")} unmeasured`,
    hasCost && formatDollars(sumCounts("chargedUsd")),
  ];
  const table = [
    ["Target", "Done", "Passed", "Failed", "Unmeasured", ...(hasCost ? ["Charged"] : [])],
    ...Array.from(countsByTarget, ([target, { planned, pass, fail, unmeasured, chargedUsd }]) => [
      truncateText(target, 24),
      `${pass + fail + unmeasured}/${planned}`,
      ...[pass, fail, unmeasured].map(String),
      ...(hasCost ? [formatDollars(chargedUsd)] : []),
    ]),
  ];
  const rows = [
    ...formatTableLines(table, createTerminalStyle(false)),
    ...running.map((cell) => `Running ${formatCellName(cell)}`),
  ];
  return { detail: detail.filter(Boolean).join(", "), rows };
}

/** Formats a cell as `fix-window for careful, repeat 2`. */
export function formatCellName({ task, target, repeat }: Cell): string {
  return `${task} for ${target}, repeat ${repeat}`;
}

/** Formats the message printed before the first trial: how many trials are `pending`, and how many are `covered`. */
export function formatRunStartMessage(
  run: Run,
  { pending, covered, spentUsd }: Readonly<Record<"pending" | "covered" | "spentUsd", number>>,
  maxTrialCostUsd = 0,
): string {
  const trialCount = listCells(run).length;
  const dimensions = [
    formatCount(run.tasks.length, "task"),
    formatCount(run.targets.length, "target"),
    formatCount(run.repeats, "repeat"),
  ];
  const matrix = `${run.shard ? `shard ${formatShard(run.shard)} of ` : ""}${dimensions.join(" x ")}`;
  const trials = `Run ${run.id}: ${pending < trialCount ? `${pending} left of ` : ""}${formatCount(trialCount, "trial")} (${matrix}).`;
  if (run.maxCostUsd === undefined) return `${trials} No budget is set.`;
  const budget = `${run.shard ? "This shard's" : "The"} budget of ${formatDollars(run.maxCostUsd)}`;
  const spentText = spentUsd > 0 ? `, less ${formatDollars(spentUsd)} spent,` : "";
  const coverageText = `covers ${covered === pending ? "all " : ""}${covered} at ${formatDollars(maxTrialCostUsd)} each`;
  if (covered === pending) return `${trials} ${budget}${spentText} ${coverageText}.`;
  const suffix =
    covered > 0 ? ", and more if they cost less" : ": a task starts only if it is covered for every target";
  return `${trials} ${budget}${spentText} ${coverageText}${suffix}.`;
}
