import { reconstructBase } from "./stamp-files.ts";
import { type StagedTree, createStagedTree, asEntry } from "./staged-tree.ts";
import type { PathReader, PlannedFile, PreservedFile, UpgradeInput } from "./types.ts";
import { findConflictFile } from "./conflicts.ts";
import { createPreservedFile } from "./patch.ts";
import { detectRenames } from "./renames.ts";
import { getRoleResolver } from "../template/stamp.ts";
import { decideDroppedRegionFile, decideDroppedSharedFile } from "./decision-tables.ts";
import type { BaseFile, HarnessState } from "../model/template.ts";

/** The project after dropped files are deleted and renamed files are moved. */
export interface MovePlan {
  readonly stagedTree: StagedTree;
  /** Maps the new path of each tracked file to its old path. */
  readonly origins: ReadonlyMap<string, string>;
  readonly dropped: ReadonlyArray<PlannedFile>;
  readonly preserved: ReadonlyArray<PreservedFile>;
}

/**
 * Plans deletions and renames. A rename onto a user's file is cancelled: the old file is dropped and the new one added.
 */
export function planMoves(
  state: HarnessState,
  next: ReadonlyMap<string, BaseFile>,
  input: UpgradeInput,
  readDisk: PathReader,
): MovePlan {
  const { manifest } = input.next.template;
  const getRole = getRoleResolver(manifest);
  const isNever = ([path, { from }]: readonly [string, BaseFile]): boolean =>
    next.get(path)?.from !== from && (getRole(from) === "never" || getRole(path) === "never");
  const oldFiles = new Map([...state.conflicts, ...state.bases].filter((file) => !isNever(file)));
  const origins = detectRenames(oldFiles, next, manifest.renames, state.manifest.renames);
  for (;;) {
    const stagedTree = createStagedTree(readDisk, input.list);
    const newPathsByOrigin = new Map(Array.from(origins, ([path, origin]) => [origin, path]));
    const dropped: PlannedFile[] = [];
    const preserved: PreservedFile[] = [];
    for (const path of oldFiles.keys()) {
      if (newPathsByOrigin.get(path) === path) continue;
      const conflictFile = findConflictFile(readDisk, path, state);
      if (conflictFile !== undefined) stagedTree.remove(conflictFile.path);
      const base = state.bases.get(path);
      if (newPathsByOrigin.has(path) || base === undefined || base.role === "once") continue;
      const { entry } = reconstructBase(base, state, undefined, input.next.values);
      const decision = (base.role === "owned" ? decideDroppedRegionFile : decideDroppedSharedFile)(
        entry,
        readDisk(path),
      );
      if (decision.preserve) preserved.push(createPreservedFile(path, entry, asEntry(readDisk(path))!));
      if (decision.remove) stagedTree.remove(path);
      if (!next.has(path)) dropped.push({ path, bucket: decision.bucket });
    }
    const moves = [...origins].filter(([path, origin]) => path !== origin && asEntry(readDisk(origin)) !== undefined);
    for (const [, origin] of moves) stagedTree.remove(origin);
    const blockedMoves = moves.filter(([path]) => stagedTree.read(path) !== "absent");
    if (blockedMoves.length === 0) {
      for (const [path, origin] of moves) stagedTree.write(path, asEntry(readDisk(origin))!);
      return { stagedTree, origins, dropped, preserved };
    }
    for (const [path] of blockedMoves) {
      if (oldFiles.has(path) && !newPathsByOrigin.has(path)) origins.set(path, path);
      else origins.delete(path);
    }
  }
}
