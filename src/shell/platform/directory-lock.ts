import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Schedule from "effect/Schedule";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { writeAtomicSync } from "./atomic-write.ts";
import { tryFileOperation } from "./file-operations.ts";
import { computeSha256 } from "./hash.ts";
import { isProcessDead } from "./process-table.ts";

const LOCK_FILE_PATTERN = /^running\.(\d+)\.(\w+)$/;
const RENEW_INTERVAL_MS = 10_000;
/** A process on another host cannot be queried, so its lock expires after this long without renewal. */
const REMOTE_LOCK_EXPIRY_MS = 60_000;

/** The real paths of this process's lock files. Its jobs share one PID, so the file name cannot distinguish them. */
const heldLockFiles = new Set<string>();

export interface DirectoryLockOptions {
  readonly directory: string;
  /** Completes "Cannot …" in the message of a file system error. */
  readonly action: string;
  /** Creates the error for a directory that process `pid` has locked with the file `name`. */
  readonly createLockedError: (pid: string, name: string) => ProbeError;
  /** Runs before each write of the lock file, including renewals. */
  readonly prepare?: () => void;
}

/**
 * Locks a directory exclusively until the scope closes or the process dies. Each job writes its lock file before it
 * checks for others, so of two concurrent jobs at least one sees the other and backs off.
 */
export function lockDirectory({
  directory,
  action,
  createLockedError,
  prepare,
}: DirectoryLockOptions): Effect.Effect<void, ProbeError, Scope.Scope> {
  const hostHash = computeSha256(os.hostname()).slice(0, 8);
  const lockFile = path.join(directory, `running.${process.pid}.${hostHash}`);
  const removeLockFile = Effect.ignore(tryFileOperation(action, () => fs.rmSync(lockFile, { force: true })));
  const writeLockFile = tryFileOperation(action, () => {
    prepare?.();
    writeAtomicSync(lockFile, "");
  });

  const isHeldByOtherProcess = (name: string): boolean => {
    const [, pid, ownerHostHash] = LOCK_FILE_PATTERN.exec(name) ?? [];
    const file = path.join(directory, name);
    if (pid === undefined || file === lockFile) return false;
    const renewedAtMs = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isStale =
      ownerHostHash === hostHash ? isProcessDead(Number(pid)) : Date.now() - renewedAtMs > REMOTE_LOCK_EXPIRY_MS;
    if (isStale) fs.rmSync(file, { force: true });
    return !isStale;
  };
  const tryAcquire = Effect.gen(function* () {
    yield* writeLockFile;
    const realPath = yield* tryFileOperation(action, () => fs.realpathSync(lockFile));
    const otherLockName = yield* tryFileOperation(action, () => fs.readdirSync(directory).find(isHeldByOtherProcess));
    if (heldLockFiles.has(realPath)) return yield* createLockedError(String(process.pid), path.basename(lockFile));
    if (otherLockName === undefined) {
      heldLockFiles.add(realPath);
      return realPath;
    }
    yield* removeLockFile;
    return yield* createLockedError(LOCK_FILE_PATTERN.exec(otherLockName)![1]!, otherLockName);
  });
  const releaseLock = (realPath: string) => Effect.map(removeLockFile, () => heldLockFiles.delete(realPath));
  const jitteredDelay = Schedule.spaced(50).pipe(Schedule.modifyDelay(() => Effect.sync(() => Math.random() * 100)));
  return Effect.acquireRelease(Effect.retry(tryAcquire, { schedule: jitteredDelay, times: 4 }), releaseLock).pipe(
    Effect.andThen(Effect.forkScoped(Effect.forever(Effect.delay(Effect.ignore(writeLockFile), RENEW_INTERVAL_MS)))),
    Effect.asVoid,
  );
}
