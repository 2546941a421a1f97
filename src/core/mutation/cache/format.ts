/** The version in the header of a cache file. Files of version 1 may hold secrets. */
export const CACHE_FORMAT = 2;

/**
 * Returns true if the file `name` in a cache directory, whose text starts with `head`, must be deleted. A temporary
 * file with no header yet may belong to a concurrent run.
 */
export function isOutdatedCacheFile(name: string, head: string): boolean {
  const match = /^[\da-f]{24}\.jsonl(\.[\da-f-]+\.tmp)?$/.exec(name);
  const version = /^\{"version":(\d+),/.exec(head)?.[1];
  if (match === null) return false;
  return version === undefined ? match[1] === undefined : Number(version) < CACHE_FORMAT;
}
