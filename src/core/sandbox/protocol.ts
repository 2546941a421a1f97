import type { WritePolicy } from "./write-policy.ts";

/** The variable that gives the in-process guard the path of its `GuardConfig`. */
export const CONFIG_VARIABLE = "PROBE_GUARD_CONFIG";

/** The variable whose value identifies the descendants of one child process. */
export const MARK_VARIABLE = "PROBE_PROCESS_MARK";

/** The supervisor gets the command's variables under this prefix, so that `NODE_OPTIONS` does not act on it. */
export const ENV_PREFIX = "PROBE_CHILD_";

/** The supervisor's descriptor that closes when its command must end. */
export const CONTROL_FD = 4;

/** An installed `node_modules` directory that appears in the copy through a copy-on-write mount. */
export interface PackageMount {
  readonly source: string;
  /** The directory in the copy. Its contents on disk take precedence over `source`. */
  readonly destination: string;
  /** Names in `source` that the copy does not show. */
  readonly hiddenNames: ReadonlyArray<string>;
}

/** What the guard of one confined command reads at start-up. */
export interface GuardConfig {
  readonly policy: WritePolicy;
  readonly guard: "kernel" | "in-process";
  /** One `WriteGrant` for each line, shared by all commands of a run. */
  readonly grantsFile: string;
  /** One `GuardEvent` for each line. */
  readonly eventsFile: string;
  /** Exists from the moment when the command may run mutated code. */
  readonly mutatedFlagFile: string;
  readonly mounts: ReadonlyArray<PackageMount>;
  /** An empty directory for the bookkeeping of `mounts`. */
  readonly mountDirectory: string;
  /** Every `node_modules` of the copy, mounted or not. */
  readonly modulesDirectories: ReadonlyArray<string>;
  /**
   * Whether the command is a warm worker, which keeps packages loaded and runs beside others in the same copy. Its writes
   * in `modulesDirectories` are reported, and those in `mounts` stay private to it.
   */
  readonly isWorker: boolean;
  /** The original project, if packages are symbolic links into it and may lead tests there. */
  readonly linkedProject: string | undefined;
}

export interface GuardEvent {
  readonly type:
    | "blocked-write"
    /** A worker wrote among the installed packages, which it cannot load again. */
    | "package-write"
    /** A source file was loaded from `linkedProject`. */
    | "original-read"
    /** Any other file was read from `linkedProject`. */
    | "original-data-read"
    /** A file of a linked package that refers to its own location was loaded. */
    | "self-locating-file";
  readonly path: string;
}

/** Returns true for the name of a directory in `node_modules` that tools use as a cache. */
export function isCacheDirectoryName(name: string): boolean {
  return /^\.(cache|tmp|temp|vite.*|.*-cache)$/.test(name);
}

/** Returns the path of the first event of `type`. */
export function findEventPath(events: ReadonlyArray<GuardEvent>, type: GuardEvent["type"]): string | undefined {
  return events.find((event) => event.type === type)?.path;
}
