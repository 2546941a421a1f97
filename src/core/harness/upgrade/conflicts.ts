import { ProbeError } from "../../errors/probe-error.ts";
import { memoize } from "../../collections/memoize.ts";
import { isSameEntry } from "../model/content.ts";
import { keepLineEndings } from "../diff/merge.ts";
import { createPreservedFile } from "./patch.ts";
import { catchProbeError, reconstructBase, stampFile } from "./stamp-files.ts";
import { type StagedTree, createStagedTree, asEntry } from "./staged-tree.ts";
import type { HarnessChanges, PathReader, PreservedFile, ConflictSide } from "./types.ts";
import type { HarnessEntry, HarnessState } from "../model/template.ts";
import type * as Result from "effect/Result";

/** The maximum number of `.probe-new` names that are searched for one conflict. */
const MAX_CONFLICT_FILES = 20;

function getConflictFilePath(path: string, index: number): string {
  return index === 0 ? `${path}.probe-new` : `${path}.probe-new.${index + 1}`;
}

/**
 * Writes `next`, the template's side of a conflict, to the first `.probe-new` name of `path` that is free or already
 * has that content. Returns that name, or `undefined` if `path` is blocked.
 */
export function writeConflictFile(
  draft: StagedTree,
  path: string,
  next: HarnessEntry,
  isReserved: (path: string) => boolean,
): string | undefined {
  if (draft.read(path) === "blocked") return undefined;
  for (let index = 0; ; index++) {
    const candidatePath = getConflictFilePath(path, index);
    if (isReserved(candidatePath)) continue;
    const pathState = draft.read(candidatePath);
    if (pathState === "absent") draft.write(candidatePath, next);
    if (pathState === "absent" || (typeof pathState !== "string" && isSameEntry(pathState, next))) return candidatePath;
  }
}

/** Returns the `.probe-new` file of the unresolved conflict at `path`, if it exists and is unedited. */
export function findConflictFile(
  readPath: PathReader,
  path: string,
  state: HarnessState,
): { readonly path: string; readonly entry: HarnessEntry } | undefined {
  const conflict = state.conflicts.get(path);
  if (conflict === undefined) return undefined;
  for (let index = 0; index < MAX_CONFLICT_FILES; index++) {
    const candidatePath = getConflictFilePath(path, index);
    const entry = state.bases.has(candidatePath) ? undefined : asEntry(readPath(candidatePath));
    if (entry !== undefined && isSameEntry(entry, reconstructBase(conflict, state, entry, {}).entry)) {
      return { path: candidatePath, entry };
    }
  }
  return undefined;
}

/**
 * Plans the resolution of the conflicts at `paths`: the template's side becomes their base. If `side` is `"theirs"`,
 * that side is also written and the user's file is preserved. A `.probe-new` file is deleted unless the user edited it.
 */
export function planResolve(
  state: HarnessState,
  paths: ReadonlyArray<string>,
  side: ConflictSide,
  readPath: PathReader,
): Result.Result<HarnessChanges, ProbeError> {
  return catchProbeError(() => {
    const draft = createStagedTree(memoize(readPath), undefined);
    const [bases, conflicts] = [new Map(state.bases), new Map(state.conflicts)];
    const preserved: PreservedFile[] = [];
    for (const path of new Set(paths)) {
      const next = state.conflicts.get(path);
      if (next === undefined) throw createNoConflictError(path, state);
      const conflictFile = findConflictFile(draft.read, path, state);
      if (side === "theirs") {
        const pathState = draft.read(path);
        if (pathState === "folder" || pathState === "blocked") throw createObstructedPathError(path, pathState);
        const theirs = conflictFile?.entry ?? stampFile(next, state.manifest, state.values);
        if (pathState !== "absent" && !isSameEntry(pathState, theirs)) {
          const base = state.bases.get(path);
          preserved.push(
            createPreservedFile(path, base ? reconstructBase(base, state, pathState, {}).entry : theirs, pathState),
          );
        }
        draft.write(path, pathState === "absent" ? theirs : keepLineEndings(pathState, theirs));
      }
      if (conflictFile !== undefined) draft.remove(conflictFile.path);
      bases.set(path, next);
      conflicts.delete(path);
    }
    return { steps: draft.getSteps(), preserved, tracked: { ...state, bases, conflicts } };
  });
}

/** Creates the error for writing `path` over a directory, or through a symbolic link or file. */
export function createObstructedPathError(path: string, pathState: "folder" | "blocked"): ProbeError {
  const reason = pathState === "folder" ? "it is a directory" : "a symbolic link or another file blocks the path";
  return new ProbeError({
    code: "harness-in-the-way",
    message: `Cannot write ${path}: ${reason}.`,
    next: "Move or remove it, and run the command again.",
  });
}

function createNoConflictError(path: string, { conflicts }: HarnessState): ProbeError {
  return new ProbeError({
    code: "harness-no-conflict",
    message: `Cannot resolve ${path}: it has no conflict.`,
    next: conflicts.size === 0 ? "No file has one." : `Name one of these: ${[...conflicts.keys()].join(", ")}.`,
  });
}
