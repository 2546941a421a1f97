import { diffArrays } from "diff/lib/diff/array.js";
import type { ByteString } from "../model/template.ts";

/** The maximum edit distance of a diff. Lines that occur in only one of the two texts do not count. */
const MAX_EDIT_LENGTH = 2000;

/** Replaces the old lines `[start, end)` with the new lines `[newStart, newEnd)`. */
export interface DiffHunk {
  readonly start: number;
  readonly end: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** Splits `content` into lines that keep their terminators. */
export function splitLines(content: ByteString): ByteString[] {
  return content.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Returns a minimal diff from `oldLines` to `newLines`, or `undefined` if it exceeds `MAX_EDIT_LENGTH`. */
export function computeHunks(
  oldLines: ReadonlyArray<ByteString>,
  newLines: ReadonlyArray<ByteString>,
): DiffHunk[] | undefined {
  const [oldIndexes, newIndexes] = [
    findCommonLineIndexes(oldLines, newLines),
    findCommonLineIndexes(newLines, oldLines),
  ];
  const changes = diffArrays(
    oldIndexes.map((index) => oldLines[index]),
    newIndexes.map((index) => newLines[index]),
    { maxEditLength: MAX_EDIT_LENGTH },
  );
  if (changes === undefined) return undefined;
  const hunks: DiffHunk[] = [];
  let [start, newStart, oldCursor, newCursor] = [0, 0, 0, 0];
  const endHunkAt = (end: number, newEnd: number): void => {
    if (end > start || newEnd > newStart) hunks.push({ start, end, newStart, newEnd });
    start = end + 1;
    newStart = newEnd + 1;
  };
  for (const { added, removed, count } of changes) {
    if (added) newCursor += count;
    else if (removed) oldCursor += count;
    else for (let line = 0; line < count; line++) endHunkAt(oldIndexes[oldCursor++]!, newIndexes[newCursor++]!);
  }
  endHunkAt(oldLines.length, newLines.length);
  return hunks;
}

function findCommonLineIndexes(lines: ReadonlyArray<ByteString>, otherLines: ReadonlyArray<ByteString>): number[] {
  const otherLineSet = new Set(otherLines);
  return [...lines.keys()].filter((index) => otherLineSet.has(lines[index]!));
}

/** Converts `content` to the dominant line ending of `reference`, unless that is already its own dominant one. */
export function matchLineEndings(reference: ByteString, content: ByteString): ByteString {
  const lineEnding = detectLineEnding(reference);
  return lineEnding === undefined || lineEnding === detectLineEnding(content)
    ? content
    : content.replaceAll(/\r?\n/g, lineEnding);
}

function detectLineEnding(content: ByteString): ByteString | undefined {
  if (!content.includes("\n")) return undefined;
  if (!content.includes("\r\n")) return "\n";
  return 2 * (content.split("\r\n").length - 1) >= content.split("\n").length ? "\r\n" : "\n";
}
