import picomatch from "picomatch";
import { type TargetRange, WHOLE_FILE } from "./target-ranges.ts";
import { toRelativePath } from "../../project/path-globs.ts";
import type { SelectedFile } from "./targets.ts";

const DOTFILE = /(^|[/{,])\./;
const RANGE_SUFFIX = /^(.*?):(\d+)(?::(\d+))?-(\d+)(?::(\d+))?$/;

/**
 * Returns the `files` that StrykerJS's `mutate` `patterns` select. Patterns apply in order: one that starts with `!`
 * removes each matching file entirely, and a later one can add it again. A pattern may match no file.
 */
export function matchStrykerPatterns(
  patterns: ReadonlyArray<string>,
  files: ReadonlyArray<string>,
  cwd: string,
): SelectedFile[] {
  const rangesByFile = new Map<string, ReadonlyArray<TargetRange>>();
  const explicitPaths = new Set<string>();
  for (const pattern of patterns) {
    const isNegated = pattern.startsWith("!");
    const { path, range } = parsePattern(pattern.slice(isNegated ? 1 : 0));
    const glob = toRelativePath(path, cwd);
    if (glob === "") continue;
    const isMatch = createGlobMatcher(glob);
    if (!isNegated) explicitPaths.add(glob);
    for (const file of files.filter(isMatch)) {
      if (isNegated) rangesByFile.delete(file);
      else rangesByFile.set(file, [...(rangesByFile.get(file) ?? []), range]);
    }
  }
  return [...rangesByFile].map(([file, fileRanges]): SelectedFile => ({
    file,
    ranges: fileRanges,
    isExplicit: explicitPaths.has(file),
  }));
}

/**
 * Matches `glob` like minimatch, which StrykerJS uses. By default picomatch treats plain parentheses as a group, lets
 * `!(…)` match a dotfile, and makes `!(…)` reject every name with the same prefix unless it contains a `*`.
 */
function createGlobMatcher(glob: string): (file: string) => boolean {
  const picomatchGlob = glob
    .replaceAll(/(?<![?*+@!])\(([^()]*)\)/g, "[(]$1[)]")
    .replaceAll(/!\(([^()*]*)\)/g, "!($1|*<>)");
  const isMatch = picomatch(picomatchGlob, { windows: false, nonegate: true, posix: true });
  return (file) => file === glob || (isMatch(file) && (DOTFILE.test(glob) || !DOTFILE.test(file)));
}

/** Splits `pattern` into a path and a range suffix such as `:1-11` or `:5:4-6:4`. */
function parsePattern(pattern: string): { path: string; range: TargetRange } {
  const match = RANGE_SUFFIX.exec(pattern);
  if (match === null) return { path: pattern, range: WHOLE_FILE };
  const [, path, first, startColumn = 0, last, endColumn = Infinity] = match;
  return {
    path: path!,
    range: { kind: "lines", first: Number(first), last: Number(last), columns: [+startColumn, +endColumn] },
  };
}
