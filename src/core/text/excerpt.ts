/** The start and end of a text of unbounded length. */
export interface Excerpt {
  readonly head: string;
  readonly tail: string;
  /** The number of characters omitted between `head` and `tail`. */
  readonly omittedCount: number;
}

export const EMPTY_EXCERPT: Excerpt = { head: "", tail: "", omittedCount: 0 };

/** Appends `chunk` to `excerpt`, keeping at most `limit` characters at each end. */
export function appendToExcerpt(excerpt: Excerpt, chunk: string, limit: number): Excerpt {
  const headCapacity = limit - excerpt.head.length;
  const tail = excerpt.tail + chunk.slice(headCapacity);
  const excess = Math.max(0, tail.length - limit);
  return {
    head: excerpt.head + chunk.slice(0, headCapacity),
    tail: tail.slice(excess),
    omittedCount: excerpt.omittedCount + excess,
  };
}

/** Returns the whole text if nothing was omitted, otherwise `head` and `tail` around a line with the omitted count. */
export function formatExcerpt({ head, tail, omittedCount }: Excerpt): string {
  return omittedCount === 0 ? head + tail : `${head}\n[${omittedCount} characters left out]\n${tail}`;
}
