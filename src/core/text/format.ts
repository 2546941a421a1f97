/** Functions that apply a color or text attribute to terminal output. */
export type TerminalStyle = Readonly<
  Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", (text: string) => string>
>;

/** Returns a style that emits ANSI escape codes, or leaves text unchanged if `useColor` is false. */
export function createTerminalStyle(useColor: boolean): TerminalStyle {
  const createAnsiWrapper = (openCode: number, closeCode: number) => (text: string) =>
    useColor && text !== "" ? `\x1b[${openCode}m${text}\x1b[${closeCode}m` : text;
  return {
    bold: createAnsiWrapper(1, 22),
    dim: createAnsiWrapper(2, 22),
    red: createAnsiWrapper(31, 39),
    green: createAnsiWrapper(32, 39),
    yellow: createAnsiWrapper(33, 39),
    cyan: createAnsiWrapper(36, 39),
  };
}

const CONTROL_CHARACTER = /(?!\t)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}\uFFFE\uFFFF]/gu;

/**
 * Makes user-provided `text` safe to print as one terminal line. Control characters except tab, and all other
 * characters that XML forbids, are replaced with escapes such as `\u001b`.
 */
export function escapeControlCharacters(text: string): string {
  return text.replaceAll(
    CONTROL_CHARACTER,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Splits `text` into lines, and escapes the control characters in each. */
export function splitEscapedLines(text: string): string[] {
  return text.split(/\r?\n/).map(escapeControlCharacters);
}

/** Escapes `text` as one line of HTML or XML, for use as content or as a quoted attribute value. */
export function escapeMarkup(text: string): string {
  return escapeControlCharacters(text).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Escapes the syntax of CI workflow commands in `output`: `::` at the start of a line, `##[` and `##vso[`. A JSON
 * document still parses to the same value.
 */
export function escapeCiCommands(output: string): string {
  return output.replaceAll(/^([^\S\n]*)::/gm, "$1\\u003a:").replaceAll(/#(?=#(?:vso)?\[)/gi, "\\u0023");
}

/** Returns `count` with the singular or plural of `noun`: `1 mutant`, `2 mutants`. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Returns the first `maxCount` of `items`, followed by an item such as `and 3 more` if any were omitted. */
export function truncateList(items: ReadonlyArray<string>, maxCount: number): ReadonlyArray<string> {
  return items.length <= maxCount ? items : [...items.slice(0, maxCount), `and ${items.length - maxCount} more`];
}

/** Joins the first `maxCount` of `items` into one line: `a, b and 3 more`. */
export function formatTruncatedList(items: ReadonlyArray<string>, maxCount: number): string {
  return items.slice(0, maxCount).join(", ") + (items.length > maxCount ? ` and ${items.length - maxCount} more` : "");
}

/** Formats `ms` as `4.2s`, `42s`, `4m 02s` or `4h 02m`. */
export function formatDuration(ms: number): string {
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const formatTwoUnits = (count: number, majorUnit: string, minorUnit: string): string =>
    `${Math.floor(count / 60)}${majorUnit} ${String(count % 60).padStart(2, "0")}${minorUnit}`;
  if (seconds < 60) return `${seconds}s`;
  return seconds < 3600 ? formatTwoUnits(seconds, "m", "s") : formatTwoUnits(Math.round(seconds / 60), "h", "m");
}

/** Truncates `text` to `maxLength` characters, including a trailing ellipsis. Never splits a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, Math.max(0, maxLength - 1)).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Joins the non-empty `blocks` of lines, separated by blank lines. */
export function joinParagraphs(blocks: ReadonlyArray<ReadonlyArray<string>>): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

/** Serializes `value` as indented JSON with a trailing newline. */
export function formatJsonDocument(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
