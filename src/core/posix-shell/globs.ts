import { unescapeWord, type ShellWord } from "./words.ts";

/** Lists the entries of `directory`, which is empty or ends in `/`. Returns `undefined` if it does not exist. */
export type ListDirectory = (directory: string) => ReadonlyArray<string> | undefined;

const TOKEN = /\\([^])|(\*+|\?)|\[(!?)(\]?[^\]]*)\]|[^]/gu;

/**
 * Expands the globs in `words` as `sh` does: `**` equals `*`, braces are literal, a wildcard does not match a leading
 * dot, and a pattern with no match is kept unchanged.
 */
export function expandGlobs(words: ReadonlyArray<ShellWord>, listDirectory: ListDirectory): string[] {
  return words.flatMap((word) => {
    const segments = word.split("/");
    const paths = segments.some((segment) => compileSegment(segment) !== undefined)
      ? findMatchingPaths("", segments, listDirectory)
      : [];
    return paths.length > 0 ? paths.toSorted() : [unescapeWord(word)];
  });
}

function findMatchingPaths(
  directory: string,
  [segment = "", ...rest]: ReadonlyArray<ShellWord>,
  listDirectory: ListDirectory,
): string[] {
  const pattern = compileSegment(segment);
  const name = unescapeWord(segment);
  if (pattern === undefined && rest.length > 0) return findMatchingPaths(`${directory}${name}/`, rest, listDirectory);
  const entries = listDirectory(directory);
  if (entries === undefined) return [];
  const names =
    pattern === undefined
      ? ["", ".", "..", ...entries].filter((entry) => entry === name)
      : entries.filter((entry) => pattern.test(entry) && (name.startsWith(".") || !entry.startsWith(".")));
  return names.flatMap((match) =>
    rest.length === 0 ? [directory + match] : findMatchingPaths(`${directory}${match}/`, rest, listDirectory),
  );
}

/** Compiles one path segment, or returns `undefined` if it has no wildcard. */
function compileSegment(segment: ShellWord): RegExp | undefined {
  let hasWildcard = false;
  const source = segment.replace(
    TOKEN,
    (token, escaped?: string, wildcard?: string, negation?: string, set?: string) => {
      if (wildcard === undefined && !set) return RegExp.escape(escaped ?? token);
      hasWildcard = true;
      if (!set) return wildcard === "?" ? "." : ".*";
      const members = unescapeWord(set).replace(/(.)-(.)|./gsu, (character, from?: string, to = "") =>
        from === undefined ? RegExp.escape(character) : from <= to ? `${RegExp.escape(from)}-${RegExp.escape(to)}` : "",
      );
      return `[${negation ? "^" : ""}${members}]`;
    },
  );
  return hasWildcard ? new RegExp(`^${source}$`, "su") : undefined;
}
