import type { ByteString, HarnessEntry, HarnessTemplate, HarnessState, TokenValues } from "../model/template.ts";

/** The state of a project path. `"folder"` is a directory. `"blocked"` means that an ancestor is a link or a file. */
export type PathState = HarnessEntry | "absent" | "folder" | "blocked";

/** Reads one path of the project. */
export type PathReader = (path: string) => PathState;

/** The input of `planUpgrade`. */
export interface UpgradeInput {
  /** The project's current state, or `undefined` if it has no template yet. */
  readonly base: HarnessState | undefined;
  /** The new template, whose `source` is recorded unchanged, and its token `values`. Secrets are not recorded. */
  readonly next: { readonly template: HarnessTemplate; readonly values: TokenValues };
  readonly mode: "stamp" | "adopt" | "upgrade";
  /** Returns the state of a `/`-separated project path. */
  readonly look: PathReader;
  /** Lists all files and links under `directory`, recursively. Without it, a file never replaces a directory. */
  readonly list?: (directory: string) => ReadonlyArray<string>;
}

/** A row of the decision tables. `differs` is an existing file that `stamp` or `adopt` left unchanged. */
export type UpgradeBucket =
  | "unchanged"
  | "current"
  | "applied"
  | "merged"
  | "conflicted"
  | "added"
  | "removed"
  | "orphaned"
  | "differs"
  | "region-clean"
  | "region-absorbed"
  | "region-patched"
  | "region-restored"
  | "region-removed";

/** The cause of a conflict. `waiting` is a conflict that is unresolved since an earlier upgrade. */
export type ConflictCause = "collides" | "unmergeable" | "deleted" | "both-added" | "in-the-way" | "waiting";

/** The result of `planUpgrade`. */
export interface PlannedFile {
  readonly path: string;
  readonly bucket: UpgradeBucket;
  /** The previous path, if the file is renamed. */
  readonly from?: string;
  readonly clash?: ConflictCause;
  /** The path of the `.probe-new` file with the template's side of the conflict. */
  readonly theirs?: string;
}

/**
 * One write, or one deletion if `after` is `undefined`. `before` is the entry that the planner read at `path`. A write
 * without `before` may find directories at `path` that earlier deletions have emptied.
 */
export interface UpgradeStep {
  readonly path: string;
  readonly before: HarnessEntry | undefined;
  readonly after: HarnessEntry | undefined;
}

/** A user's file that a step overwrites or deletes, and the patch from its base to that file. */
export interface PreservedFile {
  readonly path: string;
  readonly entry: HarnessEntry;
  readonly patch: ByteString;
}

/** Changes to a project, and its state (`tracked`) after they are applied. */
export interface HarnessChanges {
  /** At most one per path. Deletions that unblock a write come first, then writes, then the other deletions. */
  readonly steps: ReadonlyArray<UpgradeStep>;
  /** The files to back up before the first step. */
  readonly preserved: ReadonlyArray<PreservedFile>;
  readonly tracked: HarnessState;
}

/** The result of `planUpgrade`. */
export interface HarnessUpgradePlan extends HarnessChanges {
  readonly mode: UpgradeInput["mode"];
  /** The template's version before the upgrade. */
  readonly previous: string | undefined;
  /** Sorted by path. */
  readonly files: ReadonlyArray<PlannedFile>;
  /** The template's owned files, by project path. */
  readonly region: ReadonlyMap<string, HarnessEntry>;
  /** Paths whose content must not be printed, since it may contain a secret. */
  readonly withheld: ReadonlySet<string>;
}

/** The side that resolves a conflict. `undefined` keeps the file's current content. */
export type ConflictSide = "ours" | "theirs" | undefined;
