import type { UpgradeBucket, ConflictCause, HarnessUpgradePlan, PlannedFile } from "../../harness/upgrade/types.ts";
import { quoteShellArgument } from "../../posix-shell/words.ts";
import { escapeControlCharacters, joinParagraphs, formatCount, type TerminalStyle } from "../../text/format.ts";
import { formatPlanDiff } from "./upgrade-diff.ts";

export interface UpgradeReportOptions {
  readonly dryRun: boolean;
  /** The directory of the preserved files, relative to the project root. */
  readonly preservedIn: string | undefined;
}

/** The maximum number of files listed per bucket, for buckets that need no action from the user. */
const MAX_LISTED_FILES = 20;

const CONFLICT_DESCRIPTIONS: Readonly<Record<ConflictCause, string>> = {
  collides: "you and the template changed the same or adjacent lines",
  unmergeable: "both changed it, and it is binary, a link, or too different to merge",
  deleted: "you deleted it, and the template changed it",
  "both-added": "you and the template both added it",
  "in-the-way": "a directory, link or file of yours blocks its path",
  waiting: "unresolved since an earlier upgrade",
};

const KEEP_REASONS: Partial<Record<UpgradeBucket, string>> = {
  orphaned: "the template dropped it, and it is yours now",
  differs: "it differs from the template's",
};

/** Formats the changed, kept, preserved and conflicted files of `plan`, and the next steps. */
export function formatUpgradeSummary(
  plan: HarnessUpgradePlan,
  options: UpgradeReportOptions & { readonly diff: boolean },
  style: TerminalStyle,
): string {
  const preservedPaths = new Set(plan.preserved.map(({ path }) => path));
  const conflicts = plan.files.filter(({ bucket }) => bucket === "conflicted");
  const kept = plan.files.filter(({ bucket }) => bucket in KEEP_REASONS);
  const reportedPaths = new Set([...preservedPaths, ...[...conflicts, ...kept].map(({ path }) => path)]);
  const changedFiles = plan.files.filter(({ bucket }) => bucket !== "unchanged" && bucket !== "current");
  const otherChanges = plan.mode === "stamp" ? [] : changedFiles.filter(({ path }) => !reportedPaths.has(path));
  const formatSection = (title: string, lines: ReadonlyArray<string>): string[] =>
    lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${escapeControlCharacters(line)}`)];
  const preservedDirectory = escapeControlCharacters(options.preservedIn ?? ".probe/preserved");
  return joinParagraphs([
    options.diff ? formatPlanDiff(plan, style) : [],
    [style.bold(escapeControlCharacters(formatHeadline(plan, changedFiles, options.dryRun)))],
    formatSection(options.dryRun ? "Would change" : "Changed", groupByBucket(otherChanges).flatMap(formatBucketRows)),
    formatSection(
      style.yellow("Kept as you have them"),
      kept.map((file) => `${formatRow(file)}: ${KEEP_REASONS[file.bucket]}`),
    ),
    formatSection(
      style.yellow(
        `Your edits to the region ${options.dryRun ? "would be" : "are"} saved in ${preservedDirectory}, as PATH.yours and PATH.patch`,
      ),
      plan.files.filter(({ path }) => preservedPaths.has(path)).map(formatRow),
    ),
    formatSection(style.red("Conflicts"), conflicts.map(formatConflict)),
    formatNextSteps(plan, conflicts, options.dryRun).map(escapeControlCharacters),
  ]);
}

/** Returns the `--json` document, which contains no file content and no token values. */
export function createUpgradeJson(plan: HarnessUpgradePlan, { dryRun, preservedIn }: UpgradeReportOptions): object {
  const { manifest, source, resolved, conflicts } = plan.tracked;
  return {
    name: manifest.name,
    version: manifest.version,
    previous: plan.previous ?? null,
    source,
    resolved,
    dryRun,
    counts: Object.fromEntries(groupByBucket(plan.files).map(([bucket, files]) => [bucket, files.length])),
    conflicts: [...conflicts.keys()].toSorted(),
    preserved: plan.preserved.map(({ path }) => path).toSorted(),
    preservedIn: plan.preserved.length > 0 ? (preservedIn ?? null) : null,
    files: plan.files,
  };
}

function groupByBucket(files: ReadonlyArray<PlannedFile>): Array<[UpgradeBucket, PlannedFile[]]> {
  return [...Map.groupBy(files, ({ bucket }) => bucket)].toSorted(([a], [b]) => (a < b ? -1 : 1));
}

function formatHeadline(
  { mode, previous, tracked }: HarnessUpgradePlan,
  changedFiles: ReadonlyArray<PlannedFile>,
  dryRun: boolean,
): string {
  const { name, version } = tracked.manifest;
  if (mode === "stamp") return `Stamped ${formatCount(changedFiles.length, "file")} from ${name} ${version}.`;
  if (previous === version && changedFiles.length === 0) return `Up to date with ${name} ${version}.`;
  const counts = groupByBucket(changedFiles).map(([bucket, files]) => `${files.length} ${bucket}`);
  const verb = dryRun ? `Would ${mode}` : mode === "adopt" ? "Adopted" : "Upgraded";
  const versions = previous === undefined || previous === version ? version : `from ${previous} to ${version}`;
  return `${verb} ${name} ${versions}: ${counts.join(", ") || "no file changes"}.`;
}

function formatRow({ bucket, path, from }: PlannedFile): string {
  return `${bucket.padEnd(15)}  ${path}${from === undefined ? "" : ` (was ${from})`}`;
}

function formatBucketRows([bucket, files]: readonly [UpgradeBucket, ReadonlyArray<PlannedFile>]): string[] {
  const lines = files.slice(0, MAX_LISTED_FILES).map(formatRow);
  const omittedCount = files.length - lines.length;
  return omittedCount === 0 ? lines : [...lines, formatRow({ bucket, path: `and ${omittedCount} more` })];
}

function formatConflict({ path, from, clash, theirs }: PlannedFile): string {
  const theirsSuffix = theirs === undefined ? "" : `; the template's is ${theirs}`;
  return `${path}${from === undefined ? "" : ` (was ${from})`}: ${CONFLICT_DESCRIPTIONS[clash!]}${theirsSuffix}`;
}

function formatNextSteps(plan: HarnessUpgradePlan, conflicts: ReadonlyArray<PlannedFile>, dryRun: boolean): string[] {
  const { mode, preserved, previous, steps, tracked } = plan;
  const isUpToDate = steps.length === 0 && previous === tracked.manifest.version;
  if (dryRun) return isUpToDate ? [] : ["Nothing was written. To go ahead, run it again without --dry-run."];
  const lines: string[] = [];
  const [first] = conflicts;
  if (first !== undefined) {
    const path = quoteShellArgument(first.path.replace(/^-/, "./-"));
    lines.push(
      `Edit each conflicted file, then mark it as resolved: probe harness resolve ${path}`,
      "With --ours it keeps your file, and with --theirs it takes the template's.",
    );
  }
  if (preserved.length > 0) lines.push("Saved edits are not applied again. To keep one, make it in the template.");
  if (mode !== "upgrade") lines.push("Commit the files, and .probe with them.");
  else if (steps.length > 0)
    lines.push("Commit the changes, and .probe with them, or go back with: probe harness undo");
  return lines;
}
