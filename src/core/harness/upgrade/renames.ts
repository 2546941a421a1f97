import { normalizeLineEndings } from "../model/content.ts";
import type { BaseFile, HarnessManifest } from "../model/template.ts";

type BaseFiles = ReadonlyMap<string, BaseFile>;
type BaseFileEntry = readonly [path: string, base: BaseFile];

/**
 * Maps each path in `nextFiles` to the path of the same file in `oldFiles`. Files are matched by a declared rename,
 * then by template path, then by project path, then by content if that is unambiguous. `appliedRenames` are the renames
 * that an earlier upgrade has already applied.
 */
export function detectRenames(
  oldFiles: BaseFiles,
  nextFiles: BaseFiles,
  declaredRenames: HarnessManifest["renames"],
  appliedRenames: HarnessManifest["renames"],
): Map<string, string> {
  const origins = new Map<string, string>();
  const unmatched = new Map(oldFiles);
  const recordMatch = (origin: string, path: string | undefined): void => {
    if (path === undefined || origins.has(path)) return;
    origins.set(path, origin);
    unmatched.delete(origin);
  };
  const projectPaths = new Map(Array.from(nextFiles, ([path, { from }]) => [from, path]));
  const oldTemplatePaths = new Set(Array.from(oldFiles.values(), ({ from }) => from));
  const allRenames = Object.entries(declaredRenames).toSorted(([a], [b]) => b.length - a.length);
  const newRenames = allRenames.filter(([from, to]) => appliedRenames[from] !== to);
  for (const [origin, { from }] of allRenames.length > 0 ? unmatched : []) {
    const target = followRenames(from, projectPaths.has(from) ? newRenames : allRenames, projectPaths);
    if (target === undefined) continue;
    if (!oldTemplatePaths.has(target) || followRenames(target, newRenames, projectPaths) !== undefined)
      recordMatch(origin, projectPaths.get(target));
  }
  for (const [origin, { from }] of unmatched) recordMatch(origin, projectPaths.get(from));
  for (const origin of unmatched.keys()) recordMatch(origin, nextFiles.has(origin) ? origin : undefined);
  for (const getKey of [
    getContentKey,
    (file: BaseFileEntry) => `${file[0].split("/").at(-1)}/${getContentKey(file)}`,
  ]) {
    if (unmatched.size === 0) break;
    const addedPathsByKey = indexByUniqueKey(
      [...nextFiles].filter(([path]) => !origins.has(path)),
      getKey,
    );
    for (const [key, origin] of indexByUniqueKey([...unmatched], getKey)) recordMatch(origin, addedPathsByKey.get(key));
  }
  return origins;
}

/**
 * Follows `renames` from the path `from` to the first one in `existingPaths`. A directory rename covers its contents.
 */
function followRenames(
  from: string,
  renames: ReadonlyArray<readonly [string, string]>,
  existingPaths: ReadonlyMap<string, string>,
): string | undefined {
  let path = from;
  for (let remainingSteps = renames.length; remainingSteps > 0; remainingSteps--) {
    const rename = renames.find(([oldPath]) => path === oldPath || path.startsWith(`${oldPath}/`));
    if (rename === undefined) return undefined;
    path = rename[1] + path.slice(rename[0].length);
    if (existingPaths.has(path)) return path;
  }
  return undefined;
}

function getContentKey([, { entry }]: BaseFileEntry): string {
  return `${entry.kind}/${normalizeLineEndings(entry.content)}`;
}

/** Maps each key that exactly one of `files` has to that file's path. Empty files are never matched by content. */
function indexByUniqueKey(
  files: ReadonlyArray<BaseFileEntry>,
  getKey: (file: BaseFileEntry) => string,
): Map<string, string> {
  const nonEmptyFiles = files.filter(([, { entry }]) => entry.content !== "");
  const groups = Map.groupBy(nonEmptyFiles, getKey).entries();
  return new Map(groups.filter(([, group]) => group.length === 1).map(([key, [file]]) => [key, file![0]]));
}
