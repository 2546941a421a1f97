import { aggregate } from "../../eval/analysis/aggregate.ts";
import type { Run } from "../../eval/model/run.ts";
import type { Trial } from "../../eval/model/trial.ts";
import { formatCodeSpan } from "../mutation/markdown.ts";
import { joinParagraphs, formatCount } from "../../text/format.ts";
import {
  buildMetricTable,
  summarizeRun,
  groupNonPassingTrials,
  type ReportTable,
  buildTargetTable,
  buildTaskTable,
} from "./summary.ts";

/** Four sections of this length fit in a GitHub comment, whose limit is 65,536 characters. */
const MAX_SECTION_LENGTH = 15_000;
const MAX_TASK_ROWS = 100;

/** Renders a summary for a pull request comment or a CI job page. User text appears only in code spans. */
export function renderRunMarkdown(run: Run): string {
  const aggregates = aggregate(run);
  const renderSection = (title: string, lines: ReadonlyArray<string>, headerLineCount: number) =>
    lines.length > headerLineCount ? [[`### ${title}`], ...truncateSection(lines)] : [];
  return joinParagraphs([
    [`## Eval of ${formatCodeSpan(run.suite)}`],
    [`Run ${formatCodeSpan(run.id)}. ${summarizeRun(run, aggregates).join(" ")}`],
    ...truncateSection(renderTable(buildTargetTable(aggregates), String)),
    ...renderSection("Passes by task", renderTable(buildTaskTable(run, aggregates, MAX_TASK_ROWS), renderCodeCell), 2),
    run.tasks.length > MAX_TASK_ROWS
      ? [`The table leaves out ${formatCount(run.tasks.length - MAX_TASK_ROWS, "task")}.`]
      : [],
    ...renderSection("Trials that did not pass", groupNonPassingTrials(run).map(renderFailureGroup), 0),
    ...renderSection("Metrics", renderTable(buildMetricTable(aggregates), renderCodeCell), 2),
  ]);
}

function truncateSection(lines: ReadonlyArray<string>): string[][] {
  let remainingLength = MAX_SECTION_LENGTH;
  const shown = lines.filter((line) => (remainingLength -= line.length + 1) >= 0);
  const omittedCount = lines.length - shown.length;
  return [
    shown,
    omittedCount > 0 ? [`${formatCount(omittedCount, "more line")} did not fit. The HTML report has everything.`] : [],
  ];
}

function renderTable([header = [], ...rows]: ReportTable, renderHeading: (text: string) => string): string[] {
  const renderRow = (cells: ReadonlyArray<string>): string => `| ${cells.join(" | ")} |`;
  return [
    renderRow(header.map((cell, column) => (column === 0 ? cell : renderHeading(cell)))),
    renderRow(header.map((_, column) => (column === 0 ? "---" : "--:"))),
    ...rows.map((row) => renderRow(row.map((cell, column) => (column === 0 ? renderCodeCell(cell) : cell)))),
  ];
}

/** Replaces `|` with its Unicode escape: it ends a cell even in a code span, and parsers disagree on `\|`. */
function renderCodeCell(text: string): string {
  return formatCodeSpan(text.replaceAll("|", "\\u007c"));
}

function renderFailureGroup(trials: ReadonlyArray<Trial>): string {
  const { task, target, outcome, reason, detail = "" } = trials[0]!;
  const cause = detail.trim().replaceAll(/\s+/g, " ");
  const summary = `**${outcome}** ${formatCodeSpan(task)}, ${formatCodeSpan(target)}: ${formatCodeSpan(String(reason))} in ${formatCount(trials.length, "trial")}`;
  return `- ${summary}.${cause && ` ${formatCodeSpan(cause)}`}`;
}
