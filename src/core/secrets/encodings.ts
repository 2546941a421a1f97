/** A range of a text that may be an encoding of other text. */
export interface EncodedRange {
  readonly start: number;
  readonly end: number;
  /** One candidate for each alignment, since the range may have a prefix or be truncated. */
  readonly decodedTexts: ReadonlyArray<string>;
}

const DECODERS: ReadonlyArray<readonly [RegExp, (encoded: string) => string[]]> = [
  [/[\w+/-]{6,}={0,2}/g, (encoded) => [0, 1, 2, 3].flatMap((offset) => decodeBase64(encoded.slice(offset)))],
  [/[\da-f]{2}(?: ?[\da-f]){6,}/gi, (encoded) => [0, 1].flatMap((offset) => decodeHex(encoded.slice(offset)))],
  [/\b\d{2,3}(?:, ?\d{2,3}){3,}\b/g, (encoded) => decodeBytes(encoded.split(",").map(Number))],
  [/(?:\\.|[^\s"`])+/g, (encoded) => (/[%\\+]/.test(encoded) ? [decodeEscapes(encoded)] : [])],
];

/** Finds the ranges of `text` that decode as base64, hexadecimal, a list of bytes, or percent or backslash escapes. */
export function findEncodedRanges(text: string): EncodedRange[] {
  return DECODERS.flatMap(([pattern, decode]) =>
    [...text.matchAll(pattern)].flatMap(({ 0: encoded, index: start }) => {
      const decodedTexts = decode(encoded);
      return decodedTexts.length > 0 ? [{ start, end: start + encoded.length, decodedTexts }] : [];
    }),
  );
}

function decodeBase64(encoded: string): string[] {
  const digits = encoded.replaceAll("-", "+").replaceAll("_", "/").replaceAll("=", "");
  return findPrintableRuns(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

function decodeHex(encoded: string): string[] {
  return decodeBytes((encoded.replaceAll(" ", "").match(/../g) ?? []).map((pair) => Number.parseInt(pair, 16)));
}

function decodeBytes(bytes: ReadonlyArray<number>): string[] {
  return findPrintableRuns(bytes.map((byte) => String.fromCharCode(byte)).join(""));
}

/** Ordinary words also decode, to noise. A short run therefore counts only if it is the whole of `decoded`. */
function findPrintableRuns(decoded: string): string[] {
  return decoded.match(/^[ -~]{4,}$|[ -~]{6,}/g) ?? [];
}

function decodeEscapes(encoded: string): string {
  return encoded
    .replaceAll("+", " ")
    .replace(/(?:%[\da-f]{2})+/gi, decodePercentEscapes)
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gi, (_, unit?: string, byte?: string, character?: string) => {
      if (character === undefined) return String.fromCharCode(Number.parseInt((unit ?? byte)!, 16));
      return { n: "\n", r: "\r", t: "\t" }[character] ?? character;
    });
}

function decodePercentEscapes(escapes: string): string {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}
