const GRAM_LENGTH = 4;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** Substring queries over one text. */
export interface TextIndex {
  /** Returns true if `query` occurs anywhere, ignoring case. */
  readonly hasSubstring: (query: string) => boolean;
  /** Returns true if `query` occurs in the same case, and neither starts nor ends inside a word. */
  readonly hasWords: (query: string) => boolean;
}

/** Returns true if `index` lies between two letters or digits of `text`. */
export function isInsideWord(text: string, index: number): boolean {
  return WORD_CHARACTER.test(text[index - 1] ?? "") && WORD_CHARACTER.test(text[index] ?? "");
}

/**
 * Indexes `text` in linear time and memory, by chaining the positions of each 4-gram. A query visits only the
 * positions of its rarest 4-gram. A shorter query scans the text.
 */
export function createTextIndex(text: string): TextIndex {
  const folded = foldCase(text);
  const bucketBits = Math.min(22, 32 - Math.clz32(text.length + 1));
  const counts = new Int32Array(2 ** bucketBits);
  const lastPositions = new Int32Array(2 ** bucketBits).fill(-1);
  const previousPositions = new Int32Array(text.length);
  for (let position = 0; position + GRAM_LENGTH <= text.length; position++) {
    const bucket = hashGram(folded, position, bucketBits);
    previousPositions[position] = lastPositions[bucket]!;
    lastPositions[bucket] = position;
    counts[bucket]!++;
  }

  const hasMatch = (query: string, accept: (start: number) => boolean): boolean => {
    const needle = foldCase(query);
    if (needle === "") return true;
    if (needle.length < GRAM_LENGTH) {
      for (let start = folded.indexOf(needle); start !== -1; start = folded.indexOf(needle, start + 1)) {
        if (accept(start)) return true;
      }
      return false;
    }
    let rarest = { offset: 0, bucket: hashGram(needle, 0, bucketBits) };
    for (let offset = 1; offset + GRAM_LENGTH <= needle.length; offset++) {
      const bucket = hashGram(needle, offset, bucketBits);
      if (counts[bucket]! < counts[rarest.bucket]!) rarest = { offset, bucket };
    }
    const { offset, bucket } = rarest;
    for (let position = lastPositions[bucket]!; position >= offset; position = previousPositions[position]!) {
      if (folded.startsWith(needle, position - offset) && accept(position - offset)) return true;
    }
    return false;
  };

  return {
    hasSubstring: (query) => hasMatch(query, () => true),
    hasWords: (query) =>
      hasMatch(
        query,
        (start) =>
          text.startsWith(query, start) && !isInsideWord(text, start) && !isInsideWord(text, start + query.length),
      ),
  };
}

/** Lower-cases `text` without changing its length, and independently of each character's neighbours. */
function foldCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

function hashGram(text: string, start: number, bitCount: number): number {
  let hash = 0;
  for (let index = start; index < start + GRAM_LENGTH; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x9e3779b1);
  }
  return hash >>> (32 - bitCount);
}
