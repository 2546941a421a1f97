import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { resolveConflicts } from "../../../../src/shell/harness/upgrade/resolve.ts";
import { stampProject } from "../../../../src/shell/harness/upgrade/stamp.ts";
import { undoLastCommand } from "../../../../src/shell/harness/upgrade/undo.ts";
import { upgradeProject } from "../../../../src/shell/harness/upgrade/upgrade.ts";
import { readTree, writeTemplate, writeTree } from "../../../support/harness.ts";
import { createTempProject, createUpgradeRequest } from "../../../support/harness-upgrade.ts";

const names = ["qa/a.mjs", "qa/b.mjs", "src/c.txt", "src/deep/d.txt", "e.txt", "f.txt"];
const name = fc.constantFrom(...names);
const line = fc.nat(5);
const history = fc.array(
  fc.record({
    theirs: fc.array(fc.record({ name, to: name, line, action: fc.constantFrom("edit", "edit", "drop", "rename") }), {
      maxLength: 4,
    }),
    ours: fc.array(
      fc.record({
        name: fc.oneof(
          { arbitrary: name, weight: 4 },
          name.map((baseName) => `${baseName}.probe-new`),
        ),
        line,
        deleteRoll: fc.nat(5),
      }),
      { maxLength: 4 },
    ),
    side: fc.constantFrom("ours", "theirs", "wait"),
  }),
  { minLength: 2, maxLength: 4 },
);
type Round = (typeof history extends fc.Arbitrary<infer Rounds> ? Rounds : never)[number];

const createManifest = (round: number) => ({ owned: ["qa/*.mjs"], version: `1.${round}.0` });
const createContent = (file: string) => [0, 1, 2, 3, 4, 5].map((index) => `${file} ${index}\n`).join("");
const createInitialFiles = () => Object.fromEntries(names.slice(0, -1).map((file) => [file, createContent(file)]));
const insertLine = (text: string, lineIndex: number, added: string) =>
  text
    .split(/(?<=\n)/)
    .toSpliced(lineIndex, 0, added)
    .join("");

function applyTemplateChanges(files: Record<string, string>, round: number, changes: Round["theirs"]): void {
  for (const [index, { name: file, to, line: lineIndex, action }] of changes.entries()) {
    if (action === "edit")
      files[file] = insertLine(files[file] ?? createContent(file), lineIndex, `theirs ${round}.${index}\n`);
    else {
      if (action === "rename" && files[file] !== undefined) files[to] ??= files[file];
      delete files[file];
    }
  }
}

it("upgradeProject keeps every line that the user wrote, is idempotent, and is exactly reverted by undo", async () => {
  const property = fc.property(history, async (rounds) => {
    const project = createTempProject();
    const files = createInitialFiles();
    const upgradeEffect = upgradeProject(undefined, createUpgradeRequest(project));
    await Effect.runPromise(
      stampProject(writeTemplate(project, createManifest(0), files), createUpgradeRequest(project)),
    );
    let userLines: string[] = [];
    for (const [round, { theirs, ours, side }] of rounds.entries()) {
      for (const [index, { name: file, line: lineIndex, deleteRoll }] of ours.entries()) {
        const text = readTree(project.root)[file];
        const content = typeof text === "string" ? text : "";
        if (deleteRoll === 5 && text !== undefined) {
          userLines = userLines.filter((userLine) => !content.includes(userLine));
          fs.rmSync(path.join(project.root, file));
        } else {
          userLines.push(`ours ${round}.${index}\n`);
          writeTree(project.root, { [file]: insertLine(content, lineIndex, userLines.at(-1)!) });
        }
      }
      applyTemplateChanges(files, round, theirs);
      writeTemplate(project, createManifest(round + 1), files);

      const before = readTree(project.root);
      const { plan } = await Effect.runPromise(upgradeEffect);
      const after = readTree(project.root);
      await Effect.runPromise(upgradeEffect);
      expect(readTree(project.root)).toEqual(after);
      await Effect.runPromise(undoLastCommand(project.root));
      expect(readTree(project.root)).toEqual(before);
      await Effect.runPromise(upgradeEffect);
      if (side !== "wait") {
        await Effect.runPromise(resolveConflicts(project.root, [...plan.tracked.conflicts.keys()], side));
        expect((await Effect.runPromise(upgradeEffect)).plan.tracked.conflicts.size).toBe(0);
      }
      const filesWithoutPatches = Object.entries(readTree(project.root)).filter(([file]) => !file.endsWith(".patch"));
      expect(
        userLines.filter(
          (userLine) => !filesWithoutPatches.some(([, text]) => typeof text === "string" && text.includes(userLine)),
        ),
      ).toEqual([]);
    }
  });
  await fc.assert(property, { numRuns: 15 });
});

it("upgradeProject upgrades an unedited project to the same bytes as a new stamp", async () => {
  const property = fc.property(history, async (rounds) => {
    const project = createTempProject();
    const files = createInitialFiles();
    const template = writeTemplate(project, createManifest(0), files);
    await Effect.runPromise(stampProject(template, createUpgradeRequest(project)));
    for (const [round, { theirs }] of rounds.entries()) {
      applyTemplateChanges(files, round, theirs);
      writeTemplate(project, createManifest(round + 1), files);
      await Effect.runPromise(upgradeProject(undefined, createUpgradeRequest(project)));
    }
    await Effect.runPromise(stampProject(template, { ...createUpgradeRequest(project), root: project.scratch }));
    expect(readTree(project.root)).toEqual(readTree(project.scratch));
  });
  await fc.assert(property, { numRuns: 10 });
});
