import * as fc from "fast-check";
import { expect, it } from "vitest";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import { createFile, createLink, type TemplateRelease, InMemoryProject } from "../in-memory-project.ts";

const paths = ["a", "b", "a/x", "d", "d/x", "d/y", "qa/r", "qa/s", "qa/s/t", "t-__NAME__", "qa/u"];
const path = fc.constantFrom(...paths);
const action = fc.record({
  kind: fc.constantFrom("line", "line", "line", "line", "delete", "mode", "link", "binary", "move", "declare", "value"),
  path,
  otherPath: path,
  lineIndex: fc.nat(8),
});
type Action = typeof action extends fc.Arbitrary<infer A> ? A : never;
const actions = fc.array(action, { maxLength: 6 });
const history = fc.array(
  fc.record({ template: actions, user: actions, side: fc.constantFrom("wait", "ours", "theirs") }),
  {
    minLength: 1,
    maxLength: 5,
  },
);

const createContent = (name: string): string =>
  `${[1, 2, 3, 4, 5, 6].map((n) => `${name} ${n}\n`).join("")}for __NAME__`;
const isPathAvailable = (files: ReadonlyMap<string, HarnessEntry>, name: string): boolean =>
  ![...files.keys()].some((otherPath) => otherPath.startsWith(`${name}/`) || name.startsWith(`${otherPath}/`));

/** Applies an action to `files`. `marker` is a line that no other action writes. */
function applyAction(
  files: Map<string, HarnessEntry>,
  { kind, path: name, otherPath, lineIndex }: Action,
  marker: string,
): void {
  if (!isPathAvailable(files, name)) return;
  const entry = files.get(name);
  const text = entry?.kind === "file" ? entry : createFile(createContent(name));
  if (kind === "delete") files.delete(name);
  else if (kind === "mode") files.set(name, { ...text, executable: !text.executable });
  else if (kind === "link") files.set(name, createLink(marker));
  else if (kind === "binary") files.set(name, createFile(`\0\xff\n${marker}`));
  else if (kind === "line") {
    files.set(name, {
      ...text,
      content: text.content
        .split("\n")
        .toSpliced(lineIndex, lineIndex % 2, marker)
        .join("\n"),
    });
  } else if (kind !== "value" && entry !== undefined && !files.has(otherPath)) {
    files.delete(name);
    files.set(isPathAvailable(files, otherPath) ? otherPath : name, entry);
  }
}

function createNextRelease(release: TemplateRelease, changes: ReadonlyArray<Action>, round: number): TemplateRelease {
  const files = new Map(
    Object.entries(release.files).map(([name, entry]) => [name, typeof entry === "string" ? createFile(entry) : entry]),
  );
  let { renames, values } = release;
  for (const [index, change] of changes.entries()) {
    applyAction(files, change, `template-${round}-${index}`);
    if (change.kind === "declare") renames = { ...renames, [change.path]: change.otherPath };
    if (change.kind === "value") values = { NAME: `v${change.lineIndex}` };
  }
  return { ...release, renames: { ...renames }, values: { ...values }, files: Object.fromEntries(files) };
}

const firstRelease: TemplateRelease = {
  tokens: { NAME: {} },
  values: { NAME: "v0" },
  files: Object.fromEntries(["a", "b", "d/x", "qa/r", "qa/s", "t-__NAME__"].map((name) => [name, createContent(name)])),
};

const findUserMarkers = (entries: Iterable<HarnessEntry>): string[] =>
  Array.from(entries).flatMap(({ content }) => content.match(/user-\d+-\d+/g) ?? []);

it("planUpgrade keeps every line that the user wrote, and is idempotent", async () => {
  const seenBuckets = new Set<string>();
  const property = fc.property(history, (rounds) => {
    const project = InMemoryProject.stamp(firstRelease);
    let release = firstRelease;
    for (const [round, { template, user, side }] of rounds.entries()) {
      const conflictFiles = [...project.disk.keys()].filter((name) => name.includes(".probe-new"));
      for (const [index, change] of user.entries()) {
        const name = conflictFiles[change.lineIndex] ?? change.path.replace("__NAME__", release.values!["NAME"]!);
        applyAction(project.disk, { ...change, path: name }, `user-${round}-${index}`);
      }
      const writtenMarkers = findUserMarkers(project.disk.values());
      release = createNextRelease(release, template, round);
      try {
        for (const { bucket } of project.upgrade(release).files) seenBuckets.add(bucket);
      } catch (error) {
        if (!String(error).includes("Cannot write qa/")) throw error;
        return;
      }
      const { tracked } = project;
      expect(project.upgrade(release)).toMatchObject({ steps: [], preserved: [], tracked });
      for (const name of side === "wait" ? [] : tracked!.conflicts.keys()) {
        project.resolve(name, side === "theirs" && typeof project.readPath(name) !== "string" ? "theirs" : "ours");
      }
      if (side !== "wait") expect(project.upgrade(release).tracked.conflicts.size).toBe(0);
      const keptMarkers = findUserMarkers([...project.disk.values(), ...project.preserved.map(({ entry }) => entry)]);
      expect(writtenMarkers.filter((marker) => !keptMarkers.includes(marker))).toEqual([]);
    }
  });
  await fc.assert(property, { numRuns: 200 });
  expect([...seenBuckets]).toEqual(
    expect.arrayContaining(["merged", "conflicted", "orphaned", "region-patched", "removed"]),
  );
});

it("planUpgrade upgrades an unedited project to the same bytes as a new stamp", async () => {
  const property = fc.property(history, (rounds) => {
    const project = InMemoryProject.stamp(firstRelease);
    let release = firstRelease;
    for (const [round, { template }] of rounds.entries()) {
      release = createNextRelease(release, template, round);
      project.upgrade(release);
      const newProject = InMemoryProject.stamp(release);
      expect(project.getFiles()).toEqual(newProject.getFiles());
      expect(project.tracked).toEqual(newProject.tracked);
    }
    expect(project.preserved).toEqual([]);
  });
  await fc.assert(property, { numRuns: 200 });
});
