import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import type { VersionRequest } from "./source.ts";

/** The revision to `fetch`, and the `ref` to store in the source afterwards. */
export interface GitRefSelection {
  /** A full ref, `HEAD`, or a commit, which may be abbreviated. */
  readonly fetch: string;
  readonly ref: string;
}

interface ReleaseTag {
  readonly tag: string;
  /** The text before the version, without a `v`. A repository with several templates has one prefix for each. */
  readonly prefix: string;
  readonly version: string;
}

/** Returns true if `text` is a full SHA-1 or SHA-256 commit hash. */
export function isFullCommitHash(text: string): boolean {
  return /^(?:[\da-f]{40}|[\da-f]{64})$/.test(text);
}

/**
 * Selects what to fetch from a repository's full `refs`. Returns `undefined` if the requested ref does not exist.
 *
 * For `"newest"`, a semver tag resolves to the highest tag with the same prefix (a prerelease only if `ref` is one), a
 * branch to its head, and a commit or any other tag to the head of the default branch. An empty `ref` resolves to the
 * highest release, or else to that head.
 */
export function selectGitRef(
  refs: ReadonlyArray<string>,
  ref: string,
  requested: VersionRequest,
): GitRefSelection | undefined {
  const releases = refs.flatMap((fullRef) =>
    fullRef.startsWith("refs/tags/") ? (parseReleaseTag(fullRef.slice(10)) ?? []) : [],
  );
  const matchingRef = [`refs/tags/${ref}`, `refs/heads/${ref}`, ref].find((fullRef) => refs.includes(fullRef));
  const currentRelease = matchingRef?.startsWith("refs/heads/")
    ? undefined
    : parseReleaseTag(ref.replace(/^refs\/tags\//, ""));
  const candidates = releases.filter((release) => release.prefix === (currentRelease?.prefix ?? ""));
  const selectTag = ({ tag }: ReleaseTag): GitRefSelection => ({ fetch: `refs/tags/${tag}`, ref: tag });
  const head = refs.includes("HEAD") ? { fetch: "HEAD", ref } : undefined;

  if (typeof requested === "object") {
    if (isFullCommitHash(requested.resolved)) return { fetch: requested.resolved, ref };
    const release = candidates.find(({ version }) => version === requested.resolved);
    if (release) return selectTag(release);
  }
  if (ref === "" || (requested === "newest" && currentRelease)) {
    const newest = candidates
      .filter(({ version }) => !version.includes("-") || currentRelease?.version.includes("-"))
      .filter(({ version }) => currentRelease === undefined || compare(version, currentRelease.version) >= 0)
      .toSorted((a, b) => compare(a.version, b.version))
      .at(-1);
    return newest ? selectTag(newest) : currentRelease ? undefined : head;
  }
  if (requested === "newest" && !matchingRef?.startsWith("refs/heads/") && (matchingRef || isCommitHashPrefix(ref))) {
    return head && { ...head, ref: "HEAD" };
  }
  return matchingRef ? { fetch: matchingRef, ref } : isCommitHashPrefix(ref) ? { fetch: ref, ref } : undefined;
}

function isCommitHashPrefix(ref: string): boolean {
  return /^[\da-f]{7,64}$/.test(ref);
}

function parseReleaseTag(tag: string): ReleaseTag | undefined {
  const [, prefix = "", text] = /^(.*?)v?(\d+\.\d+\.\d+(?:[-+].*)?)$/.exec(tag) ?? [];
  const version = valid(text);
  return version === null ? undefined : { tag, prefix, version };
}
