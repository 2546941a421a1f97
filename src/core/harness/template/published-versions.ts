import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import { isFullCommitHash } from "./git-refs.ts";

/** Matches a git source whose ref contains a semantic version. */
const RELEASE_SOURCE = /#[^:]*\d+\.\d+\.\d+/;

/**
 * Returns `recordedPin` if it can be trusted to identify a published version. A recorded commit may never have been
 * released, so it is trusted only if `newestSource` is not a release tag.
 */
export function getTrustedPins(recordedPin: string | undefined, newestSource: string): string[] {
  return recordedPin === undefined || (isFullCommitHash(recordedPin) && RELEASE_SOURCE.test(newestSource))
    ? []
    : [recordedPin];
}

/** Returns true if `version` is newer than `baseVersion`. Non-semantic versions are newer if they differ. */
export function isNewerVersion(version: string, baseVersion: string): boolean {
  return valid(version) !== null && valid(baseVersion) !== null ? gt(version, baseVersion) : version !== baseVersion;
}
