import picomatch from "picomatch";

/**
 * Returns `path` relative to `cwd`, with `/` separators and no `.` segments, or `""` for `cwd` itself. A path outside
 * `cwd` is returned as an absolute path.
 */
export function toRelativePath(path: string, cwd: string): string {
  const splitSegments = (text: string): string[] => {
    const segments: string[] = [];
    for (const segment of text.replace(/^[a-z]:/, (drive) => drive.toUpperCase()).split(/[\\/]/)) {
      if (segment === "..") segments.pop();
      else if (segment !== "" && segment !== ".") segments.push(segment);
    }
    return segments;
  };
  const baseSegments = splitSegments(cwd);
  const pathSegments = splitSegments(/^([\\/]|[a-z]:[\\/])/i.test(path) ? path : `${cwd}/${path}`);
  return baseSegments.every((segment, index) => segment === pathSegments[index])
    ? pathSegments.slice(baseSegments.length).join("/")
    : `/${pathSegments.join("/")}`;
}

/**
 * Returns a predicate for the files at or below `pattern`, as a literal path or a glob. Ignores Unicode normalization.
 */
export function createPathOrGlobMatcher(pattern: string): (file: string) => boolean {
  if (pattern === "") return () => true;
  const path = pattern.normalize();
  const matchesGlob = picomatch([path, `${path}/**`], { dot: true, windows: false });
  const isMatch = (file: string): boolean => file === path || file.startsWith(`${path}/`) || matchesGlob(file);
  return (file) => isMatch(file.normalize());
}

/** Returns the entry of `files` that equals `path`, ignoring Unicode normalization. */
export function findFileByPath(path: string, files: ReadonlyArray<string>): string | undefined {
  const normalizedPath = path.normalize();
  return files.includes(path) ? path : files.find((file) => file.normalize() === normalizedPath);
}

/** Like `createPathOrGlobMatcher`, but as in `.gitignore`, a `pattern` with no `/` matches at any depth. */
export function createAnyDepthMatcher(pattern: string): (file: string) => boolean {
  const matchers = [pattern, ...(pattern.includes("/") ? [] : [`**/${pattern}`])].map(createPathOrGlobMatcher);
  return (file) => matchers.some((isMatch) => isMatch(file));
}

/** Returns true if `file`, with `/` separators, is inside `node_modules`. */
export function isPackagePath(file: string): boolean {
  return /(^|\/)node_modules\//.test(file);
}
