import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { mergeEntries } from "../../../../src/core/harness/diff/merge.ts";
import { createPatch, createPreservedFile } from "../../../../src/core/harness/upgrade/patch.ts";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import { readProjectEntry } from "../../../../src/shell/harness/files/read-entry.ts";
import { writeTree } from "../../../support/harness.ts";
import { createFile, createLink } from "../in-memory-project.ts";

const env = { PATH: process.env["PATH"], GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: os.tmpdir() };

function createTempDirectory(): string {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "harness-merge-"));
  onTestFinished(() => fs.rmSync(directory, { recursive: true }));
  return directory;
}

it("mergeEntries matches git merge-file when lines are unique", async () => {
  const cwd = createTempDirectory();
  const lines = Array.from({ length: 16 }, (_, index) => `${["++ ", "-- ", "\xe9\xff", "\t "][index % 4]}${index}`);
  const edits = fc.array(fc.tuple(fc.nat(16), fc.nat(2), fc.nat(2)), { minLength: 1, maxLength: 2 });
  const applyEdits = (changes: ReadonlyArray<[number, number, number]>, side: string): string[] =>
    changes.reduce(
      (text, [lineIndex, deleteCount, insertCount], editIndex) =>
        text.toSpliced(
          lineIndex,
          deleteCount,
          ...Array.from({ length: insertCount }, (_, n) => `${side}${editIndex}${n}`),
        ),
      lines,
    );
  let cleanMergeCount = 0;
  for (const [ourEdits, theirEdits, finalNewline] of await fc.sample(
    fc.tuple(edits, edits, fc.constantFrom("\n", "")),
    {
      numRuns: 80,
    },
  )) {
    const joinLines = (text: ReadonlyArray<string>): string => text.join("\n") + finalNewline;
    const [base, ours, theirs] = [
      joinLines(lines),
      joinLines(applyEdits(ourEdits, "ours")),
      joinLines(applyEdits(theirEdits, "theirs")),
    ];
    writeTree(cwd, { base, ours, theirs });
    const git = spawnSync("git", ["merge-file", "-p", "ours", "base", "theirs"], { cwd, env, encoding: "latin1" });
    expect(mergeEntries(createFile(base), createFile(ours), createFile(theirs))).toEqual(
      git.status === 0 ? createFile(git.stdout) : "collides",
    );
    if (git.status === 0) cleanMergeCount++;
  }
  expect(cleanMergeCount).toBeGreaterThan(25);
});

it("mergeEntries keeps the new lines of both sides when lines repeat", async () => {
  const lines = fc.array(fc.constantFrom<string>("{\n", "}\n", "\n", "x\n"), { maxLength: 20, size: "max" });
  const property = fc.property(lines, fc.nat(20), fc.nat(20), (base, ourIndex, theirIndex) => {
    const [ours, theirs] = [base.toSpliced(ourIndex, 1, "ours\n"), base.toSpliced(theirIndex, 1, "theirs\n")];
    const merged = mergeEntries(createFile(base.join("")), createFile(ours.join("")), createFile(theirs.join("")));
    fc.pre(typeof merged !== "string");
    expect(merged.content.match(/ours|theirs/g)?.toSorted()).toEqual(["ours", "theirs"]);
  });
  await fc.assert(property, { numRuns: 300 });
});

it("mergeEntries rejects a diff above the edit limit, for which createPatch still works", () => {
  const lines = Array.from({ length: 1500 }, (_, index) => `${index}\n`);
  const [base, ours] = [createFile(lines.join("")), createFile(lines.toReversed().join(""))];
  expect(mergeEntries(base, ours, createFile(`${base.content}more\n`))).toBe("unmergeable");
  expect(createPatch("f", base, ours)).toContain("@@ -1,1500 +1,1500 @@");
});

it("createPatch returns patches that git apply turns into the user's file", async () => {
  const cwd = createTempDirectory();
  const piece = fc.constantFrom(
    "a\n",
    "a\n",
    "b\n",
    "c\n",
    "\n",
    "++ x\n",
    "-- y\n",
    "\xff\xe9\n",
    "\\ z\n",
    "end",
    "\0",
    "\r\n",
  );
  const pieces = fc.array(piece, { maxLength: 30, size: "max" });
  const pairs = fc.tuple(pieces, fc.array(fc.tuple(fc.nat(30), piece), { maxLength: 3 }), fc.boolean());
  const cases = (await fc.sample(pairs, { numRuns: 200 }))
    .map(([base, edits, executable]): [HarnessEntry, HarnessEntry] => [
      createFile(base.join("")),
      createFile(
        edits.reduce((text, [lineIndex, line]) => text.toSpliced(lineIndex, lineIndex % 3, line), base).join(""),
        executable,
      ),
    ])
    .filter(([base, ours]) => base.content !== ours.content || ours.executable);
  cases.push(
    [createFile("a\n"), createLink("b")],
    [createLink("a"), createLink("b")],
    [createLink("a"), createFile("")],
    [createFile("a\n"), createFile("")],
  );
  const getCasePath = (index: number): string => `${["plain", "with space", 'é"\\\t'][index % 3]}/${index}`;
  for (const [index, [base]] of cases.entries()) {
    writeTree(cwd, { [getCasePath(index)]: base.kind === "link" ? { link: base.content } : base.content });
  }
  const patches = cases.map(([base, ours], index) => createPatch(getCasePath(index), base, ours));
  const input = Buffer.from(patches.join(""), "latin1");
  for (const flags of [["--check"], []]) execFileSync("git", ["apply", ...flags], { cwd, env, input, stdio: "pipe" });
  expect(cases.map((_, index) => readProjectEntry(cwd, getCasePath(index)))).toEqual(cases.map(([, ours]) => ours));
});

it("createPreservedFile keeps a CRLF file unchanged, with a patch of only the edits", () => {
  const { entry, patch } = createPreservedFile("f", createFile("a\nb\n"), createFile("a\r\nB\r\n"));
  expect(entry.content).toBe("a\r\nB\r\n");
  expect(patch).toBe("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+B\n");
});
