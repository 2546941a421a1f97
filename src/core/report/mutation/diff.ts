import { stripBom } from "../../text/bom.ts";
import type { Mutant } from "../../mutation/model/mutant.ts";
import { formatCount, truncateText } from "../../text/format.ts";

export interface DiffLimits {
  /** The maximum number of lines on each side of the diff. */
  readonly maxLines: number;
  /** The maximum number of characters in a line. */
  readonly maxWidth: number;
}

export const COMPACT_DIFF_LIMITS: DiffLimits = { maxLines: 5, maxWidth: 160 };
export const NO_DIFF_LIMITS: DiffLimits = { maxLines: Infinity, maxWidth: Infinity };

/**
 * Returns the original lines of `mutant`, prefixed with `- `, then the mutated lines, prefixed with `+ `. Removes
 * common indentation and unchanged leading and trailing lines. Truncation to `limits` keeps the start of the change
 * visible.
 */
export function formatMutantDiff(source: string, mutant: Mutant, limits: DiffLimits): string[] {
  const lineStart = mutant.start - (mutant.location.start.column - 1);
  const lineEnd = source.indexOf("\n", mutant.end);
  const before = source.slice(lineStart, mutant.start);
  const after = source.slice(mutant.end, lineEnd === -1 ? undefined : lineEnd);
  const getLinesWith = (middle: string): string[] =>
    stripBom(before + middle + after)
      .split("\n")
      .map((line) => line.trimEnd());
  const originalLines = getLinesWith(source.slice(mutant.start, mutant.end));
  const mutatedLines = getLinesWith(mutant.replacement);
  for (const [end, removeMethod] of [
    [0, "shift"],
    [-1, "pop"],
  ] as const) {
    while (originalLines.length > 1 && mutatedLines.length > 1 && originalLines.at(end) === mutatedLines.at(end)) {
      originalLines[removeMethod]();
      mutatedLines[removeMethod]();
    }
  }

  const indent = [...originalLines, ...mutatedLines]
    .filter((line) => line !== "")
    .reduce((minIndent, line) => Math.min(minIndent, line.search(/\S/)), Infinity);
  const changeIndex = findFirstDifference(originalLines[0]!, mutatedLines[0]!);
  const isChangeNearLimit = changeIndex - indent > limits.maxWidth * 0.75;
  const formatSide = (sign: string, lines: ReadonlyArray<string>): string[] => {
    const visibleLines = lines.length > limits.maxLines ? lines.slice(0, limits.maxLines - 1) : lines;
    const formattedLines = visibleLines.map((line, index) =>
      index === 0 && isChangeNearLimit
        ? `…${sliceAtCodePoint(line, changeIndex - Math.floor(limits.maxWidth / 4))}`
        : line.slice(indent),
    );
    if (visibleLines.length < lines.length)
      formattedLines.push(`… ${formatCount(lines.length - visibleLines.length, "more line")}`);
    return formattedLines.map((line) => `${sign} ${truncateText(line, limits.maxWidth)}`.trimEnd());
  };
  return [...formatSide("-", originalLines), ...formatSide("+", mutatedLines)];
}

/** Returns `file:line:column` for the start of a mutant. */
export function formatMutantPosition({ file, location }: Mutant): string {
  return `${file}:${location.start.line}:${location.start.column}`;
}

/** Returns the original code and its replacement, each collapsed and truncated to one line. */
export function summarizeChange(source: string, { start, end, replacement }: Mutant): string[] {
  return [source.slice(start, end), replacement].map(
    (code) => truncateText(code.replaceAll(/\s+/g, " "), 60) || "(nothing)",
  );
}

/** Returns the length of the common prefix of `a` and `b`. */
export function findFirstDifference(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index;
}

function sliceAtCodePoint(line: string, startIndex: number): string {
  return line.slice(startIndex).replace(/^[\uDC00-\uDFFF]/, "");
}
