import { getParentPaths } from "../../project/parent-paths.ts";
import type { PathState, PathReader, UpgradeStep, UpgradeInput } from "./types.ts";
import type { HarnessEntry } from "../model/template.ts";

/** An in-memory overlay of the project with the changes that are planned so far. */
export interface StagedTree {
  readonly read: PathReader;
  readonly write: (path: string, entry: HarnessEntry) => void;
  readonly remove: (path: string) => void;
  /** Returns the changes in an order in which they can be applied. */
  readonly getSteps: () => UpgradeStep[];
}

/** Creates an overlay with no changes. `readDisk` must return the same result for every call with the same path. */
export function createStagedTree(readDisk: PathReader, listFiles: UpgradeInput["list"]): StagedTree {
  const changes = new Map<string, HarnessEntry | "absent">();
  const removedByLowerCasePath = new Map<string, string>();
  const isRemoved = (path: string): boolean => changes.get(path) === "absent";

  /** On a case-insensitive file system, a removed file is also found under a path that differs only in case. */
  const readOriginal = (path: string): PathState => {
    const removedVariant = removedByLowerCasePath.get(path.toLowerCase());
    return removedVariant !== undefined &&
      removedVariant !== path &&
      isIdentical(readDisk(removedVariant), readDisk(path))
      ? "absent"
      : readDisk(path);
  };

  return {
    read: (path) => {
      const pathState = changes.get(path) ?? readOriginal(path);
      if (pathState === "blocked" && getParentPaths(path).some(isRemoved)) return "absent";
      return pathState === "folder" && listFiles?.(path).every(isRemoved) === true ? "absent" : pathState;
    },
    write: (path, entry) => void changes.set(path, entry),
    remove: (path) => {
      changes.set(path, "absent");
      removedByLowerCasePath.set(path.toLowerCase(), path);
    },
    getSteps: () =>
      orderSteps(
        [...changes]
          .filter(([path, after]) => !isIdentical(readOriginal(path), after))
          .map(([path, after]) => ({ path, before: asEntry(readOriginal(path)), after: asEntry(after) })),
      ),
  };
}

/** Returns `pathState` if it is a file or symbolic link, and otherwise `undefined`. */
export function asEntry(pathState: PathState): HarnessEntry | undefined {
  return typeof pathState === "string" ? undefined : pathState;
}

function isIdentical(a: PathState, b: PathState): boolean {
  if (typeof a === "string" || typeof b === "string") return a === b;
  return a.kind === b.kind && a.executable === b.executable && a.content === b.content;
}

function orderSteps(steps: ReadonlyArray<UpgradeStep>): UpgradeStep[] {
  const writes = steps.filter(({ after }) => after !== undefined);
  const deletions = steps.filter(({ after }) => after === undefined);
  if (deletions.length === 0) return writes;
  const files = new Set(writes.map(({ path }) => path.toLowerCase()));
  const directories = new Set([...files].flatMap(getParentPaths));
  const isBlockingWrite = ({ path }: UpgradeStep): boolean => {
    const lowerCasePath = path.toLowerCase();
    return (
      files.has(lowerCasePath) ||
      directories.has(lowerCasePath) ||
      getParentPaths(lowerCasePath).some((parent) => files.has(parent))
    );
  };
  return [...deletions.filter(isBlockingWrite), ...writes, ...deletions.filter((step) => !isBlockingWrite(step))];
}
