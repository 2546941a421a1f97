import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isSameEntry } from "../../../../src/core/harness/model/content.ts";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import {
  type UpgradeDecision,
  decideDroppedRegionFile,
  decideDroppedSharedFile,
  decideRegionFile,
  decideSharedFile,
} from "../../../../src/core/harness/upgrade/decision-tables.ts";
import type { PathState } from "../../../../src/core/harness/upgrade/types.ts";
import { createFile, createLink } from "../in-memory-project.ts";

/** Two editable lines with a fixed line between them, so that equal, mergeable and conflicting versions all occur. */
const textFile = fc
  .tuple(fc.nat(2), fc.nat(1), fc.constantFrom("\n", "\r\n"), fc.constantFrom(false, false, false, true))
  .map(([top, bottom, eol, executable]) =>
    createFile([`top ${top}`, "middle", `bottom ${bottom}`, ""].join(eol), executable),
  );
const entry = fc.oneof(
  { arbitrary: textFile, weight: 6 },
  fc.constantFrom(createLink("a"), createLink("b"), createFile("\0a"), createFile("\0b")),
);
const optionalBase = fc.option(entry, { nil: undefined });
const entryOrAbsent = fc.oneof({ arbitrary: entry, weight: 6 }, fc.constant("absent" as const));
const pathState = fc.oneof({ arbitrary: entryOrAbsent, weight: 6 }, fc.constantFrom<PathState>("folder", "blocked"));

function applyDecision<A extends PathState>({ write, remove }: UpgradeDecision, ours: A): A | HarnessEntry | "absent" {
  return remove ? "absent" : (write ?? ours);
}

function isEquivalent(state: PathState, expected: HarnessEntry | undefined): boolean {
  return typeof state !== "string" && expected !== undefined && isSameEntry(state, expected);
}

/** Returns the lines of `version` that `base` does not have. */
function listAddedLines(version: PathState, base?: HarnessEntry): string[] {
  const baseLines = base?.content.split(/\r?\n/) ?? [];
  const lines = typeof version === "string" ? [] : version.content.split(/\r?\n/);
  return lines.filter((line) => !baseLines.includes(line));
}

describe("decideRegionFile", () => {
  it("makes the file equal to `next`, is idempotent, and reaches every row", async () => {
    const buckets = new Set<string>();
    const property = fc.property(optionalBase, entry, entryOrAbsent, (base, next, ours) => {
      const decision = decideRegionFile(base, next, ours);
      const result = applyDecision(decision, ours);
      buckets.add(decision.bucket);
      expect(isEquivalent(result, next)).toBe(true);
      expect(decideRegionFile(base, next, result)).toEqual({ bucket: "current" });
    });
    await fc.assert(property, { numRuns: 3000 });
    expect(buckets).toEqual(
      new Set(["added", "current", "region-absorbed", "region-clean", "region-patched", "region-restored"]),
    );
  });

  it("preserves every edit that `next` lacks, and never an unedited file", async () => {
    const property = fc.property(optionalBase, entry, entry, (base, next, ours) => {
      const { preserve } = decideRegionFile(base, next, ours);
      if (preserve) expect(isEquivalent(ours, base) || isEquivalent(ours, next)).toBe(false);
      else {
        expect(listAddedLines(next)).toEqual(expect.arrayContaining(listAddedLines(ours, base)));
        if (ours.executable !== base?.executable) expect(next.executable).toBe(ours.executable);
      }
    });
    await fc.assert(property, { numRuns: 1000 });
  });
});

describe("decideSharedFile", () => {
  it("keeps the user's lines, applies the template's unless it reports a conflict, and reaches every row", async () => {
    const rows = new Set<string>();
    const property = fc.property(optionalBase, entry, pathState, (base, next, ours) => {
      const decision = decideSharedFile(base, next, ours);
      const result = applyDecision(decision, ours);
      const resultLines = listAddedLines(result);
      rows.add(decision.clash ?? decision.bucket);
      expect(resultLines).toEqual(expect.arrayContaining(listAddedLines(ours, base)));
      expect(decision.clash !== undefined).toBe(decision.bucket === "conflicted");
      if (decision.clash !== undefined) expect(result).toBe(ours);
      else expect(resultLines).toEqual(expect.arrayContaining(listAddedLines(next, base)));
      expect(decideSharedFile(base, next, result).write).toBeUndefined();
    });
    await fc.assert(property, { numRuns: 3000 });
    const conflictCauses = ["collides", "unmergeable", "deleted", "both-added", "in-the-way"];
    expect(rows).toEqual(new Set(["unchanged", "current", "added", "applied", "merged", ...conflictCauses]));
  });

  it("takes the changed side if only one side changed", async () => {
    const property = fc.property(entry, entry, pathState, (base, next, ours) => {
      expect(decideSharedFile(base, base, ours)).toEqual({ bucket: "unchanged" });
      expect(isEquivalent(applyDecision(decideSharedFile(base, next, base), base), next)).toBe(true);
    });
    await fc.assert(property, { numRuns: 500 });
  });
});

it("decideDroppedSharedFile deletes the file if and only if it is unedited", async () => {
  const property = fc.property(entry, pathState, (base, ours) => {
    const keptBucket = ours === "absent" ? "current" : "orphaned";
    const expected = isEquivalent(ours, base) ? { bucket: "removed", remove: true } : { bucket: keptBucket };
    expect(decideDroppedSharedFile(base, ours)).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 500 });
});

it("decideDroppedRegionFile deletes any file or link, and preserves it if and only if it is edited", async () => {
  const property = fc.property(entry, pathState, (base, ours) => {
    const { bucket, write, remove = false, preserve = false } = decideDroppedRegionFile(base, ours);
    const isEntry = typeof ours !== "string";
    expect([write, remove, preserve]).toEqual([undefined, isEntry, isEntry && !isEquivalent(ours, base)]);
    expect(bucket).toBe(isEntry || ours === "absent" ? "region-removed" : "orphaned");
  });
  await fc.assert(property, { numRuns: 500 });
});
