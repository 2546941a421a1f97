/** A position in a file. Both numbers start at 1; lines end at `\n` and columns count UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A range of a source text in UTF-16 units, `end` excluded. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Returns the index of the last of the ascending `starts` that is at most `offset`, or -1. */
export function findFloorIndex(starts: ReadonlyArray<number>, offset: number): number {
  let low = -1;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Returns a function that finds the last of `spans` containing an offset. `spans` must be sorted by `start`. */
export function createSpanFinder<T extends Span>(spans: ReadonlyArray<T>): (offset: number) => T | undefined {
  const starts = spans.map(({ start }) => start);
  /** For each span, the index of the last preceding span with a greater `end`, or -1. */
  const enclosingIndexes: number[] = [];
  const findLastEndingAfter = (startIndex: number, offset: number): number => {
    let index = startIndex;
    while (index >= 0 && spans[index]!.end <= offset) index = enclosingIndexes[index]!;
    return index;
  };
  for (const [spanIndex, { end }] of spans.entries()) enclosingIndexes.push(findLastEndingAfter(spanIndex - 1, end));
  return (offset) => spans[findLastEndingAfter(findFloorIndex(starts, offset), offset)];
}
