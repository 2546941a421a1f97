import { LOCK_FILE } from "../../harness/lock/lock.ts";
import type { RegionDifference, HarnessStatus } from "../../harness/lock/compare-regions.ts";
import { escapeControlCharacters, joinParagraphs, formatCount, type TerminalStyle } from "../../text/format.ts";

/** The result of `probe harness check`, and its `--json` output. */
export interface HarnessCheckResult extends RegionDifference {
  readonly status: HarnessStatus;
  /** The name of the locked template. */
  readonly name: string | null;
  readonly version: string | null;
  /** The number of files in the lock. */
  readonly locked: number;
  /** The paths with an unresolved conflict. */
  readonly conflicts: ReadonlyArray<string>;
  /** The published template that the files were compared with. */
  readonly against?: { readonly source: string; readonly version: string; readonly resolved: string };
  /** The newest published version, if it is newer than the locked one. */
  readonly latest?: string;
}

/** The result of `probe harness lock`, and its `--json` output. */
export interface HarnessLockResult {
  readonly lock: string;
  /** The paths that were locked with their current content. */
  readonly files: ReadonlyArray<string>;
  /** Previously locked paths that no longer exist. */
  readonly dropped: ReadonlyArray<string>;
  /** Matching paths that keep the template's lock entry. */
  readonly owned: ReadonlyArray<string>;
}

/** Formats the findings of a check, each with its next step. */
export function formatCheckResult(result: HarnessCheckResult, style: TerminalStyle): string {
  const { status, name, version, locked, conflicts, against, latest } = result;
  const formatRows = (label: string, paths: ReadonlyArray<string>): string[] =>
    paths.map((path) => `  ${style.red(label.padEnd(10))} ${escapeControlCharacters(path)}`);
  const changes = (["modified", "missing", "extra"] as const).flatMap((label) => formatRows(label, result[label]));
  const templateSuffix = name === null ? "" : escapeControlCharacters(` (${name} ${version})`);
  const reference = against === undefined ? "the lock" : `the lock and ${escapeControlCharacters(against.source)}`;
  const remedies = [
    "Restore the locked files from version control, and remove any extra one.",
    ...(name === null ? [] : ["probe harness upgrade restores the template's files, and preserves your edits."]),
    "If you locked a file yourself and the change is intended, approve it with probe harness lock PATH.",
  ];
  return joinParagraphs([
    status === "intact"
      ? [`${style.green("Intact:")} ${formatCount(locked, "file")} checked against ${reference}${templateSuffix}.`]
      : [],
    status === "unlocked"
      ? [
          `${style.red("Unlocked:")} there is no ${LOCK_FILE} here.`,
          "Run this at the project's root, or lock files with probe harness lock GLOB.",
        ]
      : [],
    conflicts.length === 0
      ? []
      : [
          `${style.red("Conflicted:")} an upgrade left ${formatCount(conflicts.length, "conflict")}.`,
          ...formatRows("conflicted", conflicts),
          "Edit each conflicted file, then run probe harness resolve PATH.",
        ],
    changes.length === 0
      ? []
      : [
          `${style.red("Modified:")} ${formatCount(changes.length, "difference")} from ${reference}${templateSuffix}.`,
          ...changes,
          ...remedies,
        ],
    latest === undefined
      ? []
      : [`Version ${escapeControlCharacters(latest)} is available. Preview it with probe harness upgrade --dry-run.`],
  ]);
}

/** Formats the counts of locked, dropped and template-owned files. */
export function formatLockResult({ lock, files, dropped, owned }: HarnessLockResult, style: TerminalStyle): string {
  const dependencyFileCount = files.filter((path) => path.split("/").includes("node_modules")).length;
  const formatNote = (count: number, text: string): string[] => (count === 0 ? [] : [style.yellow(text)]);
  return joinParagraphs([
    [
      `Locked ${formatCount(files.length, "file")} in ${lock}.`,
      ...formatNote(dropped.length, `Dropped ${formatCount(dropped.length, "file")} deleted from the disk.`),
      ...formatNote(
        owned.length,
        `Left ${formatCount(owned.length, "file")} with the template's own entry in the lock.`,
      ),
      ...formatNote(
        dependencyFileCount,
        `The globs match ${formatCount(dependencyFileCount, "file")} in node_modules, since no directory is skipped.`,
      ),
      "Commit the lock, and run probe harness check in CI.",
    ],
  ]);
}
