import { findEncodedRanges } from "./encodings.ts";
import type { PrivateFileKind } from "./private-files.ts";

/** Longer texts are data sets, which would take seconds to decode. */
const MAX_DECODED_LENGTH = 2 ** 18;
const STRING_LITERAL = /(?<=["'`])[^\s"'`]{8,2000}(?=["'`])/g;

/** Returns the parts of a value or private file that may be secret, with their decoded forms, one to a line. */
export function extractSecretText(text: string, kind: PrivateFileKind): string {
  const secretText = kind === "data" ? text : (text.match(STRING_LITERAL) ?? []).filter(resemblesKey).join("\n");
  const ranges = secretText.length > MAX_DECODED_LENGTH ? [] : findEncodedRanges(secretText);
  return [secretText, ...ranges.flatMap(({ decodedTexts }) => decodedTexts)].join("\n");
}

/** Returns true for a URL with a password, and for a token of letters and digits that is neither code nor a path. */
function resemblesKey(literal: string): boolean {
  if (/^\w+:\/\/[^/]*:[^/]*@/.test(literal)) return true;
  return /\d/.test(literal) && /[a-z]/i.test(literal) && !/[(){}<>,;]|^\.{0,2}\//.test(literal);
}
