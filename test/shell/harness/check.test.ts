import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, beforeEach, describe, expect, it } from "@effect/vitest";
import { LOCK_FILE } from "../../../src/core/harness/lock/lock.ts";
import { getRoleResolver } from "../../../src/core/harness/template/stamp.ts";
import type { HarnessManifest } from "../../../src/core/harness/model/template.ts";
import { checkProject } from "../../../src/shell/harness/check.ts";
import { readProjectEntry } from "../../../src/shell/harness/files/read-entry.ts";
import { lockGlobs } from "../../../src/shell/harness/lock-globs.ts";
import { encodeUpdatedLock, readLock } from "../../../src/shell/harness/lock/lock.ts";
import { encodeStateFile } from "../../../src/shell/harness/lock/state.ts";
import { loadTemplate } from "../../../src/shell/harness/sources/load-template.ts";
import { runHarnessCommand, readTree, type HarnessFileTree, writeTemplate, writeTree } from "../../support/harness.ts";
import { createEmptyProject, type TestProject, removeProject } from "../../support/project.ts";

let project: TestProject;
beforeEach(() => void (project = createEmptyProject()));
afterEach(() => removeProject(project));

const resolvePath = (name: string): string => path.join(project.root, name);
const writeFiles = (tree: HarnessFileTree): void => writeTree(project.root, tree);
const lockPatterns = (...patterns: string[]) => lockGlobs(project.root, patterns);
const runCheck = (against?: string) => checkProject(project.root, against);
const intact = { status: "intact", modified: [], missing: [], extra: [] };
const createModifiedResult = (lists: object) => ({ ...intact, status: "modified", ...lists });

/** Writes a template's files to the project, and locks its region. */
const installTemplate = Effect.fn("installTemplate")(function* (
  manifest: Partial<HarnessManifest>,
  tree: HarnessFileTree,
) {
  const directory = writeTemplate(project, { owned: ["qa/**"], ...manifest }, tree, "installed");
  const template = yield* loadTemplate(directory, project.root, "as-written");
  const region = new Map([...template.files].filter(([name]) => getRoleResolver(template.manifest)(name) === "owned"));
  const text = encodeUpdatedLock(yield* readLock(project.root), template, region);
  writeFiles({ ...tree, ...(text !== undefined && { [LOCK_FILE]: text }) });
});

describe("checkProject", () => {
  const files = { "qa/a.mjs": "a\nb\n", "qa/run": { executable: "x\n" }, "qa/é x.bin": "\0\n", "src/a.js": "" };
  beforeEach(async () => {
    writeFiles({ ...files, ".gitignore": "qa\n" });
    await Effect.runPromise(lockPatterns("qa/**"));
  });

  it.live.each<[string, HarnessFileTree, object]>([
    ["an edit elsewhere", { "src/a.js": "new", "qa/.git/HEAD": "" }, intact],
    ["CRLF in a text", { "qa/a.mjs": "a\r\nb\r\n" }, intact],
    ["CRLF in a binary file", { "qa/é x.bin": "\0\r\n" }, createModifiedResult({ modified: ["qa/é x.bin"] })],
    ["an edit", { "qa/a.mjs": "a\nb" }, createModifiedResult({ modified: ["qa/a.mjs"] })],
    ["a lost executable bit", { "qa/run": "x\n" }, createModifiedResult({ modified: ["qa/run"] })],
    [
      "a link to equal content",
      { copy: "a\nb\n", "qa/a.mjs": { link: "../copy" } },
      createModifiedResult({ modified: ["qa/a.mjs"] }),
    ],
    ["a new file that git ignores", { "qa/lib/.new": "" }, createModifiedResult({ extra: ["qa/lib/.new"] })],
  ])("reports the status after %s, and writes nothing", ([, change, expected]) =>
    Effect.gen(function* () {
      writeFiles(change);
      const before = readTree(project.root, []);
      expect(yield* runCheck()).toMatchObject(expected);
      expect(readTree(project.root, [])).toEqual(before);
    }),
  );

  it.live("distinguishes a missing file from one that became a directory", () =>
    Effect.gen(function* () {
      fs.rmSync(resolvePath("qa/run"));
      fs.rmSync(resolvePath("qa/a.mjs"));
      fs.mkdirSync(resolvePath("qa/a.mjs"));
      expect(yield* runCheck()).toMatchObject(createModifiedResult({ modified: ["qa/a.mjs"], missing: ["qa/run"] }));
    }),
  );

  it.live("does not follow a directory that became a symbolic link", () =>
    Effect.gen(function* () {
      fs.renameSync(resolvePath("qa"), resolvePath("moved"));
      writeFiles({ qa: { link: "moved" } });
      expect((yield* runCheck()).modified).toEqual(["qa/a.mjs", "qa/run", "qa/é x.bin"]);
    }),
  );

  it.live("reads a lock that was checked out with CRLF", () =>
    Effect.gen(function* () {
      fs.writeFileSync(
        resolvePath(LOCK_FILE),
        `\uFEFF${fs.readFileSync(resolvePath(LOCK_FILE), "utf8").replaceAll("\n", "\r\n")}`,
      );
      expect(yield* runCheck()).toMatchObject(intact);
    }),
  );

  it.live("reports `conflicted` while the state contains a conflict", () =>
    Effect.gen(function* () {
      const { manifest } = yield* loadTemplate(writeTemplate(project, {}, { a: "" }), "/", "as-written");
      const base = { from: "a", role: "shared", entry: { kind: "file", content: "", executable: false } } as const;
      const conflicts = new Map([["a", base]]);
      const state = encodeStateFile({ manifest, source: "t", resolved: "1", values: {}, bases: new Map(), conflicts });
      writeFiles({ ".probe/harness.state.jsonl": state.content });
      expect(yield* runCheck()).toMatchObject({ status: "conflicted", conflicts: ["a"] });
    }),
  );

  it.live.each<[string, (text: string) => string]>([
    ["merge markers", (text) => `<<<<<<< ours\n${text}=======\n>>>>>>> theirs\n`],
    ["not JSON", (text) => text.slice(0, 40)],
    ["format is unknown", (text) => text.replace('"formatVersion": 1', '"formatVersion": 2')],
    ["digest disagrees", (text) => text.replace('"sha256": "', '"sha256": "0')],
    ["digest disagrees", (text) => text.replace("qa/**", "qa/*.mjs")],
    ["digest disagrees", (text) => text.replace("true", "false")],
  ])("rejects a corrupt lock, which lockGlobs does not overwrite: %s", ([reason, corruptText]) =>
    Effect.gen(function* () {
      fs.writeFileSync(resolvePath(LOCK_FILE), corruptText(fs.readFileSync(resolvePath(LOCK_FILE), "utf8")));
      const error = yield* Effect.flip(checkProject(project.root));
      expect(error.code).toBe("corrupt-lock");
      expect(error.message).toContain(reason);
      expect((yield* Effect.flip(lockGlobs(project.root, ["src"]))).code).toBe("corrupt-lock");
    }),
  );
});

describe("lockGlobs", () => {
  it.live("updates only the entries that the globs match", () =>
    Effect.gen(function* () {
      writeFiles({ "t/a": "1", "t/b": "1", "t/c": "1" });
      yield* lockPatterns("./t/");
      writeFiles({ "t/a": "2", "t/b": "2" });
      fs.rmSync(resolvePath("t/c"));
      expect(yield* lockPatterns("t/a", "t/c")).toMatchObject({ files: ["t/a"], dropped: ["t/c"] });
      expect(yield* runCheck()).toMatchObject(createModifiedResult({ modified: ["t/b"] }));
    }),
  );

  it.live("locks every file except probe's own, including a grader under .probe", () =>
    Effect.gen(function* () {
      writeFiles({ a: "", "app/[id]/p": "", ".probe/eval/grade.mjs": "", ".probe/local/x": "", ".git/HEAD": "" });
      expect((yield* lockPatterns("app/[id]")).files).toEqual(["app/[id]/p"]);
      expect((yield* lockPatterns(".")).files).toEqual([".probe/eval/grade.mjs", "a", "app/[id]/p"]);
      expect(yield* runCheck()).toMatchObject(intact);
    }),
  );

  it.live("keeps its entries after a template is installed, and does not update the template's", () =>
    Effect.gen(function* () {
      writeFiles({ "t/a": "1" });
      yield* lockPatterns("t");
      writeFiles({ "t/a": "2" });
      yield* installTemplate({ never: ["qa/keys"] }, { "qa/a": "1" });
      writeFiles({ "qa/a": "2", "qa/keys/k": "" });
      expect(yield* lockPatterns("qa/a")).toMatchObject({ files: [], owned: ["qa/a"] });
      expect(yield* runCheck()).toMatchObject(createModifiedResult({ name: "service", modified: ["qa/a", "t/a"] }));
    }),
  );

  it.live("deletes the lock file when no entries remain", () =>
    Effect.gen(function* () {
      yield* installTemplate({}, { a: "" });
      expect((yield* runCheck()).status).toBe("unlocked");
      yield* lockPatterns("a");
      fs.rmSync(resolvePath("a"));
      yield* lockPatterns("a");
      expect(fs.existsSync(resolvePath(LOCK_FILE))).toBe(false);
    }),
  );

  it.live.each<[string, string]>([
    ["nothing/*", "no-match"],
    ["../*", "invalid-glob"],
    ["/a", "invalid-glob"],
    [".git/**", "invalid-glob"],
    ["!a", "invalid-glob"],
  ])("rejects %s, and writes nothing", ([pattern, code]) =>
    Effect.gen(function* () {
      writeFiles({ a: "" });
      expect((yield* Effect.flip(lockGlobs(project.root, ["a", pattern]))).code).toBe(code);
      expect(readTree(project.root, [])).toEqual({ a: "" });
    }),
  );

  it.live("writes nothing through a linked .probe", () =>
    Effect.gen(function* () {
      writeFiles({ a: "", ".probe": { link: project.scratch } });
      expect((yield* Effect.flip(lockGlobs(project.root, ["a"]))).message).toContain("not a regular file");
      expect(fs.readdirSync(project.scratch)).toEqual([]);
    }),
  );
});

describe("checkProject against a published template", () => {
  const tree = { "qa/a": "1", "qa/b": "1" };
  const publishTemplate = (version: string, files: HarnessFileTree) =>
    writeTemplate(project, { version, owned: ["qa/**"] }, files);

  it.live.each<[string, Partial<HarnessManifest>, HarnessFileTree, object]>([
    ["a file rewritten with the lock", {}, { ...tree, "qa/a": "2" }, { modified: ["qa/a"] }],
    ["a narrowed region", { owned: ["qa/b"] }, { "qa/b": "1", "qa/c": "" }, { missing: ["qa/a"], extra: ["qa/c"] }],
  ])("detects %s", ([, manifest, tamperedFiles, lists]) =>
    Effect.gen(function* () {
      yield* installTemplate(manifest, tamperedFiles);
      expect(yield* runCheck()).toMatchObject(intact);
      expect(yield* runCheck(publishTemplate("1.0.0", tree))).toMatchObject(createModifiedResult(lists));
    }),
  );

  it.live("detects a lock that was regenerated from the edited files", () =>
    Effect.gen(function* () {
      writeFiles({ ...tree, "qa/a": "2" });
      yield* lockPatterns("qa");
      expect(yield* runCheck(publishTemplate("1.0.0", tree))).toMatchObject(
        createModifiedResult({ modified: ["qa/a"] }),
      );
    }),
  );

  it.live("accepts an unavailable version only if the files match a published one", () =>
    Effect.gen(function* () {
      yield* installTemplate({}, tree);
      expect(yield* runCheck(publishTemplate("1.1.0", tree))).toMatchObject({ ...intact, latest: "1.1.0" });
      expect((yield* Effect.flip(checkProject(project.root, publishTemplate("1.1.0", { "qa/a": "2" })))).code).toBe(
        "version-not-found",
      );
    }),
  );

  it.live("compares with the tag of the locked version, and reports the newest", () =>
    Effect.gen(function* () {
      const env = { PATH: process.env.PATH, HOME: project.scratch, GIT_CONFIG_NOSYSTEM: "1" };
      const repository = path.join(project.parent, "template.git");
      for (const [version, content] of [
        ["1.0.0", "1"],
        ["1.10.0", "2"],
      ] as const) {
        const cwd = publishTemplate(version, { ...tree, "qa/a": content });
        const git = (...args: string[]) =>
          execFileSync("git", args, { cwd, env: { ...env, GIT_DIR: repository, GIT_WORK_TREE: cwd }, stdio: "pipe" });
        git("init");
        git("add", "--all");
        git("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--message", version);
        git("tag", `v${version}`);
      }
      yield* installTemplate({}, tree);
      expect(yield* runCheck(`${repository}#`)).toMatchObject({
        ...intact,
        against: { version: "1.0.0" },
        latest: "1.10.0",
      });
    }),
  );
});

it("readProjectEntry returns `absent` only for a missing file", () => {
  writeFiles({ file: "", link: { link: "." } });
  const readPath = (name: string) => readProjectEntry(project.root, name);
  expect(["no/such", "file/a", "link/file"].map(readPath)).toEqual(["absent", "blocked", "blocked"]);
  expect(() => readPath("n".repeat(300))).toThrow("ENAMETOOLONG");
});

it.live("probe harness check exits with the code of each status, without git", () =>
  Effect.gen(function* () {
    const runCommand = Effect.fn("runCommand")(function* (...args: string[]) {
      const { code, stdout } = yield* runHarnessCommand(project, args, { PATH: "" });
      return [code, args.includes("--json") ? (JSON.parse(stdout) as { status: string }).status : stdout];
    });
    writeFiles({ a: "1" });
    expect(yield* runCommand("check", "--json")).toEqual([1, "unlocked"]);
    expect(yield* runCommand("lock", "a")).toEqual([0, expect.stringContaining("Locked 1 file")]);
    expect(yield* runCommand("check", "--json")).toEqual([0, "intact"]);
    writeFiles({ a: "2" });
    expect(yield* runCommand("check")).toEqual([1, expect.stringMatching(/modified +a\n/)]);
    writeFiles({ [LOCK_FILE]: "<<<<<<< ours\n" });
    expect(yield* runCommand("check", "--json")).toEqual([2, "corrupt"]);
  }),
);
