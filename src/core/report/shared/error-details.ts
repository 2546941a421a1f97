import { splitEscapedLines, joinParagraphs, type TerminalStyle } from "../../text/format.ts";

/** The fields of a `ProbeError` as plain data, usable without loading Effect. */
export interface ErrorDetails {
  readonly code: string;
  readonly message: string;
  readonly next: string;
}

/** Formats the message of an error, then the next step. */
export function formatErrorDetails({ message, next }: ErrorDetails, style: TerminalStyle): string {
  const [first, ...rest] = splitEscapedLines(message.trimEnd());
  return joinParagraphs([[`${style.red("error:")} ${first}`, ...rest, ...splitEscapedLines(next)]]);
}

/** Creates the document that `--json` prints for an error. */
export function createErrorJson({ code, message, next }: ErrorDetails): { readonly error: ErrorDetails } {
  return { error: { code, message, next } };
}
