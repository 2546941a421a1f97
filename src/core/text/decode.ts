/** UTF-16 encodings by byte order mark. Windows PowerShell and Notepad write these. */
const ENCODING_BY_BOM: Readonly<Record<string, string>> = { "255,254": "utf-16le", "254,255": "utf-16be" };

function detectEncoding(bytes: Uint8Array): string {
  return ENCODING_BY_BOM[bytes.subarray(0, 2).join()] ?? "utf-8";
}

/** Decodes `bytes` and strips the byte order mark. Like npm, it replaces invalid sequences instead of failing. */
export function decodeTextLossy(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}

/** Decodes a file in one of probe's own formats. Returns `undefined` if `bytes` contains an invalid sequence. */
export function decodeTextStrict(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(detectEncoding(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The cause and next step to report if `decodeTextStrict` returns `undefined`. */
export const INVALID_ENCODING_MESSAGES = ["it is not UTF-8 text", "Save it as UTF-8."] as const;
