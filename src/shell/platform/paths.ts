import * as path from "node:path";

/** Returns `directory` and all its ancestors, nearest first. */
export function listAncestors(directory: string): string[] {
  const parent = path.dirname(directory);
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)];
}

/** Returns the path of `to` relative to `from`, with `/` separators. Empty if they are equal. */
export function getRelativePath(from: string, to: string): string {
  return path.relative(from, to).replaceAll(path.sep, "/");
}

/** Returns true if `file` is `directory` or a descendant of it. Both must be absolute and normalized. */
export function isInside(directory: string, file: string): boolean {
  return file === directory || file.startsWith(directory.endsWith(path.sep) ? directory : directory + path.sep);
}
