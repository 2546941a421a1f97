import { ProbeError } from "../errors/probe-error.ts";
import { formatCount, formatTruncatedList } from "../text/format.ts";
import type { GuardEvent } from "./protocol.ts";

/** Returns the `reason` of a mutant whose write to `path` was blocked. */
export function formatBlockedWrite(path: string): string {
  return `Blocked a write to ${path}`;
}

/** Creates the error for unmutated tests that wrote to the original project, or loaded a source from it. */
export function createEscapeError({ type, path }: GuardEvent): ProbeError {
  const relativeAdvice = "Make the path that leads there relative to the project, as with import.meta.dirname";
  return type === "blocked-write"
    ? new ProbeError({
        code: "blocked-write",
        message: `Cannot test mutants: with no mutant, the tests write to ${path}, which is outside probe's copy`,
        next: `${relativeAdvice}. If mutants may change that path, pass --allow-write with it or its directory.`,
      })
    : new ProbeError({
        code: "outside-copy",
        message: `Cannot test mutants: the tests load ${path} from the original project, not from probe's copy`,
        next: `${relativeAdvice}.`,
      });
}

/**
 * Returns the summary's notices about the guard. `blockedReasons` has one entry for each mutant whose write was
 * blocked.
 */
export function formatGuardMessages(blockedReasons: ReadonlyArray<string>, isKernelGuard: boolean): string[] {
  const inProcess =
    "Only the in-process write guard applies: it does not stop native code or programs other than Node.";
  const blocked = `Ignored ${formatCount(blockedReasons.length, "mutant")} for writing outside the copy. ${formatTruncatedList([...new Set(blockedReasons)], 3)}. --allow-write PATH permits a path.`;
  return [...(isKernelGuard ? [] : [inProcess]), ...(blockedReasons.length > 0 ? [blocked] : [])];
}
