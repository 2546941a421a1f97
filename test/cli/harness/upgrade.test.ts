import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it, onTestFinished, vi } from "@effect/vitest";
import { stampProject } from "../../../src/shell/harness/upgrade/stamp.ts";
import { upgradeProject } from "../../../src/shell/harness/upgrade/upgrade.ts";
import { runHarnessCommand, readTree, writeTemplate, writeTree } from "../../support/harness.ts";
import { createOutdatedProject, createTempProject, createUpgradeRequest } from "../../support/harness-upgrade.ts";
import { startProbe } from "../../support/probe.ts";
import { commitProject, type TestProject } from "../../support/project.ts";

/** Returns environment variables that make a process send itself `signal` before it renames a file to `name`. */
function createSignalEnvironment(project: TestProject, name: string, signal: string): Record<string, string> {
  const preload = path.join(project.scratch, "signal.cjs");
  fs.writeFileSync(
    preload,
    `const fs = require("node:fs");
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => {
      if (to.endsWith(${JSON.stringify(name)})) process.kill(process.pid, "${signal}");
      rename(from, to);
    };
    require("node:module").syncBuiltinESMExports();`,
  );
  return { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
}

/** Returns the files of an outdated project after an uninterrupted upgrade. */
const readUpgradedTree = Effect.fn("readUpgradedTree")(function* () {
  const project = yield* createOutdatedProject();
  yield* upgradeProject(undefined, createUpgradeRequest(project));
  return readTree(project.root);
});

it.live("probe harness upgrade can be undone or completed after a SIGKILL", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const before = readTree(project.root);
    expect(
      (yield* runHarnessCommand(project, ["upgrade"], createSignalEnvironment(project, "merged.txt", "SIGKILL"))).code,
    ).toBeNull();
    expect(readTree(project.root)).not.toEqual(before);
    expect((yield* runHarnessCommand(project, ["undo"])).code).toBe(0);
    expect(readTree(project.root)).toEqual(before);
    expect(
      (yield* runHarnessCommand(project, ["upgrade"], createSignalEnvironment(project, "harness.lock.json", "SIGKILL")))
        .code,
    ).toBeNull();
    const { code, stdout } = yield* runHarnessCommand(project, ["upgrade", "--json"]);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      files: expect.arrayContaining([expect.objectContaining({ path: "merged.txt", bucket: "merged" })]),
    });
    expect(readTree(project.root)).toEqual(yield* readUpgradedTree());
  }),
);

it.live("probe harness upgrade fails while another upgrade is running", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const { child, exited } = startProbe(
      project,
      ["harness", "upgrade"],
      createSignalEnvironment(project, "place.txt", "SIGSTOP"),
    );
    onTestFinished(() => void child.kill("SIGKILL"));
    const tempFile = path.join(project.root, "new/.probe-draft");
    yield* Effect.promise(() => vi.waitUntil(() => fs.existsSync(tempFile), { timeout: 60_000 }));
    const second = yield* Effect.flip(upgradeProject(undefined, createUpgradeRequest(project)));
    expect(second.code).toBe("harness-busy");
    child.kill("SIGCONT");
    expect((yield* Effect.promise(() => exited)).code).toBe(1);
    expect(readTree(project.root)).toEqual(yield* readUpgradedTree());
  }),
);

it.live("probe harness upgrade writes nothing in a dry run, and reports a conflict until it is resolved", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const before = readTree(project.root, []);
    expect(yield* runHarnessCommand(project, ["upgrade", "--dry-run", "--diff"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("+check 2"),
    });
    expect(readTree(project.root, [])).toEqual(before);
    const { stdout } = yield* runHarnessCommand(project, ["upgrade"]);
    const reportedPaths = stdout.match(/\.probe\/preserved\/\S*[\w/]/g) ?? [];
    expect(reportedPaths).not.toEqual([]);
    expect(reportedPaths.filter((file) => !fs.existsSync(path.join(project.root, file)))).toEqual([]);
    writeTree(project.root, { "clash.txt": "both\n" });
    expect((yield* runHarnessCommand(project, ["resolve", "./clash.txt"])).code).toBe(0);
    expect((yield* runHarnessCommand(project, ["upgrade"])).code).toBe(0);
    expect(readTree(project.root)["clash.txt"]).toBe("both\n");
    expect(readTree(project.root)).not.toHaveProperty(["clash.txt.probe-new"]);
  }),
);

it.live("probe harness upgrade works on a CRLF clone without git or the old template, and stores no secret", () =>
  Effect.gen(function* () {
    const project = createTempProject();
    const manifest = { owned: ["qa/*"], tokens: { NAME: {}, KEY: { secret: true } } };
    const unchangedFiles = { "qa/check": "check\n", "key.txt": "__KEY__\n", "logo.bin": "\0\xff\r\n\n" };
    const oldTemplate = writeTemplate(
      project,
      manifest,
      { ...unchangedFiles, "a.txt": "__NAME__ \xe9\nb\nc\nd\n" },
      "old",
    );
    expect(
      (yield* runHarnessCommand(project, ["stamp", oldTemplate, ".", "--set", "NAME=shop", "--set", "KEY=hunter2"]))
        .code,
    ).toBe(0);
    expect(JSON.stringify(readTree(path.join(project.root, ".probe"), []))).not.toContain("hunter2");
    writeTree(project.root, { "a.txt": "shop \xe9\nmine\nc\nd\n" });
    commitProject(project);
    fs.rmSync(oldTemplate, { recursive: true });
    const clone = { ...project, root: path.join(project.parent, "clone") };
    execFileSync("git", ["clone", "--quiet", "--config", "core.autocrlf=true", project.root, clone.root]);
    const newTemplate = writeTemplate(
      project,
      { ...manifest, version: "2.0.0" },
      { ...unchangedFiles, "a.txt": "__NAME__ \xe9\nb\nc\nD\n" },
    );
    expect((yield* runHarnessCommand(clone, ["upgrade", newTemplate], { PATH: project.scratch })).code).toBe(0);
    expect(readTree(clone.root)).toMatchObject({
      "a.txt": "shop \xe9\r\nmine\r\nc\r\nD\r\n",
      "logo.bin": unchangedFiles["logo.bin"],
    });
  }),
);

describe("probe harness exits 2 and writes nothing", () => {
  const tokens = { NAME: { default: "app" } };
  const files = { "qa/check": "check\n", "__NAME__/a.txt": "a\n" };
  const changedFiles = { "qa/check": "check 2\n", "__NAME__/a.txt": "b\n" };

  const expectRejection = Effect.fn("expectRejection")(function* (
    prepare: (project: TestProject) => void,
    args: string[],
    expectedMessage: string,
  ) {
    const project = createTempProject();
    yield* stampProject(writeTemplate(project, { tokens, owned: ["qa/*"] }, files), createUpgradeRequest(project));
    writeTemplate(project, { tokens, owned: ["qa/*"] }, changedFiles);
    prepare(project);
    const before = readTree(project.parent, []);
    expect(yield* runHarnessCommand(project, args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(expectedMessage),
    });
    expect(readTree(project.parent, [])).toEqual(before);
  });

  it.live("for a path that leaves the project", () =>
    expectRejection(
      (project) => writeTemplate(project, { tokens: { UP: { default: "." } } }, { ".__UP__/out.txt": "out\n" }),
      ["upgrade"],
      "out.txt",
    ),
  );
  it.live("for a value with ../", () => expectRejection(() => {}, ["upgrade", "--set", "NAME=../out"], "NAME"));
  it.live("for a missing token", () =>
    expectRejection(
      (project) => writeTemplate(project, { tokens: { NAME: {} } }, files),
      ["stamp", "../template", "new/app"],
      "NAME",
    ),
  );
  it.live.each(["harness.lock.json", "harness.state.jsonl"])("for merge markers in %s", (name) =>
    expectRejection(
      (project) => fs.appendFileSync(path.join(project.root, ".probe", name), "<<<<<<< HEAD\n"),
      ["upgrade"],
      "merge",
    ),
  );
  it.live("for a directory that is not empty", () =>
    expectRejection(() => {}, ["stamp", "../template", "qa"], "not empty"),
  );

  // The root user can read any file.
  describe.skipIf(process.getuid?.() === 0)("as an unprivileged user", () => {
    it.live.each(["project/merged.txt", "template/merged.txt"])("for an unreadable %s", (name) =>
      Effect.gen(function* () {
        const project = yield* createOutdatedProject();
        const before = readTree(project.root, []);
        fs.chmodSync(path.join(project.parent, name), 0);
        const { message } = yield* Effect.flip(upgradeProject(undefined, createUpgradeRequest(project)));
        fs.chmodSync(path.join(project.parent, name), 0o644);
        expect(message).toContain("merged.txt");
        expect(readTree(project.root, [])).toEqual(before);
      }),
    );
  });
});
