import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { type HarnessLock, getLockedFiles, listLockRegions } from "../../core/harness/lock/lock.ts";
import {
  type RegionDifference,
  mergeDifferences,
  NO_DIFFERENCE,
  getHarnessStatus,
} from "../../core/harness/lock/compare-regions.ts";
import type { HarnessCheckResult } from "../../core/report/harness/check.ts";
import { compareWithRegions } from "./lock/scan-regions.ts";
import { readLock } from "./lock/lock.ts";
import { readStateSummary } from "./lock/state.ts";

/**
 * Compares the project at `root` with its lock, and with the published template `against` if it is set. Writes nothing
 * in the project. Fails if the lock is corrupt.
 */
export const checkProject = Effect.fn("checkProject")(function* (
  root: string,
  against?: string,
): Effect.fn.Return<HarnessCheckResult, ProbeError> {
  const lock = yield* readLock(root);
  const summary = yield* readStateSummary(root);
  const conflicts = (summary?.conflicts ?? []).toSorted();
  const localDifference = lock && (yield* compareWithRegions(root, listLockRegions(lock)));
  if (lock === undefined || localDifference === undefined || against === undefined)
    return createCheckResult(lock, localDifference, conflicts);
  const { compareWithPublished } = yield* Effect.promise(() => import("./lock/check-published.ts"));
  const { difference, ...published } = yield* compareWithPublished(root, lock, against, summary?.resolved);
  return { ...createCheckResult(lock, mergeDifferences(localDifference, difference), conflicts), ...published };
});

function createCheckResult(
  lock: HarnessLock | undefined,
  difference: RegionDifference | undefined,
  conflicts: ReadonlyArray<string>,
): HarnessCheckResult {
  return {
    status: getHarnessStatus(difference, conflicts),
    name: lock?.template?.name ?? null,
    version: lock?.template?.version ?? null,
    locked: lock === undefined ? 0 : getLockedFiles(lock).size,
    ...(difference ?? NO_DIFFERENCE),
    conflicts,
  };
}
