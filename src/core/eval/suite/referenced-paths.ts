const WORD_PATTERN = /(>\s*)?((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()])+)/g;
const QUOTING_PATTERN = /"([^"]*)"|'([^']*)'|\\(.)/g;
const SUITE_DIRECTORY_PATTERN = /\$PROBE_SUITE_DIR\b|\$\{PROBE_SUITE_DIR\}|%PROBE_SUITE_DIR%/;

/**
 * Returns the suite-relative paths that the shell command `line` may read: each path after `$PROBE_SUITE_DIR/`, and
 * every word if `line` refers to the directory itself, as `cd "$PROBE_SUITE_DIR"` does. Excludes `>` redirection
 * targets.
 */
export function findReferencedPaths(line: string, taskId: string): string[] {
  const words = [...line.replaceAll(/\$PROBE_TASK\b|\$\{PROBE_TASK\}/g, () => taskId).matchAll(WORD_PATTERN)]
    .filter(([, redirection]) => redirection === undefined)
    .map(([, , word]) => word!.replaceAll(QUOTING_PATTERN, "$1$2$3"));
  const prefixedPaths = words
    .flatMap((word) => word.split(SUITE_DIRECTORY_PATTERN).slice(1))
    .map((rest) => rest.replace(/^[/\\]+/, ""));
  // A quoted word may itself be a command, as with `sh -c`.
  const nestedPaths = words
    .filter((word) => word !== line && /\s/.test(word))
    .flatMap((word) => findReferencedPaths(word, taskId));
  const relativePaths = prefixedPaths.includes("") ? words.filter((word) => !SUITE_DIRECTORY_PATTERN.test(word)) : [];
  return [...new Set([...prefixedPaths, ...nestedPaths, ...relativePaths])].filter((path) => path !== "");
}
