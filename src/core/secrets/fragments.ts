import { findEncodedRanges } from "./encodings.ts";
import { isMessageVocabulary } from "./message-vocabulary.ts";
import { isInsideWord } from "./text-index.ts";

/** A shorter word would match most secrets by chance. */
const MIN_WORD_LENGTH = 4;
/** A match that is not a whole word must be this long. */
const WINDOW_LENGTH = 6;
const WORD = /[\p{L}\p{N}]+/gu;
/** A value as messages quote it, less the ellipsis of a truncated one. */
const TOKEN = /[^\s"'`…]+/g;
const DELIMITER = /[\s"'`,:{}[\]]/;

interface Range {
  start: number;
  end: number;
}

export interface FragmentRules {
  /** Returns true if `text` occurs in a secret, in any case. */
  readonly isInSecret: (text: string) => boolean;
  /** Returns true if `text` may be shown all the same. It is called only for a suspected fragment. */
  readonly isPublic: (text: string) => boolean;
  /** Whether to mask what resembles a digest or a signature, which tests may have derived from a secret. */
  readonly masksDerivedTokens: boolean;
}

/** Replaces with `***` each run of whole words in `text` that holds a part of a secret, unless that run is public. */
export function maskFragments(text: string, rules: FragmentRules): string {
  let masked = "";
  let copiedUpTo = 0;
  for (const { start, end } of mergeRanges(findSuspectRanges(text, rules).map((range) => alignRange(text, range)))) {
    const fragment = text.slice(start, end);
    if (fragment === "" || isMessageVocabulary(fragment) || rules.isPublic(fragment)) continue;
    masked += `${text.slice(copiedUpTo, start)}***`;
    copiedUpTo = end;
  }
  return masked + text.slice(copiedUpTo);
}

function findSuspectRanges(text: string, { isInSecret, masksDerivedTokens }: FragmentRules): Range[] {
  const isEncodedSecret = (decoded: string): boolean => findPlainRanges(decoded, isInSecret).length > 0;
  return [
    ...findPlainRanges(text, isInSecret),
    ...findEncodedRanges(text).filter(({ decodedTexts }) => decodedTexts.some(isEncodedSecret)),
    ...(masksDerivedTokens ? findMatches(text, /[\w+/=-]+/g, resemblesDigest) : []),
  ];
}

function findPlainRanges(text: string, isInSecret: FragmentRules["isInSecret"]): Range[] {
  const isSecret = (part: string): boolean => part.length >= MIN_WORD_LENGTH && isInSecret(part);
  const ranges = [...findMatches(text, WORD, isSecret), ...findMatches(text, TOKEN, isSecret)];
  for (let start = 0; start + WINDOW_LENGTH <= text.length; start++) {
    const window = text.slice(start, start + WINDOW_LENGTH);
    // A window with several delimiters matches the syntax of a private file, not its values.
    if (window.split(DELIMITER).length <= 2 && isSecret(window)) ranges.push({ start, end: start + WINDOW_LENGTH });
  }
  return ranges;
}

function findMatches(text: string, pattern: RegExp, accept: (match: string) => boolean): Range[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: match, index: start }) =>
    accept(match) ? [{ start, end: start + match.length }] : [],
  );
}

function resemblesDigest(token: string): boolean {
  return token.split(/[+/=_-]/).some((word) => word.length >= 16 && /\d\D+\d/.test(word));
}

/** Drops the delimiters at both ends of a range, and extends it to whole words. */
function alignRange(text: string, { start, end }: Range): Range {
  while (start < end && DELIMITER.test(text[start]!)) start++;
  while (start < end && DELIMITER.test(text[end - 1]!)) end--;
  while (isInsideWord(text, start)) start--;
  while (isInsideWord(text, end)) end++;
  return { start, end };
}

function mergeRanges(ranges: ReadonlyArray<Range>): Range[] {
  const merged: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last !== undefined && range.start <= last.end) last.end = Math.max(last.end, range.end);
    else merged.push({ ...range });
  }
  return merged;
}
