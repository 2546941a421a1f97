import { describe, expect, it } from "vitest";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import { getBucketsByPath, createFile, createLink, InMemoryProject } from "../in-memory-project.ts";

type FileVersion = string | HarnessEntry | undefined;
type Row = readonly [
  name: string,
  base: FileVersion,
  next: FileVersion,
  ours: FileVersion,
  bucket: string | undefined,
  expectedFile: FileVersion,
];

const [original, topEdit, bottomEdit, bothEdits, conflictingEdit] = [
  "a\nb\nc\n",
  "A\nb\nc\n",
  "a\nb\nC\n",
  "A\nb\nC\n",
  "X\nb\nc\n",
];
const toCrlf = (text: string): string => text.replaceAll("\n", "\r\n");
const absent = undefined;

function runUpgrade(
  path: string,
  base: FileVersion,
  next: FileVersion,
  ours: FileVersion,
): { project: InMemoryProject; bucket: string | undefined } {
  const project = InMemoryProject.stamp({ files: base === undefined ? {} : { [path]: base } }).edit({ [path]: ours });
  return {
    project,
    bucket: getBucketsByPath(project.upgrade({ files: next === undefined ? {} : { [path]: next } }))[path],
  };
}

describe("planUpgrade with a shared file", () => {
  it.each<Row>([
    ["base = next", original, original, topEdit, "unchanged", topEdit],
    ["base = next, deleted in ours", original, original, absent, "unchanged", absent],
    ["ours = next", original, topEdit, topEdit, "current", topEdit],
    ["ours contains the change", original, topEdit, bothEdits, "current", bothEdits],
    ["ours = base", original, topEdit, original, "applied", topEdit],
    ["ours = base except for line endings", original, topEdit, toCrlf(original), "applied", toCrlf(topEdit)],
    ["next = base except for line endings", original, toCrlf(original), original, "unchanged", original],
    ["mixed line endings", original, bottomEdit, "a\r\nb\nc\n", "applied", "a\r\nb\nC\n"],
    ["only the mode changes", original, createFile(original, true), original, "applied", createFile(original, true)],
    ["it becomes a link", original, createLink("b"), original, "applied", createLink("b")],
    ["both changed", original, topEdit, bottomEdit, "merged", bothEdits],
    ["both changed, with CRLF in ours", original, topEdit, toCrlf(bottomEdit), "merged", toCrlf(bothEdits)],
    [
      "mode in next, content in ours",
      original,
      createFile(original, true),
      topEdit,
      "merged",
      createFile(topEdit, true),
    ],
    ["mode in ours, binary content in next", "\0a", "\0b", createFile("\0a", true), "merged", createFile("\0b", true)],
    ["the edits overlap", original, topEdit, conflictingEdit, "conflicted", conflictingEdit],
    ["binary", `${original}\0`, `${topEdit}\0`, `${bottomEdit}\0`, "conflicted", `${bottomEdit}\0`],
    ["deleted in ours, changed in next", original, topEdit, absent, "conflicted", absent],
    ["added on both sides", absent, topEdit, conflictingEdit, "conflicted", conflictingEdit],
    ["a link in ours", original, topEdit, createLink("elsewhere"), "conflicted", createLink("elsewhere")],
    ["new in next", absent, topEdit, absent, "added", topEdit],
    ["dropped", original, absent, original, "removed", absent],
    ["dropped, edited", original, absent, topEdit, "orphaned", topEdit],
    ["in neither", absent, absent, topEdit, absent, topEdit],
  ])("%s", (_, base, next, ours, expected, expectedFile) => {
    const { project, bucket } = runUpgrade("f", base, next, ours);
    expect(bucket).toBe(expected);
    expect(project.getFiles()).toEqual({ f: expectedFile, "f.probe-new": expected === "conflicted" ? next : absent });
    expect(project.preserved).toEqual([]);
  });
});

describe("planUpgrade with an owned file", () => {
  it.each<readonly [...Row, isPreserved: boolean]>([
    ["ours = next", original, topEdit, topEdit, "current", topEdit, false],
    ["ours = base", original, topEdit, toCrlf(original), "region-clean", toCrlf(topEdit), false],
    ["next contains the edit", original, bothEdits, topEdit, "region-absorbed", bothEdits, false],
    ["edited otherwise", original, topEdit, bottomEdit, "region-patched", topEdit, true],
    ["edited, base = next", original, original, bottomEdit, "region-patched", original, true],
    [
      "its mode edited",
      createFile(original, true),
      createFile(original, true),
      original,
      "region-patched",
      createFile(original, true),
      true,
    ],
    ["replaced by a link", original, original, createLink("b"), "region-patched", original, true],
    ["exists without a base", absent, topEdit, conflictingEdit, "region-patched", topEdit, true],
    ["missing", original, original, absent, "region-restored", original, false],
    ["new", absent, topEdit, absent, "added", topEdit, false],
    ["dropped", original, absent, original, "region-removed", absent, false],
    ["dropped, edited", original, absent, topEdit, "region-removed", absent, true],
  ])("%s", (_, base, next, ours, expected, expectedFile, isPreserved) => {
    const { project, bucket } = runUpgrade("qa/f", base, next, ours);
    expect(bucket).toBe(expected);
    expect(project.getFiles()).toEqual({ "qa/f": expectedFile });
    const preservedEntries = project.preserved.map(({ entry }) => entry);
    expect(preservedEntries).toEqual(isPreserved ? [typeof ours === "string" ? createFile(ours) : ours] : []);
  });
});
