import type { ByteString, HarnessEntry } from "./template.ts";

/** Returns true if `content` contains a NUL byte. Binary content has no lines, tokens or line endings. */
export function isBinary(content: ByteString): boolean {
  return content.includes("\0");
}

/** Replaces each CRLF in `content` with LF. Returns binary content unchanged. */
export function normalizeLineEndings(content: ByteString): ByteString {
  return isBinary(content) ? content : content.replaceAll("\r\n", "\n");
}

/** Returns true if `a` and `b` have the same kind, executable bit and content, ignoring line endings. */
export function isSameEntry(a: HarnessEntry, b: HarnessEntry): boolean {
  if (a.kind !== b.kind || a.executable !== b.executable) return false;
  return a.content === b.content || normalizeLineEndings(a.content) === normalizeLineEndings(b.content);
}
