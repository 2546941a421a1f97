import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, expect, test, vi } from "vitest";
import { locateProject } from "../../../src/shell/project/project.ts";
import { type CopyOptions, copyProject, type Workspace } from "../../../src/shell/workspace/copy.ts";
import { withCopyReuse } from "../../../src/shell/workspace/reuse.ts";
import {
  addFiles,
  addLink,
  commitAll,
  readTreeContents,
  createTempDirectory,
  runGitSync,
  runScoped,
} from "../../support/temp-directories.ts";

afterEach(() => vi.unstubAllEnvs());

function withCopy(cwd: string, use: (workspace: Workspace) => unknown, options: Partial<CopyOptions> = {}) {
  return runScoped(
    locateProject(cwd).pipe(
      Effect.flatMap((project) => copyProject(project, { copy: [], env: [], ...options })),
      Effect.flatMap((workspace) => Effect.promise(async () => use(workspace))),
    ),
  );
}

const listFiles = (directory: string) =>
  Object.entries(readTreeContents(directory))
    .filter(([name, text]) => text !== "/" && !name.startsWith(".git/"))
    .map(([name]) => name);

function createProjectWithSecrets(): string {
  const root = commitAll(
    createTempDirectory({
      ".gitignore": "dist\nbig\n.env\n",
      ".env.example": "KEY=example",
      ".env": "KEY='hunter22' # live",
      "dist/a.js": "",
      "dist/.env.local": "",
      "big/blob": "",
      "big/deep/small": "",
      ".probe/local/.gitignore": "*",
    }),
  );
  fs.truncateSync(path.join(root, "big/blob"), 51 * 1024 * 1024);
  return root;
}

test("copyProject copies ignored files except .env files, large entries and .probe/local", () =>
  withCopy(createProjectWithSecrets(), (copy) => {
    expect(listFiles(copy.root)).toEqual([".env.example", ".gitignore", "dist/a.js"]);
    expect(copy.describeWithheld().files).toEqual([".env", "big", "dist/.env.local"]);
    expect(copy.secrets).toEqual([]);
  }));

test("copyProject copies requested paths and treats .env values as secrets", () =>
  withCopy(
    createProjectWithSecrets(),
    (copy) => {
      expect(listFiles(copy.root)).toEqual([".env", ".env.example", ".gitignore", "big/deep/small", "dist/a.js"]);
      expect(copy.secrets).toEqual(["hunter22"]);
    },
    { copy: [".env", "big/deep/small"] },
  ));

test.each(["missing", ".."])("copyProject rejects --copy %s", (file) =>
  expect(withCopy(createTempDirectory(), () => {}, { copy: [file] })).rejects.toThrow(`Cannot copy ${file}: `),
);

test("copyProject links installed packages and retargets other internal symlinks at the copy", () => {
  const root = createTempDirectory({ "packages/own/cli.js": "", "test/node_modules/fake/index.js": "" });
  addLink(root, "absolute", path.join(root, "packages"));
  addLink(root, "up", "..");
  commitAll(root);
  addFiles(root, { "node_modules/dep/index.js": "", "node_modules/.pnpm/b/index.js": "", "node_modules/.vite/x": "" });
  addLink(root, "node_modules/b", ".pnpm/b");
  addLink(root, "node_modules/@org/own", "../../packages/own");
  addLink(root, "node_modules/.bin/own", "../@org/own/cli.js");
  return withCopy(root, (copy) => {
    const resolveRealPath = (name: string) => fs.realpathSync(path.join(copy.root, name));
    expect(resolveRealPath("node_modules")).toBe(path.join(copy.root, "node_modules"));
    expect(resolveRealPath("node_modules/dep")).toBe(path.join(root, "node_modules/dep"));
    expect(resolveRealPath("node_modules/b")).toBe(path.join(root, "node_modules/.pnpm/b"));
    expect(resolveRealPath("node_modules/@org/own")).toBe(path.join(copy.root, "packages/own"));
    expect(resolveRealPath("node_modules/.bin/own")).toBe(path.join(copy.root, "packages/own/cli.js"));
    expect(resolveRealPath("test/node_modules/fake")).toBe(path.join(copy.root, "test/node_modules/fake"));
    expect(resolveRealPath("absolute")).toBe(path.join(copy.root, "packages"));
    expect(["up", "node_modules/.vite"].filter((name) => fs.existsSync(path.join(copy.root, name)))).toEqual([]);
    expect(copy.env.PATH?.split(path.delimiter)[0]).toBe(path.join(copy.root, "node_modules/.bin"));
  });
});

test("copyProject keeps packages in ancestor directories resolvable", () => {
  const ancestor = createTempDirectory({ "node_modules/dep/index.js": "", "app/package.json": "{}" });
  return withCopy(path.join(ancestor, "app"), (copy) => {
    const { stdout } = spawnSync(process.execPath, ["-p", `require.resolve("dep")`], {
      cwd: copy.cwd,
      encoding: "utf8",
    });
    expect(stdout.trim()).toBe(path.join(ancestor, "node_modules/dep/index.js"));
  });
});

test.each(["checkout", "worktree"])(
  "copyProject gives the copy of a %s a working repository that cannot change the original",
  async (kind) => {
    const main = commitAll(createTempDirectory({ "a.js": "one" }));
    runGitSync(main, "remote", "add", "origin", createTempDirectory());
    const root = kind === "checkout" ? main : createTempDirectory();
    if (kind === "worktree") runGitSync(main, "worktree", "add", "-b", "side", root);
    const before = [readTreeContents(main), readTreeContents(root)];
    await withCopy(root, (copy) => {
      expect(runGitSync(copy.root, "rev-parse", "--show-toplevel", "HEAD")).toBe(
        `${copy.root}\n${runGitSync(root, "rev-parse", "HEAD")}`,
      );
      expect([runGitSync(copy.root, "status", "--porcelain"), runGitSync(copy.root, "remote")]).toEqual(["", ""]);
      addFiles(copy.root, { "a.js": "two" });
      runGitSync(copy.root, "commit", "--all", "--message", "Change");
      runGitSync(copy.root, "gc", "--prune=now");
      expect(runGitSync(copy.root, "log", "--format=%s")).toBe("Change\nStart");
    });
    expect([readTreeContents(main), readTreeContents(root)]).toEqual(before);
  },
);

test("Workspace.restore reverts changes by tests and keeps files from writeFile", async () => {
  const root = createTempDirectory({
    "a.js": "a",
    "b.js": "b",
    "c/d.js": "d",
    "e/f.js": "f",
    "node_modules/dep/index.js": "",
  });
  const before = readTreeContents(root);
  await withCopy(root, async (copy) => {
    await runScoped(Effect.zip(copy.writeFile("a.js", "mutant"), copy.writeFile("new/file.js", "new")));
    const written = readTreeContents(copy.root);
    for (const name of ["c", "e", "new"]) fs.rmSync(path.join(copy.root, name), { recursive: true });
    addLink(copy.root, "e", path.join(root, "c"));
    addFiles(copy.root, { "a.js": "other", "b.js": "B", c: "a file", "node_modules/.vite/x": "", "out/x": "" });
    fs.chmodSync(path.join(copy.root, "out"), 0o500);
    await runScoped(copy.restore());
    expect(readTreeContents(copy.root)).toEqual(written);
    expect(written).toMatchObject({ "a.js": "mutant", "new/file.js": "new" });
    for (const file of ["node_modules/dep/index.js", "../../../x.js"]) {
      await expect(runScoped(copy.writeFile(file, "x"))).rejects.toThrow("is not inside a directory of the copy");
    }
  });
  expect(readTreeContents(root)).toEqual(before);
});

test("Workspace.describeWithheld lists referenced variables and counts the others", () => {
  vi.stubEnv("ZZ_DATABASE", "secret");
  vi.stubEnv("AA_OTHER", "secret");
  return withCopy(createTempDirectory({ "db.ts": "process.env.ZZ_DATABASE" }), (copy) => {
    expect(copy.env).not.toHaveProperty("ZZ_DATABASE");
    expect(copy.describeWithheld().env).toEqual(["ZZ_DATABASE"]);
    expect(copy.describeWithheld().otherEnv).toBeGreaterThan(0);
  });
});

test("copyProject removes its copy and those of dead processes, and nothing else", async () => {
  const deadPid = spawnSync(process.execPath, ["-e", ""]).pid;
  const root = createTempDirectory({ "a.js": "" });
  const tempRoot = createTempDirectory({
    "probe-dead00/probe-owner": `${deadPid} ${os.hostname()}`,
    "probe-dead00/copy/a.js": "",
    "probe-alive0/probe-owner": `${process.pid} ${os.hostname()}`,
    "probe-remote/probe-owner": `${deadPid} another-host`,
    "probe-nomark/a.js": "",
  });
  vi.stubEnv("TMPDIR", tempRoot);
  await withCopy(root, (copy) => expect(copy.root.startsWith(tempRoot)).toBe(true));
  expect(fs.readdirSync(tempRoot)).toEqual(["probe-alive0", "probe-nomark", "probe-remote"]);
});

test("copyProject removes a partial copy before the scope closes", async () => {
  const [root, tempRoot] = [createTempDirectory(), createTempDirectory()];
  const project = await runScoped(locateProject(root));
  fs.rmdirSync(root);
  vi.stubEnv("TMPDIR", tempRoot);
  const remainingEntries = Effect.map(Effect.flip(copyProject(project, { copy: [], env: [] })), () =>
    fs.readdirSync(tempRoot),
  );
  expect(await runScoped(remainingEntries)).toEqual([]);
});

test("withCopyReuse resets a reused copy, and reuses it only for equal options", async () => {
  const project = await runScoped(locateProject(commitAll(createTempDirectory({ "src/a.js": "a", "src/b.js": "b" }))));
  const useAndModifyCopy = (env: string[]) =>
    Effect.gen(function* () {
      const copy = yield* copyProject(project, { copy: [], env });
      const initialContents = [copy.root, copy.stateDirectory, ...copy.scratchDirectories].map((directory) =>
        readTreeContents(directory),
      );
      for (const text of ["first", "second"]) yield* copy.writeFile("src/a.js", text);
      yield* copy.writeFile("new/deep/c.js", "c");
      for (const directory of [copy.root, copy.stateDirectory, ...copy.scratchDirectories])
        addFiles(directory, { "src/b.js": "set up" });
      yield* copy.preserveCurrentChanges();
      return { root: copy.root, initialContents };
    }).pipe(Effect.scoped);
  const [first, reused, other] = await runScoped(
    withCopyReuse(Effect.all([useAndModifyCopy([]), useAndModifyCopy([]), useAndModifyCopy(["A"])])),
  );
  expect(reused).toEqual(first);
  expect(other.root).not.toBe(first.root);
  expect([first.root, other.root].filter((root) => fs.existsSync(root))).toEqual([]);
});
