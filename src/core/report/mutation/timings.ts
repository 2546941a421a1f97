import type { Fallback, TimeSpent, Timings, WorkKind } from "../../mutation/model/timings.ts";
import { formatDuration, escapeControlCharacters, formatCount, type TerminalStyle } from "../../text/format.ts";

const MAX_FILES = 10;

const WORK_LABELS: Readonly<Record<WorkKind, string>> = {
  recording: "Recording what the tests reach",
  failed: "Finding and repeating kills",
  passed: "Proving survivors, and missed kills",
  runaway: "Loops, hangs and crashes",
  control: "Controls without a mutant",
  cold: "Cold runs",
};

/** Formats the paragraphs of `--timings`. */
export function formatTimings({ phases, work, files, fallbacks }: Timings, style: TerminalStyle): string[][] {
  const formatSection = (title: string, rows: ReadonlyArray<string>): string[] =>
    rows.length === 0 ? [] : [style.bold(title), ...rows];
  const omittedCount = files.length - MAX_FILES;
  return [
    formatSection(
      "Time by phase",
      phases.map(({ phase, ms }) => `${formatTimeColumn(ms)}  ${escapeControlCharacters(phase)}`),
    ),
    formatSection(
      "Workers' time by kind of test run",
      work.map((timeSpent) => formatTimeRow(timeSpent, WORK_LABELS[timeSpent.work])),
    ),
    formatSection("Workers' time by test file", [
      ...files.slice(0, MAX_FILES).map((timeSpent) => formatTimeRow(timeSpent, formatFileName(timeSpent.file))),
      ...(omittedCount > 0 ? [`${"".padStart(9)}  and ${formatCount(omittedCount, "faster file")}`] : []),
    ]),
    fallbacks.length > 0
      ? formatSection("Fell back", fallbacks.map(formatFallbackRow))
      : [work.length > 0 ? "No test file fell back." : "No test run was needed."],
  ];
}

function formatTimeColumn(ms: number): string {
  return (ms < 9950 ? `${(ms / 1000).toFixed(2)}s` : formatDuration(ms)).padStart(9);
}

function formatTimeRow({ trials, ms, testsMs }: TimeSpent, name: string): string {
  const testShare = testsMs > 0 ? `, ${Math.round((100 * testsMs) / ms)}% inside tests` : "";
  return `${formatTimeColumn(ms)}  ${name} (${formatCount(trials, "test run")}${testShare})`;
}

function formatFallbackRow({ file, to, reason }: Fallback): string {
  return `  ${formatFileName(file)} ran ${to === "cold" ? "cold" : "in a new worker for each test run"}: ${escapeControlCharacters(reason)}`;
}

function formatFileName(file: string): string {
  return escapeControlCharacters(file) || "The suite";
}
