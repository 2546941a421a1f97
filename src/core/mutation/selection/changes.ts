import { formatTestLabel } from "../verdicts/describe-survivor.ts";
import { formatCount } from "../../text/format.ts";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { createPositionFinder } from "../../text/positions.ts";
import type { ParsedSource } from "../planning/plan.ts";
import type { TestedMutant, Notice } from "../model/result.ts";

/** The lines from `first` to `last`, inclusive and 1-based. */
export interface LineRange {
  readonly first: number;
  readonly last: number;
}

export const ALL_LINES: ReadonlyArray<LineRange> = [{ first: 1, last: Infinity }];

/** The changes since the commit `base`. Paths are relative to the working directory. */
export interface ChangesSinceBase {
  readonly base: string;
  /** The added and modified lines of each source file. */
  readonly lines: ReadonlyMap<string, ReadonlyArray<LineRange>>;
  /** The previous content of each modified or deleted test, helper or snapshot. */
  readonly oldTests: ReadonlyMap<string, string>;
}

/** The previous and current path of a file. An added file has no `from`, and a deleted file has no `to`. */
export interface FileChange {
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

/** Parses the `output` of `git diff --name-status -z`. A file that was renamed without changes is omitted. */
export function parseNameStatus(output: string): FileChange[] {
  const fields = output.split("\0");
  const changes: FileChange[] = [];
  for (let i = 0; i < fields.length - 1;) {
    const [status, path] = [fields[i++]!, fields[i++]!];
    const to = /^[RC]/.test(status) ? fields[i++]! : path;
    if (status !== "R100")
      changes.push({ from: /^[AC]/.test(status) ? undefined : path, to: status === "D" ? undefined : to });
  }
  return changes;
}

/** Returns the added line ranges of `diff`, which must have no context lines. */
export function parseHunks(diff: string): LineRange[] {
  return Array.from(diff.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm), ([, first, count = "1"]) => ({
    first: Number(first),
    last: Number(first) + Number(count) - 1,
  })).filter(({ first, last }) => first <= last);
}

const MIN_RENAME_SIMILARITY = 0.5;

/**
 * Maps the path of each `untracked` file to the path of the `deleted` file with which it shares at least half of its
 * lines. Both arguments map paths to contents. Git does not detect a rename to an untracked file.
 */
export function detectRenames(
  deleted: ReadonlyMap<string, string>,
  untracked: ReadonlyMap<string, string>,
): Map<string, string> {
  const getDistinctLines = (text: string): Set<string> =>
    new Set(
      text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
  const deletedFiles = [...deleted].map(([from, text]) => ({ from, lines: getDistinctLines(text) }));
  const pairs = [...(deletedFiles.length > 0 ? untracked : [])].flatMap(([to, text]) => {
    const lines = getDistinctLines(text);
    return deletedFiles.map((deletedFile) => {
      const sharedCount = lines.intersection(deletedFile.lines).size;
      return { from: deletedFile.from, to, similarity: sharedCount / Math.max(lines.size, deletedFile.lines.size, 1) };
    });
  });
  const renames = new Map<string, string>();
  const pairedSources = new Set<string>();
  for (const { from, to } of pairs
    .filter(({ similarity }) => similarity >= MIN_RENAME_SIMILARITY)
    .toSorted((a, b) => b.similarity - a.similarity)) {
    if (renames.has(to) || pairedSources.has(from)) continue;
    pairedSources.add(from);
    renames.set(to, from);
  }
  return renames;
}

/**
 * Returns true if `mutant` is on one of the changed `lines`. A mutant that removes a whole block or literal belongs to
 * its first line only, so that an edit inside it does not report an old survivor again.
 */
export function isMutantChanged(
  { mutant, node, edit }: PlannedMutant,
  { lines }: Pick<ChangesSinceBase, "lines">,
): boolean {
  const { start, end } = mutant.location;
  const isEnclosing = edit.kind === "skip" || /^(Object|Array|ArrowFunction)Expression$/.test(node.type);
  return (
    lines
      .get(mutant.file)
      ?.some(({ first, last }) => start.line <= last && (isEnclosing ? start : end).line >= first) ?? false
  );
}

/** Returns a notice for each ignore comment on a changed line, because it can hide a survivor. */
export function createNewIgnoreNotices(sources: ReadonlyArray<ParsedSource>, { lines }: ChangesSinceBase): Notice[] {
  return sources.flatMap(({ file, text, comments }) => {
    const ignoreComments = lines.has(file)
      ? comments.filter(({ value }) => /^[\s*]*(probe-ignore(?!-end)|Stryker\sdisable)/.test(value))
      : [];
    const getPosition = ignoreComments.length > 0 ? createPositionFinder(text) : undefined;
    return ignoreComments.flatMap(({ start, value }): Notice[] => {
      const { line } = getPosition!(start);
      if (!lines.get(file)!.some(({ first, last }) => first <= line && line <= last)) return [];
      return [
        {
          kind: "new-ignore",
          message: `New ignore comment at ${file}:${line}: ${value.replaceAll(/\s+/g, " ").trim()}`,
        },
      ];
    });
  });
}

/** Returns a notice for each test whose previous version caught `mutants` that no test catches now. */
export function createWeakenedTestNotices(mutants: ReadonlyArray<TestedMutant>): Notice[] {
  const testLabels = mutants.flatMap(({ lostBy }) => (lostBy === undefined ? [] : [formatTestLabel(lostBy)]));
  return Array.from(Map.groupBy(testLabels, String), ([label, group]) => ({
    kind: "weakened-test",
    message: `${label} was weakened or deleted: it caught ${formatCount(group.length, "mutant")} that no test catches now.`,
  }));
}
