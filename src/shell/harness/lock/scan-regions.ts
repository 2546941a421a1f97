import * as fs from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { FileFingerprint, LockRegion, PathScope } from "../../../core/harness/lock/lock.ts";
import { createScopeMatcher } from "../../../core/harness/lock/scope-matcher.ts";
import { compareRegions, type RegionDifference, type RegionScan } from "../../../core/harness/lock/compare-regions.ts";
import { runInBatches } from "../../platform/file-operations.ts";
import { readProjectEntry } from "../files/read-entry.ts";
import { computeFingerprint } from "./lock.ts";

/** Lists the paths in any of `scopes`. Reads only directories that can contain a match, and follows no links. */
export function* listPathsInScopes(
  root: string,
  scopes: ReadonlyArray<PathScope>,
): Generator<void, ReadonlyArray<string>> {
  const matchers = scopes.map(createScopeMatcher);
  const paths: string[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    for (const child of fs.readdirSync(join(root, prefix), { withFileTypes: true })) {
      const path = prefix + child.name;
      if (child.isDirectory()) {
        if (matchers.some((matcher) => matcher.mayContainMatches(path))) prefixes.push(`${path}/`);
      } else if (matchers.some((matcher) => matcher.matchesFile(path))) paths.push(path);
    }
    yield;
  }
  return paths;
}

/** Returns the fingerprint of each of `paths` that exists. */
export function* readFingerprints(root: string, paths: Iterable<string>): Generator<void, RegionScan["fingerprints"]> {
  const fingerprints = new Map<string, FileFingerprint | "other">();
  const knownDirectories = new Set<string>();
  for (const path of paths) {
    const entry = readProjectEntry(root, path, knownDirectories);
    if (entry !== "absent") fingerprints.set(path, typeof entry === "string" ? "other" : computeFingerprint(entry));
    yield;
  }
  return fingerprints;
}

/** Compares the files under `root` with `regions`. */
export function compareWithRegions(
  root: string,
  regions: ReadonlyArray<LockRegion>,
): Effect.Effect<RegionDifference, ProbeError> {
  const scanProject = Effect.suspend(() => runInBatches("check the locked files", scanRegions(root, regions)));
  return Effect.map(scanProject, (scan) => compareRegions(regions, scan));
}

function* scanRegions(root: string, regions: ReadonlyArray<LockRegion>): Generator<void, RegionScan> {
  const fingerprints = yield* readFingerprints(root, new Set(regions.flatMap(({ files }) => [...files.keys()])));
  return {
    fingerprints,
    paths: yield* listPathsInScopes(root, regions),
    hasExecutableBits: process.platform !== "win32",
  };
}
