import fs from "node:fs";
import { type GuardConfig, type GuardEvent, isCacheDirectoryName } from "../../../core/sandbox/protocol.ts";
import {
  containsPath,
  decideWrite,
  isWritablePath,
  type WriteGrant,
  type WriteOperation,
} from "../../../core/sandbox/write-policy.ts";
import { tailJsonLines } from "../../platform/json-lines.ts";
import { getEntryType, type ResolvedTarget } from "../../platform/resolve-target.ts";

// Captured at load time, because tests may replace the functions of `node:fs`.
const { existsSync, openSync, writeSync } = fs;
const { stringify } = JSON;

/** Git updates the timestamps of objects that the copy borrows, and writes its own object if it cannot. */
const GIT_OBJECT = /[\\/]objects[\\/]([\da-f]{2}[\\/][\da-f]{38,}|pack[\\/]pack-[\da-f]+\.pack)$/;

/** `deny` makes the call fail, as `block` does, but has no effect on a verdict. */
export type GuardAction = "allow" | "block" | "deny";

export interface WriteGuard {
  /** Decides a write, and records the grant or the event that follows from it. */
  readonly checkWrite: (operation: WriteOperation, target: ResolvedTarget) => GuardAction;
  /** Grants a directory that the process has just created. */
  readonly grantDirectory: (path: string) => void;
  readonly isMutated: () => boolean;
  readonly recordEvent: RecordEvent;
}

/** Records an event, unless this process has recorded the same one. */
export type RecordEvent = (type: GuardEvent["type"], path: string) => void;

export function openEventLog({ eventsFile }: GuardConfig): RecordEvent {
  const descriptor = openSync(eventsFile, "a");
  const recordedLines = new Set<string>();
  return (type, path) => {
    const line = `${stringify({ type, path })}\n`;
    if (!recordedLines.has(line)) writeSync(descriptor, line);
    recordedLines.add(line);
  };
}

/** Opens the guard's logs. It opens nothing for writing afterwards, so it can run under its own seccomp filter. */
export function openWriteGuard(config: GuardConfig): WriteGuard {
  const grantsDescriptor = openSync(config.grantsFile, "a");
  const recordEvent = openEventLog(config);
  const readNewGrants = tailJsonLines<WriteGrant>(config.grantsFile);
  const grants: WriteGrant[] = [];
  const isMutated = (): boolean => existsSync(config.mutatedFlagFile);

  const recordGrant = (grant: WriteGrant): void => void writeSync(grantsDescriptor, `${stringify(grant)}\n`);
  const grantDirectory = (path: string): void => {
    if (!isWritablePath(config.policy, path)) recordGrant({ path, recursive: true });
  };

  const isInKeptPackage = (path: string): boolean =>
    config.isWorker &&
    config.modulesDirectories.some(
      (directory) =>
        containsPath(directory, path) && !isCacheDirectoryName(path.slice(directory.length + 1).split(/[\\/]/)[0]!),
    );

  const checkWrite: WriteGuard["checkWrite"] = (operation, target) => {
    const { path } = target;
    // The preload of a supervised process opens the log too.
    if (operation === "write" && path === config.eventsFile) return "allow";
    const isWritable = isWritablePath(config.policy, path);
    const isInPackage = isInKeptPackage(path);
    if (!isWritable) for (const grant of readNewGrants()) grants.push(grant);
    // Most writes are in the copy, where the decision needs no further system call.
    const entryType = isWritable && !isInPackage ? "file" : getEntryType(target);
    const decision = decideWrite(config.policy, grants, { operation, path, entryType }, !isWritable && isMutated());
    if (decision.action === "block") {
      if (operation === "metadata" && GIT_OBJECT.test(path)) return "deny";
      recordEvent("blocked-write", path);
    } else {
      if (decision.grant) recordGrant(decision.grant);
      if (isInPackage && (operation !== "create" || entryType === "missing")) recordEvent("package-write", path);
    }
    return decision.action;
  };

  return { checkWrite, grantDirectory, isMutated, recordEvent };
}
