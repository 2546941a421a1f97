import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isSameEntry } from "../../../../src/core/harness/model/content.ts";
import type { FileFingerprint, LockRegion } from "../../../../src/core/harness/lock/lock.ts";
import { escapeGlob, createScopeMatcher } from "../../../../src/core/harness/lock/scope-matcher.ts";
import {
  compareRegions,
  mergeDifferences,
  NO_DIFFERENCE,
  getHarnessStatus,
} from "../../../../src/core/harness/lock/compare-regions.ts";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import { computeFingerprint } from "../../../../src/shell/harness/lock/lock.ts";

const createPathArbitrary = (...names: string[]) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((parts) => parts.join("/"));
const path = createPathArbitrary("qa", "lib", "a.js", ".b");
const glob = createPathArbitrary("qa", "lib", "*", "**", "*.js", "{qa,lib}", "{qa/lib,.b}", "@(qa|.b)", "[lq]*", "??");
const fingerprint: FileFingerprint = { kind: "file", sha256: "0", executable: false };

describe("compareRegions", () => {
  const changeKinds = ["kept", "edited", "linked", "chmod", "directory", "deleted", "added"] as const;

  it("reports exactly the changes made to the files", async () => {
    await fc.assert(
      fc.property(fc.dictionary(path, fc.constantFrom(...changeKinds)), fc.boolean(), (changes, hasExecutableBits) => {
        const filterPaths = (...kinds: Array<(typeof changeKinds)[number]>) =>
          Object.keys(changes)
            .filter((name) => kinds.includes(changes[name]!))
            .toSorted();
        const fingerprintsByChange = {
          kept: fingerprint,
          added: fingerprint,
          edited: { ...fingerprint, sha256: "1" },
          linked: { ...fingerprint, kind: "link" },
          chmod: { ...fingerprint, executable: true },
          directory: "other",
        } as const;
        const fingerprints = new Map(
          Object.entries(changes).flatMap(([name, changeKind]) =>
            changeKind === "deleted" ? [] : [[name, fingerprintsByChange[changeKind]] as const],
          ),
        );
        const locked = Object.keys(changes).filter((name) => changes[name] !== "added");
        const region: LockRegion = {
          globs: ["qa/**"],
          except: ["**/*.js"],
          files: new Map(locked.map((lockedPath) => [lockedPath, fingerprint])),
        };
        expect(compareRegions([region], { fingerprints, paths: [...fingerprints.keys()], hasExecutableBits })).toEqual({
          modified: filterPaths("edited", "linked", "directory", ...(hasExecutableBits ? (["chmod"] as const) : [])),
          missing: filterPaths("deleted"),
          extra: filterPaths("added").filter((name) => name.split("/")[0] === "qa" && !name.endsWith(".js")),
        });
      }),
      { numRuns: 300 },
    );
  });
});

describe("computeFingerprint", () => {
  it("is equal for two entries if and only if they are equal, ignoring line endings", async () => {
    const entry: fc.Arbitrary<HarnessEntry> = fc.record({
      kind: fc.constant("file"),
      executable: fc.boolean(),
      content: fc.array(fc.constantFrom("\n", "\r\n", "\0", "\xff"), { maxLength: 2 }).map((parts) => parts.join("")),
    });
    await fc.assert(
      fc.property(entry, entry, (a, b) => {
        expect(JSON.stringify(computeFingerprint(a)) === JSON.stringify(computeFingerprint(b))).toBe(isSameEntry(a, b));
      }),
      { numRuns: 300 },
    );
  });
});

describe("mergeDifferences", () => {
  it("lists each path once", () => {
    const merged = mergeDifferences(
      { modified: ["b"], missing: ["m"], extra: ["a", "x"] },
      { modified: ["a", "b"], missing: ["m"], extra: [] },
    );
    expect(merged).toEqual({ modified: ["a", "b"], missing: ["m"], extra: ["x"] });
  });
});

describe("createScopeMatcher", () => {
  it("traverses every ancestor of a matching path", async () => {
    await fc.assert(
      fc.property(
        glob,
        fc.array(glob, { maxLength: 1 }),
        fc.array(path, { minLength: 20, maxLength: 20 }),
        (pattern, except, paths) => {
          const matcher = createScopeMatcher({ globs: [pattern], except });
          const directories = paths
            .filter(matcher.matchesFile)
            .flatMap((matchedPath) => [...matchedPath.matchAll(/\//g)].map(({ index }) => matchedPath.slice(0, index)));
          expect(directories.filter((directory) => !matcher.mayContainMatches(directory))).toEqual([]);
        },
      ),
      { numRuns: 300 },
    );
  });

  it.each([
    ["qa/*.mjs", "src"],
    ["qa/*.mjs", "qa/lib"],
    ["*.json", "node_modules"],
    ["{qa,ci}/**", "src"],
    ["packages/*/test/**", "packages/a/node_modules"],
    ["**", ".git"],
    ["**", "vendor/.git"],
    ["**", ".probe/local"],
    ["**", ".probe/preserved"],
  ])("for %s, does not traverse %s", (pattern, directory) => {
    expect(createScopeMatcher({ globs: [pattern], except: [] }).mayContainMatches(directory)).toBe(false);
  });

  it("matches an escaped path with brackets literally", () => {
    const matcher = createScopeMatcher({ globs: [`${escapeGlob("app/[id]/(a)")}/**`], except: [] });
    expect([
      matcher.matchesFile("app/[id]/(a)/x"),
      matcher.mayContainMatches("app/[id]"),
      matcher.matchesFile("app/i/a/x"),
    ]).toEqual([true, true, false]);
  });
});

it.each([
  [NO_DIFFERENCE, [], "intact"],
  [{ ...NO_DIFFERENCE, modified: ["a"] }, [], "modified"],
  [{ ...NO_DIFFERENCE, missing: ["a"] }, [], "modified"],
  [{ ...NO_DIFFERENCE, extra: ["a"] }, [], "modified"],
  [undefined, [], "unlocked"],
  [undefined, ["a"], "conflicted"],
  [NO_DIFFERENCE, ["a"], "conflicted"],
])("getHarnessStatus(%j, %j) returns %s", (difference, conflicts, status) => {
  expect(getHarnessStatus(difference, conflicts)).toBe(status);
});
