import { findMissingMutants } from "./planned.ts";
import { computeMedianSeconds, listMutants, type Result } from "./result.ts";
import { type Tool, toolNames } from "./tools.ts";

/** Each tool's result on one project, or the reason why it has none. */
export interface Comparison {
  readonly project: string;
  readonly group: string | undefined;
  readonly results: Readonly<Record<Tool, Result | string>>;
}

const STATUSES = ["Killed", "Timeout", "Survived", "NoCoverage"];
const COLUMNS = ["Node", "Runs", "Time", "vs probe", "Tree MB", "Largest MB", "Mutants", ...STATUSES, "Other"];
const PEERS = toolNames.filter((tool) => tool !== "probe");

/** Formats a Markdown table of results, probe's speed-up for each group, and the mutants that it does not generate. */
export function formatSummary(comparisons: ReadonlyArray<Comparison>): string {
  const rows = comparisons.flatMap(({ project, results }) =>
    toolNames.map((tool) => [project, tool, ...formatCells(results[tool], results.probe)]),
  );
  const speedups = [...Map.groupBy(comparisons, ({ group }) => group).values()].flatMap((group) => {
    return [
      ...PEERS.map((peer) => formatSpeedup(group, peer, [peer])),
      formatSpeedup(group, "the fastest peer", PEERS),
    ];
  });
  return [
    formatTable([["Project", "Tool", ...COLUMNS], ...rows]),
    speedups.flat(),
    comparisons.flatMap(formatMissingMutants),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function formatCells(result: Result | string, probe: Result | string): string[] {
  if (typeof result === "string") return ["", "", result];
  const statuses = listMutants(result.report).map(({ status }) => status);
  return [
    result.node,
    result.runs.length,
    `${computeMedianSeconds(result).toFixed(1)} s`,
    typeof probe === "string" ? "" : formatRatio(computeMedianSeconds(result) / computeMedianSeconds(probe)),
    Math.round(Math.max(...result.runs.map(({ treeMb }) => treeMb))),
    Math.round(Math.max(...result.runs.map(({ largestMb }) => largestMb))),
    statuses.length,
    ...STATUSES.map((column) => statuses.filter((status) => status === column).length),
    statuses.filter((status) => !STATUSES.includes(status)).length,
  ].map(String);
}

/** Compares probe with the fastest of `peers` on each project where both have a result. */
function formatSpeedup(comparisons: ReadonlyArray<Comparison>, name: string, peers: ReadonlyArray<Tool>): string[] {
  const ratios = comparisons.flatMap(({ results }) => {
    const measured = peers.map((peer) => results[peer]).filter((result) => typeof result !== "string");
    if (typeof results.probe === "string" || measured.length === 0) return [];
    return Math.min(...measured.map(computeMedianSeconds)) / computeMedianSeconds(results.probe);
  });
  if (ratios.length === 0) return [];
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  const scope = [ratios.length, "of", comparisons.length, comparisons[0]!.group ?? [], "projects"].flat().join(" ");
  return [
    `probe against ${name}: ${formatRatio(mean)} in geometric mean, ${formatRatio(Math.min(...ratios))} at least (${scope})`,
  ];
}

function formatMissingMutants({ project, results: { probe, stryker } }: Comparison): string[] {
  if (typeof probe === "string" || typeof stryker === "string") return [];
  const total = listMutants(stryker.report).length;
  const missing = findMissingMutants(stryker.report, probe.report);
  if (missing.length === 0) return [`${project}: probe planned all ${total} of Stryker's mutants`];
  return [
    `${project}: probe did not plan ${missing.length} of Stryker's ${total} mutants`,
    ...missing.map((line) => `  ${line}`),
  ];
}

function formatRatio(ratio: number): string {
  return `${ratio.toFixed(1)}x`;
}

function formatTable(rows: ReadonlyArray<ReadonlyArray<string>>): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const formatRow = (row: ReadonlyArray<string>) =>
    `| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`;
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map(formatRow);
}
