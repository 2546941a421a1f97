// Converts paths and globs that are relative to a configuration file's directory into ones that are relative to the
// working directory. `cwdSegments` are the path segments from the former to the latter.
import picomatch from "picomatch/posix.js";

const ABSOLUTE_PATH = /^(?:[/\\]|[A-Za-z]:[/\\])/;

/** Returns `path` relative to the working directory. An absolute path is unchanged. */
export function rebasePath(path: string, cwdSegments: ReadonlyArray<string>): string {
  if (ABSOLUTE_PATH.test(path)) return path;
  const parts = splitSegments(path);
  let commonLength = 0;
  while (commonLength < cwdSegments.length && parts[commonLength] === cwdSegments[commonLength]) commonLength++;
  return [...cwdSegments.slice(commonLength).map(() => ".."), ...parts.slice(commonLength)].join("/") || ".";
}

/**
 * Returns globs, relative to the working directory, for the files in it that `glob` matches. Returns `matchAllGlob` if
 * `glob` matches the working directory or an ancestor, and no globs if it matches nothing inside.
 */
export function rebaseGlob(glob: string, cwdSegments: ReadonlyArray<string>, matchAllGlob: string): string[] {
  if (ABSOLUTE_PATH.test(glob)) return [glob];
  const consumeDirectories = (parts: ReadonlyArray<string>, directories: ReadonlyArray<string>): string[] => {
    const [part, directory] = [parts[0], directories[0]];
    if (part === undefined) return [matchAllGlob];
    if (directory === undefined) return [parts.join("/")];
    if (part === "**")
      return [...consumeDirectories(parts, directories.slice(1)), ...consumeDirectories(parts.slice(1), directories)];
    const isMatch = part === directory || picomatch.isMatch(directory, part, { dot: true });
    return isMatch ? consumeDirectories(parts.slice(1), directories.slice(1)) : [];
  };
  return [...new Set(consumeDirectories(splitSegments(glob), cwdSegments))];
}

/** Like `rebaseGlob`, for a target. A target that starts with `!` is an exclusion. */
export function rebaseTarget(target: string, cwdSegments: ReadonlyArray<string>): string[] {
  if (!target.startsWith("!")) return rebaseGlob(target, cwdSegments, ".");
  return rebaseExclusion(target.slice(1), cwdSegments).map((glob) => `!${glob}`);
}

/** Like `rebaseGlob`, for an exclusion, in which a glob with no `/` matches at any depth. */
export function rebaseExclusion(glob: string, cwdSegments: ReadonlyArray<string>): string[] {
  const isBasename = splitSegments(glob).length === 1 && !ABSOLUTE_PATH.test(glob);
  return rebaseGlob(isBasename ? `**/${glob}` : glob, cwdSegments, "**");
}

function splitSegments(path: string): string[] {
  return path.split("/").filter((part) => part !== "" && part !== ".");
}
