import { isSameEntry } from "../model/content.ts";
import { mergeEntries, keepLineEndings } from "../diff/merge.ts";
import type { UpgradeBucket, ConflictCause, PathState } from "./types.ts";
import type { HarnessEntry } from "../model/template.ts";

/** What an upgrade does to one file. */
export interface UpgradeDecision {
  /** The row of the decision table that applies. */
  readonly bucket: UpgradeBucket;
  /** The entry to write. */
  readonly write?: HarnessEntry;
  /** Set if the file is deleted. */
  readonly remove?: true;
  /** Set if the project's file must be backed up first. */
  readonly preserve?: true;
  /** The cause, if `bucket` is `"conflicted"`. */
  readonly clash?: ConflictCause;
}

/** Decides a shared file from its merge `base`, the template's `next` version and the project's version `ours`. */
export function decideSharedFile(base: HarnessEntry | undefined, next: HarnessEntry, ours: PathState): UpgradeDecision {
  if (base !== undefined && isSameEntry(base, next)) return { bucket: "unchanged" };
  if (ours === "absent") return base === undefined ? { bucket: "added", write: next } : createConflict("deleted");
  if (typeof ours === "string") return createConflict("in-the-way");
  if (isSameEntry(ours, next)) return { bucket: "current" };
  if (base === undefined) return createConflict("both-added");
  if (isSameEntry(ours, base)) return { bucket: "applied", write: keepLineEndings(ours, next) };
  const merged = mergeEntries(base, ours, next);
  if (typeof merged === "string") return createConflict(merged);
  return isSameEntry(merged, ours) ? { bucket: "current" } : { bucket: "merged", write: merged };
}

/** Decides a shared file that the template no longer contains. It is deleted only if `ours` equals `base`. */
export function decideDroppedSharedFile(base: HarnessEntry, ours: PathState): UpgradeDecision {
  if (ours === "absent") return { bucket: "current" };
  return typeof ours !== "string" && isSameEntry(ours, base)
    ? { bucket: "removed", remove: true }
    : { bucket: "orphaned" };
}

/**
 * Decides what an upgrade does to a file that the template owns. The file always ends up equal to `next`, ignoring line
 * endings. Local edits that `next` does not contain are preserved first.
 *
 * @param base The version that the template last provided, or `undefined` if there is none.
 * @param next The version in the new template.
 * @param ours The project's file, or `"absent"` if it does not exist.
 * @returns The decision. It has no `write` if `ours` already equals `next`.
 */
export function decideRegionFile(
  base: HarnessEntry | undefined,
  next: HarnessEntry,
  ours: HarnessEntry | "absent",
): UpgradeDecision {
  if (ours === "absent") return { bucket: base === undefined ? "added" : "region-restored", write: next };
  if (isSameEntry(ours, next)) return { bucket: "current" };
  const write = keepLineEndings(ours, next);
  if (base !== undefined) {
    if (isSameEntry(ours, base)) return { bucket: "region-clean", write };
    const merged = mergeEntries(base, ours, next);
    if (typeof merged !== "string" && isSameEntry(merged, next)) return { bucket: "region-absorbed", write };
  }
  return { bucket: "region-patched", write, preserve: true };
}

/** Decides an owned file that the template no longer contains. It is deleted, and preserved first if edited. */
export function decideDroppedRegionFile(base: HarnessEntry, ours: PathState): UpgradeDecision {
  if (ours === "absent") return { bucket: "region-removed" };
  if (typeof ours === "string") return { bucket: "orphaned" };
  return { bucket: "region-removed", remove: true, ...(!isSameEntry(ours, base) && { preserve: true }) };
}

function createConflict(clash: ConflictCause): UpgradeDecision {
  return { bucket: "conflicted", clash };
}
