import { describe, expect, it } from "vitest";
import { getBucketsByPath, createLink, type TemplateRelease, InMemoryProject } from "../in-memory-project.ts";

const [original, topEdit, bottomEdit, bothEdits, conflictingEdit] = [
  "a\nb\nc\n",
  "A\nb\nc\n",
  "a\nb\nC\n",
  "A\nb\nC\n",
  "X\nb\nc\n",
];
const createNamedRelease = (NAME: string, files: TemplateRelease["files"]): TemplateRelease => ({
  tokens: { NAME: {} },
  values: { NAME },
  files,
});

describe("planUpgrade with file roles", () => {
  it("adds new files, preserves edited owned files and reports differing ones when adopting", () => {
    const project = new InMemoryProject().edit({ same: original, other: conflictingEdit, "qa/run": conflictingEdit });
    const plan = project.upgrade(
      { files: { same: original, other: original, fresh: original, "qa/run": original } },
      "adopt",
    );
    expect(getBucketsByPath(plan)).toEqual({
      same: "current",
      other: "differs",
      fresh: "added",
      "qa/run": "region-patched",
    });
    expect(project.getFiles()).toEqual({ same: original, other: conflictingEdit, fresh: original, "qa/run": original });
    expect([...plan.region.keys(), ...plan.tracked.conflicts.keys()]).toEqual(["qa/run"]);
  });

  it("writes a `once` file only the first time", () => {
    const once = ["e2e/*"];
    const project = InMemoryProject.stamp({ once, files: { "e2e/a": "a", "e2e/b": "b", "e2e/c": "c" } }).edit({
      "e2e/b": undefined,
    });
    project.upgrade({ once, files: { "e2e/a": "A", "e2e/b": "B", "e2e/d": "d" } });
    expect(project.getFiles()).toEqual({ "e2e/a": "a", "e2e/c": "c", "e2e/d": "d" });
  });

  it("reads neither an unchanged file nor one that has become `never`", () => {
    const project = InMemoryProject.stamp({ files: { ".env": "KEY=1\n", f: original } });
    project.readPaths.length = 0;
    const plan = project.upgrade({ never: [".env"], files: { f: original } });
    expect(project.readPaths).toEqual([]);
    expect([...plan.tracked.bases.keys()]).toEqual(["f"]);
    expect(getBucketsByPath(plan)).toEqual({ f: "unchanged" });
  });

  it("rejects two files with the same path", () => {
    expect(() => InMemoryProject.stamp(createNamedRelease("f", { __NAME__: original, f: topEdit }))).toThrow(
      "each needs the path f",
    );
    expect(() => InMemoryProject.stamp(createNamedRelease("f", { __NAME__: original, "f/g": topEdit }))).toThrow(
      "each needs the path f",
    );
  });
});

describe("planUpgrade with renames", () => {
  it.each<readonly [string, TemplateRelease, TemplateRelease["files"]]>([
    ["declared", { renames: { "d/f": "g" }, files: { g: topEdit } }, { g: bothEdits }],
    ["declared in a chain", { renames: { "d/f": "g", g: "h" }, files: { h: topEdit } }, { h: bothEdits }],
    ["declared for a directory", { renames: { d: "e" }, files: { "e/f": topEdit } }, { "e/f": bothEdits }],
    [
      "with its old path reused",
      { renames: { "d/f": "g" }, files: { g: topEdit, "d/f": "new" } },
      { g: bothEdits, "d/f": "new" },
    ],
    ["by content", { files: { g: original } }, { g: bottomEdit }],
    ["into a directory with its name", { files: { "d/f/index": original } }, { "d/f/index": bottomEdit }],
    ["onto its parent directory", { files: { d: original } }, { d: bottomEdit }],
  ])("keeps the user's edits through a rename: %s", (_, release, expectedFiles) => {
    const project = InMemoryProject.stamp({ files: { "d/f": original } }).edit({ "d/f": bottomEdit });
    expect(project.upgrade(release).files).toContainEqual(expect.objectContaining({ from: "d/f", bucket: "merged" }));
    expect(project.getFiles()).toEqual(expectedFiles);
    expect(project.upgrade(release).steps).toEqual([]);
  });

  it("renames a file when a token in its path changes", () => {
    const files = { "__NAME__/f": "__NAME__\nb\nc\n" };
    const project = InMemoryProject.stamp(createNamedRelease("a", files)).edit({ "a/f": bottomEdit });
    project.upgrade(createNamedRelease("A", files));
    expect(project.getFiles()).toEqual({ "A/f": bothEdits });
  });

  it("does not rename onto a user's file", () => {
    const project = InMemoryProject.stamp({ files: { f: original } }).edit({ f: bottomEdit, g: conflictingEdit });
    expect(getBucketsByPath(project.upgrade({ renames: { f: "g" }, files: { g: topEdit } }))).toEqual({
      f: "orphaned",
      g: "conflicted",
    });
    expect(project.getFiles()).toEqual({ f: bottomEdit, g: conflictingEdit, "g.probe-new": topEdit });
  });

  it("accepts a file that the user has already moved", () => {
    const project = InMemoryProject.stamp({ files: { f: original } }).edit({ f: undefined, g: bottomEdit });
    project.upgrade({ renames: { f: "g" }, files: { g: topEdit } });
    expect(project.getFiles()).toEqual({ g: bothEdits });
  });
});

describe("planUpgrade with directories and symbolic links", () => {
  it("replaces a file with a directory and back", () => {
    const project = InMemoryProject.stamp({ files: { f: original } });
    project.upgrade({ files: { "f/g": topEdit } });
    expect(project.getFiles()).toEqual({ "f/g": topEdit });
    project.upgrade({ files: { f: original } });
    expect(project.getFiles()).toEqual({ f: original });
  });

  it("keeps a directory that contains a user's file", () => {
    const project = InMemoryProject.stamp({ files: { "f/g": topEdit } }).edit({ "f/mine": conflictingEdit });
    expect(getBucketsByPath(project.upgrade({ files: { f: original } }))).toEqual({
      f: "conflicted",
      "f/g": "removed",
    });
    expect(project.getFiles()).toEqual({ "f/mine": conflictingEdit, "f.probe-new": original });
  });

  it("writes and deletes nothing through a link", () => {
    const project = InMemoryProject.stamp({ files: { "d/f": original, "d/g": conflictingEdit } });
    project.edit({ "d/f": undefined, "d/g": undefined, d: createLink("elsewhere"), qa: createLink("elsewhere") });
    const plan = project.upgrade({ files: { "d/f": topEdit } });
    expect(plan.steps).toEqual([]);
    expect(getBucketsByPath(plan)).toEqual({ "d/f": "conflicted", "d/g": "orphaned" });
    expect(() => project.resolve("d/f", "theirs")).toThrow("Cannot write d/f");
    expect(() => project.upgrade({ files: { "qa/run": topEdit } })).toThrow("Cannot write qa/run");
  });
});

describe("planUpgrade and planResolve with a conflict", () => {
  const createConflictedProject = (): InMemoryProject => {
    const project = InMemoryProject.stamp({ files: { f: original, g: original } }).edit({ f: conflictingEdit });
    project.upgrade({ files: { f: topEdit, g: topEdit } });
    return project;
  };

  it("keeps the old base of only the conflicted file, until it is resolved", () => {
    const project = createConflictedProject();
    expect(["f", "g"].map((path) => project.tracked?.bases.get(path)?.entry.content)).toEqual([original, topEdit]);
    const plan = project.edit({ f: topEdit }).upgrade({ files: { f: topEdit, g: topEdit } });
    expect(plan.files[0]).toEqual({ path: "f", bucket: "conflicted", clash: "waiting", theirs: "f.probe-new" });
  });

  it.each([
    [undefined, "AX\nb\nc\n"],
    ["ours", "AX\nb\nc\n"],
    ["theirs", topEdit],
  ] as const)("does not report the conflict again after it is resolved as %s", (side, expectedFiles) => {
    const project = createConflictedProject().edit({ f: "AX\nb\nc\n" });
    project.resolve("f", side);
    expect(project.getFiles()).toEqual({ f: expectedFiles, g: topEdit });
    expect(project.preserved.map(({ entry }) => entry.content)).toEqual(side === "theirs" ? ["AX\nb\nc\n"] : []);
    expect(getBucketsByPath(project.upgrade({ files: { f: topEdit, g: topEdit } }))["f"]).toBe("unchanged");
    expect(() => project.resolve("f")).toThrow("it has no conflict");
  });

  it("replaces an unedited .probe-new file, but not an edited one", () => {
    const project = createConflictedProject();
    project.upgrade({ files: { f: bothEdits } });
    expect(project.getFiles()).toEqual({ f: conflictingEdit, "f.probe-new": bothEdits });
    project.edit({ "f.probe-new": "notes" }).upgrade({ files: { f: topEdit } });
    expect(project.getFiles()).toEqual({ f: conflictingEdit, "f.probe-new": "notes", "f.probe-new.2": topEdit });
    project.resolve("f", "theirs");
    expect(project.getFiles()).toEqual({ f: topEdit, "f.probe-new": "notes" });
  });

  it("records the token values of a base that does not advance", () => {
    const files = { f: "__NAME__\nb\nc\n" };
    const project = InMemoryProject.stamp(createNamedRelease("a", files)).edit({ f: conflictingEdit });
    project.upgrade(createNamedRelease("A", files));
    project.edit({ f: bottomEdit }).upgrade(createNamedRelease("Z", files));
    expect(project.getFiles()).toEqual({ f: "Z\nb\nC\n" });
  });
});

describe("planUpgrade with a secret token", () => {
  const tokens = { KEY: { secret: true } };
  const f = "key=__KEY__\nb\nc\n";
  const createStampedProject = (): InMemoryProject =>
    InMemoryProject.stamp({ tokens, values: { KEY: "hunter2" }, files: { f, g: original } });

  it("requires the value only if a file to be written uses it", () => {
    const project = createStampedProject();
    expect(getBucketsByPath(project.upgrade({ tokens, files: { f, g: topEdit } }))).toEqual({
      f: "unchanged",
      g: "applied",
    });
    project.upgrade({ tokens, files: { moved: f } });
    expect(project.getFiles()).toEqual({ moved: "key=hunter2\nb\nc\n" });
    expect(() => project.upgrade({ tokens, files: { moved: `${f}d\n` } })).toThrow("KEY");
    project.upgrade({ tokens, files: { moved: original } });
    expect(project.getFiles()).toEqual({ moved: original });
  });

  it("does not treat adjacent user text as part of the value", () => {
    const project = createStampedProject().edit({ f: "key=hunter2,mine\nb\nc\n" });
    project.upgrade({ tokens, values: { KEY: "hunter2" }, files: { f: `${f}d\n` } });
    expect(project.getFiles()).toEqual({ f: "key=hunter2,mine\nb\nc\nd\n" });
  });

  it("accepts a new value, and does not store it", () => {
    const project = createStampedProject().edit({ f: "key=hunter2\nb\nC\n" });
    const { tracked } = project.upgrade({ tokens, values: { KEY: "hunter3" }, files: { f } });
    expect(project.getFiles()).toEqual({ f: "key=hunter3\nb\nC\n" });
    expect(JSON.stringify([tracked, [...tracked.bases]])).not.toContain("hunter");
  });
});
