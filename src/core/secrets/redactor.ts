import { maskRange, getSecretForms } from "./mask.ts";
import { memoize } from "../collections/memoize.ts";
import { maskFragments } from "./fragments.ts";
import type { PrivateFileKind } from "./private-files.ts";
import { extractSecretText } from "./secret-text.ts";
import { createTextIndex, type TextIndex } from "./text-index.ts";

/** What the tests of a run had access to. The two functions are called only when their result is needed. */
export interface Exposure {
  /** The values of passed variables and of copied `.env` files. */
  readonly secretValues: ReadonlyArray<string>;
  /** Whether tests got a passed variable or read a private file, so that any value may derive from a secret. */
  readonly isExposed: boolean;
  /** Returns `extractSecretText` of each private file of `kind` that was read. */
  readonly getSecretTexts: (kind: PrivateFileKind) => ReadonlyArray<string>;
  /** Returns the index of the names and contents of tracked files. */
  readonly getTrackedIndex: () => TextIndex;
}

export interface Redactor {
  /** Masks secrets and their parts in a failure message, a test name or a notice. */
  readonly redactText: (text: string) => string;
  /** Returns a sampled value, as the worker describes it, or only its type if it may be a secret. */
  readonly redactSample: (sample: string) => string;
}

const KINDS: ReadonlyArray<PrivateFileKind> = ["data", "generated"];
const KEY_TOKEN = /[\w+-]{8,}/g;
/** A shorter string is a word of most projects, so it is public only as a whole string literal. */
const MIN_UNQUOTED_LENGTH = 4;
/** A number with fewer digits is always shown. */
const MIN_SECRET_DIGITS = 3;
/** A number with this many digits may be derived from a secret, even if it is no part of one. */
const MIN_DERIVED_DIGITS = 6;

export function createRedactor({ secretValues, isExposed, getSecretTexts, getTrackedIndex }: Exposure): Redactor {
  const forms = getSecretForms(secretValues);
  const maskValues = (text: string): string => maskRange(text, forms, 0, text.length);
  const getSecretIndex = memoize((kind: PrivateFileKind): TextIndex | undefined => {
    const values = kind === "data" ? secretValues.map((value) => extractSecretText(value, kind)) : [];
    const texts = [...values, ...getSecretTexts(kind)].filter((text) => text !== "");
    return texts.length > 0 ? createTextIndex(texts.join("\n")) : undefined;
  });
  const isInSecret = (text: string): boolean => KINDS.some((kind) => getSecretIndex(kind)?.hasSubstring(text));
  // Build output repeats the literals of tracked sources, so this applies to data only.
  const hasSecretKey = (text: string): boolean =>
    (text.match(KEY_TOKEN) ?? []).some((token) => /\d/.test(token) && getSecretIndex("data")?.hasSubstring(token));
  /** A key stays masked even if it has also been committed, since reports reach more readers than a repository. */
  const isPublic = memoize((text) => !hasSecretKey(text) && getTrackedIndex().hasWords(text));

  const redactText = memoize((text) =>
    KINDS.some(getSecretIndex)
      ? maskFragments(maskValues(text), { isInSecret, isPublic, masksDerivedTokens: isExposed })
      : text,
  );

  const isPublicString = (value: string): boolean => {
    if (value === "") return true;
    if (!isExposed) return redactText(value) === value;
    const spellings = [value, JSON.stringify(value).slice(1, -1)];
    const quotes = value.length < MIN_UNQUOTED_LENGTH ? ['"', "'", "`"] : [""];
    return (
      maskValues(value) === value && spellings.some((text) => quotes.some((quote) => isPublic(quote + text + quote)))
    );
  };

  const isPublicNumber = (magnitude: string): boolean => {
    const digitCount = magnitude.replace(/\D/g, "").length;
    if (maskValues(magnitude) !== magnitude) return false;
    if (!isExposed || digitCount < MIN_SECRET_DIGITS) return true;
    const isSuspect = digitCount >= MIN_DERIVED_DIGITS || isInSecret(magnitude);
    return !isSuspect || isPublic(magnitude);
  };

  const redactSample = memoize((sample) => {
    if (sample.startsWith('"')) {
      const value = JSON.parse(sample) as string;
      return isPublicString(value) ? sample : `a string of length ${value.length}`;
    }
    if (sample.startsWith("Symbol(")) return isPublicString(sample.slice("Symbol(".length, -1)) ? sample : "a symbol";
    const [, magnitude, suffix] = /^-?(\d[\d.e+-]*)(n?)$/.exec(sample) ?? [];
    if (magnitude === undefined || isPublicNumber(magnitude)) return sample;
    return suffix === "n" ? "a bigint" : "a number";
  });

  return { redactText, redactSample };
}
