import { normalizeLineEndings } from "../model/content.ts";
import type { BaseFile, HarnessEntry, HarnessManifest, TokenValues } from "../model/template.ts";

/** Returns the names of the secret tokens of `manifest`. */
export function listSecretNames(manifest: HarnessManifest): string[] {
  return Object.keys(manifest.tokens).filter((name) => manifest.tokens[name]?.secret === true);
}

/** Returns the `names` whose token occurs in the file. Owned files are not stamped, so they use none. */
export function filterUsedTokens(names: ReadonlyArray<string>, { role, entry }: BaseFile): string[] {
  return role === "owned" ? [] : names.filter((name) => entry.content.includes(formatToken(name)));
}

/** Returns the placeholder for the token `name`. */
export function formatToken(name: string): string {
  return `__${name}__`;
}

/**
 * Recovers the values of the secrets `names` from `ours`, since they are stored nowhere else. A value is the word in
 * `ours` at the position of its token in a line of `unresolved`. A secret with no unique match is omitted.
 */
export function extractSecretValues(
  ours: HarnessEntry | undefined,
  unresolved: HarnessEntry,
  names: ReadonlyArray<string>,
): TokenValues {
  const [lines, templateLines] = [
    normalizeLineEndings(ours?.content ?? "").split("\n"),
    normalizeLineEndings(unresolved.content).split("\n"),
  ];
  const tokenPattern = new RegExp(`__(${names.join("|")})__`);
  const values: Record<string, string> = {};
  for (const parts of templateLines.map((line) => line.split(tokenPattern)).filter(({ length }) => length > 1)) {
    const source = parts.map((part, index) => (index % 2 === 1 ? "([!-~]+)" : RegExp.escape(part)));
    const pattern = new RegExp(`^${source.join("")}$`);
    const [match, ...otherMatches] = lines.map((line) => pattern.exec(line)).filter((result) => result !== null);
    if (match === undefined || otherMatches.length > 0) continue;
    for (const [index, value] of match.slice(1).entries()) values[parts[2 * index + 1]!] ??= value;
  }
  return values;
}
