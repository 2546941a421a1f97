import type { Position, Span } from "./spans.ts";
import { findFloorIndex } from "./spans.ts";

/** Returns a function that converts an offset in `text` to a line and column. */
export function createPositionFinder(text: string): (offset: number) => Position {
  const lineStarts = [0];
  for (let index = text.indexOf("\n"); index !== -1; index = text.indexOf("\n", index + 1)) lineStarts.push(index + 1);
  return (offset) => {
    const line = findFloorIndex(lineStarts, offset);
    return { line: line + 1, column: offset - lineStarts[line]! + 1 };
  };
}

/** Returns the span from `firstLine` to `lastLine`, clamped to `text`, or `undefined` if `firstLine` does not exist. */
export function getLineSpan(text: string, firstLine: number, lastLine: number): Span | undefined {
  const skipLines = (offset: number, lineCount: number): number => {
    let index = offset;
    for (let remaining = lineCount; remaining > 0 && index < text.length; remaining--)
      index = text.indexOf("\n", index) + 1 || text.length;
    return index;
  };
  const start = skipLines(0, firstLine - 1);
  return start < text.length ? { start, end: skipLines(start, lastLine - firstLine + 1) } : undefined;
}
