import { aggregate } from "../../eval/analysis/aggregate.ts";
import type { Run } from "../../eval/model/run.ts";
import type { Trial } from "../../eval/model/trial.ts";
import {
  escapeControlCharacters,
  splitEscapedLines,
  joinParagraphs,
  formatCount,
  truncateText,
  truncateList,
  type TerminalStyle,
} from "../../text/format.ts";
import { summarizeRun, groupNonPassingTrials, type ReportTable, buildTargetTable, buildTaskTable } from "./summary.ts";

const MAX_TASK_ROWS = 30;
const MAX_FAILURE_GROUPS = 10;
const MAX_DETAIL_LINES = 4;

/** Formats `run` for a terminal: the non-passing trials, the pass counts by task, and the totals of each target. */
export function formatRunText(run: Run, style: TerminalStyle): string {
  const aggregates = aggregate(run);
  const failureGroups = groupNonPassingTrials(run);
  const omittedTrialCount = failureGroups.slice(MAX_FAILURE_GROUPS).flat().length;
  const omittedTaskCount = run.tasks.length - MAX_TASK_ROWS;
  return joinParagraphs([
    [`${style.bold(escapeControlCharacters(run.suite))} ${style.dim(`run ${escapeControlCharacters(run.id)}`)}`],
    failureGroups.slice(0, MAX_FAILURE_GROUPS).flatMap((trials) => formatFailureGroup(trials, style)),
    omittedTrialCount > 0 ? [`${formatCount(omittedTrialCount, "more trial")} did not pass.`] : [],
    [
      ...formatTableLines(buildTaskTable(run, aggregates, MAX_TASK_ROWS), style),
      ...(omittedTaskCount > 0 ? [`and ${formatCount(omittedTaskCount, "more task")}`] : []),
    ],
    formatTableLines(buildTargetTable(aggregates), style),
    summarizeRun(run, aggregates),
  ]);
}

/** Formats `table` with the first column left-aligned and the others right-aligned. */
export function formatTableLines(table: ReportTable, style: TerminalStyle): string[] {
  const rows = table.map((row) => row.map(escapeControlCharacters));
  const widths = rows[0]!.map((_, column) => rows.reduce((max, row) => Math.max(max, row[column]!.length), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => (column === 0 ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!)))
        .join("  "),
    )
    .map((line, index) => (index === 0 ? style.dim(line) : line));
}

function formatFailureGroup(trials: ReadonlyArray<Trial>, style: TerminalStyle): string[] {
  const { task, target, outcome, reason, detail = "" } = trials[0]!;
  const colorize = outcome === "fail" ? style.red : style.yellow;
  const lines = splitEscapedLines(detail).filter((line) => line.trim() !== "");
  return [
    `${colorize(outcome)} ${escapeControlCharacters(task)}, ${escapeControlCharacters(target)}: ${reason} in ${formatCount(trials.length, "trial")}`,
    ...truncateList(lines, MAX_DETAIL_LINES).map((line) => style.dim(`  ${truncateText(line, 200)}`)),
  ];
}
