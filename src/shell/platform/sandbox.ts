import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { findEventPath, type GuardConfig, type PackageMount } from "../../core/sandbox/protocol.ts";
import type { WritePolicy } from "../../core/sandbox/write-policy.ts";
import { tryFileOperation } from "./file-operations.ts";
import { runProcess } from "./process-runner.ts";
import { resolveTarget } from "./resolve-target.ts";
import { scopedTempDirectory } from "./temp-directory.ts";
import type { Confinement } from "./confinement.ts";

const ISOLATION_LEVELS = ["mount", "kernel", "in-process"] as const;

/** `mount` is the kernel's write guard together with copy-on-write mounts of the installed packages. */
export type IsolationLevel = (typeof ISOLATION_LEVELS)[number];

const DETECTION_TIMEOUT_MS = 60_000;

/** The write guard of one job. What unmutated code writes in one of its commands, mutated code may write in all. */
export interface Sandbox {
  readonly level: IsolationLevel;
  /** The real paths that the user lets every command write. */
  readonly allowedPaths: ReadonlyArray<string>;
  /** Returns the `Confinement` of unmutated commands that may write as `policy` and `allowedPaths` permit. */
  readonly confine: (policy: Omit<WritePolicy, "mountPoints">, packages?: PackageAccess) => Confinement;
}

type PackageAccess = Partial<Pick<GuardConfig, "mounts" | "modulesDirectories" | "linkedProject">>;

/**
 * Opens a sandbox at the highest level that this system and `PROBE_ISOLATION` allow.
 *
 * @param allowWrite Absolute paths that every command may write.
 * @param modulesDirectory An installed `node_modules` with which to test the mounts, if any are needed.
 */
export function openSandbox(
  allowWrite: ReadonlyArray<string>,
  modulesDirectory?: string,
): Effect.Effect<Sandbox, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const directory = yield* scopedTempDirectory;
    const level = yield* detectIsolationLevel(directory, modulesDirectory);
    const allowedPaths = allowWrite.map(resolveRealPath);
    const confine: Sandbox["confine"] = ({ writablePaths, protectedPaths }, packages = {}) =>
      createConfinement(level, directory, {
        policy: {
          writablePaths: [...writablePaths, ...allowedPaths],
          protectedPaths: [...protectedPaths, directory],
          mountPoints: packages.mounts?.map(({ destination }) => destination) ?? [],
        },
        ...packages,
      });
    return { level, allowedPaths, confine };
  });
}

/** Resolves the symbolic links in `file`, any part of which may be missing. */
function resolveRealPath(file: string): string {
  const target = resolveTarget(file, true);
  return target.parentExists ? target.path : path.join(resolveRealPath(path.dirname(file)), path.basename(file));
}

function createConfinement(
  level: IsolationLevel,
  directory: string,
  limits: Pick<Confinement, "policy"> & PackageAccess,
): Confinement {
  const guard = level === "in-process" ? "in-process" : "kernel";
  return {
    mounts: [],
    modulesDirectories: [],
    linkedProject: undefined,
    ...limits,
    guard,
    directory,
    mutated: false,
    isWorker: false,
  };
}

/** Levels that have worked in this process, by the directory that was mounted. */
const detectedLevels = new Map<string, IsolationLevel>();

function detectIsolationLevel(
  directory: string,
  modulesDirectory: string | undefined,
): Effect.Effect<IsolationLevel, ProbeError> {
  return Effect.gen(function* () {
    const highestLevel = process.env.PROBE_ISOLATION || "mount";
    const startIndex = ISOLATION_LEVELS.indexOf(highestLevel as IsolationLevel);
    if (startIndex === -1) {
      return yield* new ProbeError({
        code: "invalid-config",
        message: `Cannot read PROBE_ISOLATION: ${JSON.stringify(highestLevel)} is not an isolation level`,
        next: `Set it to one of ${ISOLATION_LEVELS.join(", ")}, or unset it.`,
      });
    }
    if (process.platform !== "linux" || !["x64", "arm64"].includes(process.arch)) return "in-process";
    const key = `${highestLevel} ${modulesDirectory}`;
    for (const level of ISOLATION_LEVELS.slice(startIndex, -1)) {
      if (detectedLevels.has(key)) break;
      if (level === "mount" && modulesDirectory === undefined) continue;
      if (yield* isLevelWorking(level, directory, modulesDirectory!)) detectedLevels.set(key, level);
    }
    return detectedLevels.get(key) ?? "in-process";
  });
}

/** Runs a shell that creates one file under the guard. Returns true if the guard blocked it and reported its path. */
function isLevelWorking(level: IsolationLevel, directory: string, source: string): Effect.Effect<boolean, ProbeError> {
  return Effect.gen(function* () {
    const destination = path.join(directory, level);
    yield* tryFileOperation(`create ${destination}`, () => fs.mkdirSync(destination));
    const mounts: PackageMount[] = level === "mount" ? [{ source, destination, hiddenNames: [".cache"] }] : [];
    const policy = { writablePaths: [], protectedPaths: [directory], mountPoints: [] };
    const file = path.join(directory, "blocked");
    const checkCommand = runProcess({
      command: "/bin/sh",
      args: ["-c", ': > "$0"', file],
      cwd: destination,
      env: {},
      confinement: createConfinement(level, directory, { policy, mounts }),
      timeoutMs: DETECTION_TIMEOUT_MS,
    });
    return yield* Effect.match(checkCommand, {
      onSuccess: ({ guardEvents }) => findEventPath(guardEvents, "blocked-write") === file && !fs.existsSync(file),
      onFailure: () => false,
    });
  });
}
