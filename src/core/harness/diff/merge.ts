import { sumNumbers } from "../../collections/sum.ts";
import { isBinary, isSameEntry, normalizeLineEndings } from "../model/content.ts";
import type { ByteString, HarnessEntry } from "../model/template.ts";
import { matchLineEndings, type DiffHunk, computeHunks, splitLines } from "./hunks.ts";

/** Why a merge failed. Binary files, symbolic links and texts whose diff is too large are `unmergeable`. */
export type MergeFailure = "collides" | "unmergeable";

/** Three-way merges the content and the executable bit. The result has the line endings of `ours`. */
export function mergeEntries(
  base: HarnessEntry,
  ours: HarnessEntry,
  theirs: HarnessEntry,
): HarnessEntry | MergeFailure {
  const executable = ours.executable === base.executable ? theirs.executable : ours.executable;
  const applyMode = (entry: HarnessEntry): HarnessEntry => (entry.kind === "link" ? entry : { ...entry, executable });
  if (hasSameContent(theirs, base) || hasSameContent(theirs, ours)) return applyMode(ours);
  if (hasSameContent(ours, base)) return applyMode(keepLineEndings(ours, theirs));
  if (![base, ours, theirs].every(isText)) return "unmergeable";
  const merged = mergeLines(base.content, ours.content, theirs.content);
  return typeof merged === "string" ? merged : { kind: "file", content: merged.join(""), executable };
}

/** Returns `next` with the line endings of `ours`, the file that it overwrites. */
export function keepLineEndings(ours: HarnessEntry, next: HarnessEntry): HarnessEntry {
  if (!isText(ours) || !isText(next)) return next;
  const hasMixedLineEndings = ours.content.includes("\r\n") && /(?<!\r)\n/.test(ours.content);
  const lines = hasMixedLineEndings ? mergeLines(ours.content, ours.content, next.content) : undefined;
  return { ...next, content: Array.isArray(lines) ? lines.join("") : matchLineEndings(ours.content, next.content) };
}

function isText(entry: HarnessEntry): boolean {
  return entry.kind === "file" && !isBinary(entry.content);
}

function hasSameContent(a: HarnessEntry, b: HarnessEntry): boolean {
  return isSameEntry(a, { ...b, executable: a.executable });
}

/** As in git, hunks conflict if they overlap or are adjacent, unless both sides produce the same lines. */
function mergeLines(base: ByteString, ours: ByteString, theirs: ByteString): ByteString[] | MergeFailure {
  const baseLines = splitLines(normalizeLineEndings(base));
  const [ourHunks, theirHunks] = [ours, theirs].map((side) =>
    computeHunks(baseLines, splitLines(normalizeLineEndings(side))),
  );
  if (ourHunks === undefined || theirHunks === undefined) return "unmergeable";
  const [ourLines, theirLines] = [splitLines(ours), splitLines(matchLineEndings(ours, theirs))];
  const parts: ByteString[] = [];
  let [copiedLineCount, ourOffset, theirOffset] = [0, 0, 0];
  for (const { start, end, hunks } of groupAdjacentHunks(ourHunks, theirHunks)) {
    const [ourStart, theirStart] = [start + ourOffset, start + theirOffset];
    ourOffset += getLineCountDelta(hunks.ours);
    theirOffset += getLineCountDelta(hunks.theirs);
    if (hunks.theirs.length === 0) continue;
    const theirPart = theirLines.slice(theirStart, end + theirOffset).join("");
    if (hunks.ours.length === 0) {
      parts.push(ourLines.slice(copiedLineCount, ourStart).join(""), theirPart);
      copiedLineCount = end + ourOffset;
    } else if (
      normalizeLineEndings(theirPart) !== normalizeLineEndings(ourLines.slice(ourStart, end + ourOffset).join(""))
    )
      return "collides";
  }
  return [...parts, ourLines.slice(copiedLineCount).join("")];
}

/** The hunks in the base lines `[start, end)`, with no unchanged line between them. */
interface HunkGroup {
  readonly start: number;
  end: number;
  readonly hunks: Readonly<Record<"ours" | "theirs", DiffHunk[]>>;
}

function groupAdjacentHunks(ourHunks: ReadonlyArray<DiffHunk>, theirHunks: ReadonlyArray<DiffHunk>): HunkGroup[] {
  const ours = new Set(ourHunks);
  const groups: HunkGroup[] = [];
  for (const hunk of [...ourHunks, ...theirHunks].toSorted((a, b) => a.start - b.start)) {
    if (hunk.start > (groups.at(-1)?.end ?? -1)) groups.push({ ...hunk, hunks: { ours: [], theirs: [] } });
    const lastGroup = groups.at(-1)!;
    lastGroup.end = Math.max(lastGroup.end, hunk.end);
    lastGroup.hunks[ours.has(hunk) ? "ours" : "theirs"].push(hunk);
  }
  return groups;
}

function getLineCountDelta(hunks: ReadonlyArray<DiffHunk>): number {
  return sumNumbers(hunks.map(({ start, end, newStart, newEnd }) => newEnd - newStart - (end - start)));
}
