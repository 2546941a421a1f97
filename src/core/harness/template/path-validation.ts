/** Matches every name that macOS or Windows resolves to `.git`. */
const GIT_DIRECTORY = /^(?:\.git|git~1)[. ]*(?::.*)?$/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const ABSOLUTE_PATH = /^(?:\/|[A-Za-z]:)/;
const RESERVED_PATH = /^\.probe(?:$|\/(?:harness|preserved|local)(?:$|[./-]))/i;

/** Returns why a template may not write to `path`, as a phrase that follows the path, or `undefined` if it may. */
export function findPathProblem(path: string): string | undefined {
  const segments = path.split("/");
  if (ABSOLUTE_PATH.test(path) || segments.includes("..")) return "leaves the project";
  if (/[\\\p{Cc}]/u.test(path)) return "has a backslash or a control character";
  if (segments.some((segment) => segment === "" || segment === ".")) return "has an empty path segment";
  if (segments.some((segment) => GIT_DIRECTORY.test(segment.replace(IGNORED_BY_MACOS, "")))) return "enters .git";
  if (RESERVED_PATH.test(path) || path.endsWith(".probe-new")) return "is reserved for probe's own files";
  return undefined;
}

/**
 * Like `findPathProblem`, for a link `target` that may have up to `maxDepth` leading `..` segments. A `..` after a name
 * is rejected: that name may be another link, so the destination is unknown.
 */
export function findLinkProblem(target: string, maxDepth: number): string | undefined {
  const segments = target.split("/").filter((segment) => segment !== "" && segment !== ".");
  const parentCount = countParentSegments(target);
  const remainingSegments = segments.slice(parentCount);
  if (target === "") return "is empty";
  if (ABSOLUTE_PATH.test(target) || parentCount > maxDepth) return "leaves the project";
  if (remainingSegments.includes("..")) return 'has ".." after a name';
  return remainingSegments.length === 0 ? undefined : findPathProblem(remainingSegments.join("/"));
}

/** Returns the number of leading `..` segments of `target`. */
export function countParentSegments(target: string): number {
  const segments = target.split("/").filter((segment) => segment !== "" && segment !== ".");
  const firstNameIndex = segments.findIndex((segment) => segment !== "..");
  return firstNameIndex === -1 ? segments.length : firstNameIndex;
}

/** Maps `_gitignore` and `_npmrc` to `.gitignore` and `.npmrc`, which npm omits from packages. */
export function restoreDotfileName(templatePath: string): string {
  return templatePath.replace(/(^|\/)_(gitignore|npmrc)$/, "$1.$2");
}
