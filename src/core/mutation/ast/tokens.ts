const TRIVIA = /(?:[\s)]+|\/\/.*|\/\*[^]*?\*\/|^\uFEFF?#!.*)*/y;

/** Returns the offset of the first token at or after `offset`, skipping closing parentheses, comments and a shebang. */
export function findNextToken(source: string, offset: number): number {
  TRIVIA.lastIndex = offset;
  TRIVIA.test(source);
  return TRIVIA.lastIndex;
}

const IDENTIFIER_CHARACTER = /[\p{ID_Continue}$#\\\ud800-\udfff]/u;
const MERGING_PAIRS = new Set(["++", "--", "//", "/*", "<!", "<<", "!="]);

/** Returns a space if the end of `left` and the start of `right` would merge into one token, and otherwise "". */
export function getTokenSeparator(left: string, right: string): string {
  const [last = " ", first = " "] = [left.at(-1), right[0]];
  return MERGING_PAIRS.has(last + first) || (IDENTIFIER_CHARACTER.test(last) && IDENTIFIER_CHARACTER.test(first))
    ? " "
    : "";
}
