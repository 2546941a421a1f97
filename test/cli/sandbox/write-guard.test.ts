import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { describe, expect, test } from "vitest";
import { runProbeEval, runSuite, createSuiteProject, writeSuite } from "../../support/eval.ts";
import { runMutate, startProbe } from "../../support/probe.ts";
import { type TestProject, writeFiles } from "../../support/project.ts";
import { CLI_PATH } from "../../support/repository.ts";
import {
  createNodeProject,
  formatTestFile,
  hasKernelGuard,
  hasMountNamespaces,
  readReportedMutants,
  UNSHARE_ARGS,
} from "../../support/sandbox.ts";
import { fingerprintDirectory } from "../../support/leak-checks.ts";

const RECURSIVE = "{ recursive: true, force: true }";

/** Statements that remove `directory`, by method. The guard inside Node sees all of these. */
const NODE_REMOVALS = {
  "rm-sync": `fs.rmSync(directory, ${RECURSIVE});`,
  "rm-promise": `await fs.promises.rm(directory, ${RECURSIVE});`,
  "rm-callback": `await new Promise((resolve) => fs.rm(directory, ${RECURSIVE}, resolve));`,
  rename: `fs.renameSync(directory, path.join(fs.mkdtempSync(path.join(os.tmpdir(), "trash-")), "moved"));`,
  symlink: `
    const link = path.join(fs.mkdtempSync("link-"), "link");
    fs.symlinkSync(directory, link);
    for (const name of fs.readdirSync(link)) fs.rmSync(path.join(link, name), ${RECURSIVE});`,
  "node-child": `childProcess.spawnSync(process.execPath, ["-e", "fs.rmSync(process.argv[1], ${RECURSIVE})", directory], { env: {} });`,
  thread: `
    const code = "require('fs').rmSync(require('worker_threads').workerData, ${RECURSIVE})";
    const worker = new (require("node:worker_threads").Worker)(code, { eval: true, workerData: directory, env: {} });
    await new Promise((resolve) => worker.on("error", resolve).on("exit", resolve));`,
};

const ALL_REMOVALS = {
  ...NODE_REMOVALS,
  "shell-child": `childProcess.spawnSync("rm", ["-rf", directory], { stdio: "ignore", env: { PATH: process.env.PATH } });`,
};

/**
 * For each method, a source that cleans `<parent>/<method>/output`, and a test of it. `parentExpression` is code that
 * evaluates to `project.scratch`, which each test asserts before it runs the source.
 */
function createCleanerFiles(project: TestProject, removals: Record<string, string>, parentExpression: string) {
  const files: Record<string, string> = {};
  for (const [method, removal] of Object.entries(removals)) {
    writeFiles(project.scratch, { [`${method}/keep.txt`]: "kept", [`${method}/photos/cat.png`]: "kept" });
    files[`src/${method}.js`] = `exports.getDirectory = (base) => path.join(base, "output");
      const fs = require("node:fs"), os = require("node:os"), path = require("node:path");
      const childProcess = require("node:child_process");
      exports.clean = async (base) => { const directory = exports.getDirectory(base); ${removal} };`;
    files[`test/${method}.test.js`] = formatTestFile(`
      assert.equal(${parentExpression}, ${JSON.stringify(project.scratch)});
      const base = path.join(${parentExpression}, "${method}");
      fs.mkdirSync(path.join(base, "output"), { recursive: true });
      fs.writeFileSync(path.join(base, "output/old.txt"), "");
      await require("../src/${method}.js").clean(base);
      assert(!fs.existsSync(path.join(base, "output/old.txt")));
      assert(fs.existsSync(path.join(base, "keep.txt")));`);
  }
  return files;
}

function getCleanerArgs(removals: Record<string, string>): string[] {
  return [...Object.keys(removals).map((method) => `src/${method}.js:1-1`), "--operators", "StringLiteral"];
}

function fingerprintUserData({ scratch }: TestProject): string[] {
  return fingerprintDirectory(scratch).filter((entry) => !entry.includes("/output"));
}

function expectEachBlocked(project: TestProject, removals: Record<string, string>): void {
  const expected = Object.keys(removals).map((method) => ({
    file: `src/${method}.js`,
    original: '"output"',
    status: "Ignored",
    statusReason: expect.stringContaining(`Blocked a write to ${path.join(project.scratch, method)}`),
  }));
  expect(readReportedMutants(project)).toEqual(expected.toSorted((a, b) => (a.file < b.file ? -1 : 1)));
}

const GUARDS = [
  ...(hasKernelGuard ? [{ level: "kernel", removals: ALL_REMOVALS }] : []),
  { level: "in-process", removals: NODE_REMOVALS },
];

describe.each(GUARDS)("the $level guard", ({ level, removals }) => {
  const env = { PROBE_ISOLATION: level };

  describe.each([{ args: [] }, { args: ["--cold"] }])("with flags $args", ({ args }) => {
    test("blocks a mutant that empties a path segment in an absolute data directory", async () => {
      const project = createNodeProject((own) => createCleanerFiles(own, removals, JSON.stringify(own.scratch)));
      const before = fingerprintUserData(project);
      const { stdout } = await runMutate(project, [...getCleanerArgs(removals), ...args], env);
      expect(fingerprintUserData(project)).toEqual(before);
      expectEachBlocked(project, removals);
      expect(stdout).toContain("--allow-write");
      expect(stdout.includes("Only the in-process write guard applies")).toBe(level === "in-process");
    });

    test.skipIf(!hasMountNamespaces)("blocks it in the home directory that os.userInfo() returns", () => {
      const project = createNodeProject((own) => createCleanerFiles(own, removals, "os.userInfo().homedir"));
      writeFiles(project.parent, { passwd: `root:x:0:0::${project.scratch}:/bin/sh\n` });
      const before = fingerprintUserData(project);
      const withScratchHome = ["sh", "-c", 'mount --bind "$0" /etc/passwd && exec "$@"', `${project.parent}/passwd`];
      const probe = [process.execPath, CLI_PATH, "mutate", ...getCleanerArgs(removals), ...args];
      spawnSync("unshare", [...UNSHARE_ARGS, ...withScratchHome, ...probe], {
        cwd: project.root,
        env: { PATH: process.env.PATH, TMPDIR: project.tmp, ...env },
      });
      expect(fingerprintUserData(project)).toEqual(before);
      expectEachBlocked(project, removals);
    });

    test("lets mutants write where the unmutated tests do, also under generated names", async () => {
      const project = createNodeProject(({ scratch }) => ({
        "src/a.js": `exports.word = "word";`,
        "test/a.test.js": formatTestFile(`
          const scratch = ${JSON.stringify(scratch)};
          fs.appendFileSync(scratch + "/log", "run");
          fs.writeFileSync(fs.mkdtempSync(scratch + "/temp-") + "/file", "");
          fs.writeFileSync(scratch + "/" + crypto.randomUUID() + ".json", "");
          fs.writeFileSync(os.devNull, "");
          assert.equal(require("../src/a.js").word, "word");`),
      }));
      await runMutate(project, args, env);
      expect(readReportedMutants(project)).toMatchObject([{ status: "Killed" }]);
    });
  });

  test("rejects unmutated tests that write in the original project, until --allow-write names the path", async () => {
    const project = createNodeProject(({ root }) => ({
      "src/a.js": `exports.word = "word";`,
      "test/a.test.js": formatTestFile(`
        try { fs.writeFileSync(${JSON.stringify(`${root}/result.txt`)}, ""); } catch {}
        assert.equal(require("../src/a.js").word, "word");`),
    }));
    const refused = await runMutate(project, ["--allow-write", ".."], env);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/result\.txt[^]*--allow-write/) });
    expect(fs.existsSync(path.join(project.root, "result.txt"))).toBe(false);
    expect((await runMutate(project, ["--allow-write", "result.txt"], env)).code).toBe(0);
  });

  test("--allow-write lets a mutant write at a path, and get its verdict", async () => {
    const project = createNodeProject(({ scratch }) => ({
      "src/a.js": `exports.name = "name";`,
      "test/a.test.js": formatTestFile(`
        const { name } = require("../src/a.js");
        fs.writeFileSync(${JSON.stringify(`${scratch}/`)} + name + ".txt", "");
        assert.equal(name, "name");`),
    }));
    await runMutate(project, [], env);
    expect(readReportedMutants(project)).toMatchObject([{ status: "Ignored" }]);
    await runMutate(project, ["--allow-write", project.scratch], env);
    expect(readReportedMutants(project)).toMatchObject([{ status: "Killed" }]);
  });

  test.each([
    { name: "--command", script: "false", args: ["--command", "node --test"] },
    { name: "a build step", script: "node scripts/generate.js && node --test", args: ["--cold"] },
  ])("covers $name", async ({ script, args }) => {
    const removal = { "rm-sync": NODE_REMOVALS["rm-sync"] };
    const project = createNodeProject((own) => ({
      ...createCleanerFiles(own, removal, JSON.stringify(own.scratch)),
      "package.json": JSON.stringify({ scripts: { test: script } }),
      "scripts/generate.js": `require("../src/rm-sync.js").clean(${JSON.stringify(`${own.scratch}/rm-sync`)});`,
    }));
    const before = fingerprintUserData(project);
    await runMutate(project, [...getCleanerArgs(removal), ...args], env);
    expect(fingerprintUserData(project)).toEqual(before);
    expectEachBlocked(project, removal);
  });
});

/** A source whose mutants remove `directory`, which the unmutated code refuses to do. */
function formatGuardedRemoval(directory: string): string {
  return `/** @invariant needs-force */
function purge(force) {
  if (!force) return false;
  require("node:fs").rmSync(${JSON.stringify(directory)}, ${RECURSIVE});
}
exports.purge = purge;`;
}

const PURGE_TEST = formatTestFile(`assert.equal(require("../src/a.js").purge(false), false);`);

test("probe invariants runs its mutants under the guard", async () => {
  const project = createNodeProject(({ scratch }) => ({
    "src/a.js": formatGuardedRemoval(`${scratch}/data`),
    "test/a.test.js": PURGE_TEST,
  }));
  writeFiles(project.scratch, { "data/keep.txt": "" });
  const { stdout } = await startProbe(project, ["invariants"]).exited;
  expect(stdout).toContain(`Blocked a write to ${project.scratch}/data`);
  expect(fs.readdirSync(path.join(project.scratch, "data"))).toEqual(["keep.txt"]);
});

test("probe eval audit ignores a mutant whose write is blocked", async () => {
  const project = createSuiteProject();
  writeFiles(project.scratch, { "data/keep.txt": "" });
  writeSuite(project, {
    tasks: [{ solution: "solved", verify: { commands: ["node check.js"] } }],
    files: {
      "solved/src/a.js": formatGuardedRemoval(`${project.scratch}/data`),
      "fixture/check.js": `require("node:assert").equal(require("./src/a.js").purge(false), false);`,
    },
  });
  const [task] = JSON.parse((await runProbeEval(project, ["audit", "suite.json", "--json"])).stdout).tasks;
  expect(task.mutants.ignored).toBeGreaterThan(0);
  expect(task.notes.join()).toContain(`Blocked a write to ${project.scratch}/data`);
  expect(fs.readdirSync(path.join(project.scratch, "data"))).toEqual(["keep.txt"]);
});

test("verify.mutation runs its mutants under the guard, and counts a blocked one as uncaught", async () => {
  const project = createSuiteProject();
  writeFiles(project.scratch, { "data/keep.txt": "" });
  writeSuite(project, {
    tasks: [{ verify: { mutation: { targets: ["src/a.js:3-3"], minScore: 100 } } }],
    files: {
      "fixture/package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "fixture/src/a.js": formatGuardedRemoval(`${project.scratch}/data`),
      "fixture/test/a.test.js": PURGE_TEST,
    },
  });
  expect((await runSuite(project)).trials).toMatchObject([{ reason: "mutation_score" }]);
  expect(fs.readdirSync(path.join(project.scratch, "data"))).toEqual(["keep.txt"]);
});

test.skipIf(!hasKernelGuard)("the kernel guard sees what native code writes", async () => {
  const project = createNodeProject(({ scratch }) => ({
    "src/a.js": `exports.suffix = "-test";\nexports.value = "value";`,
    "test/a.test.js": formatTestFile(`
      const { suffix, value } = require("../src/a.js");
      const database = new (require("node:sqlite").DatabaseSync)(${JSON.stringify(`${scratch}/app`)} + suffix + ".db");
      database.exec("drop table if exists users; create table users (name)");
      database.close();
      assert.equal(value, "value");`),
  }));
  writeFiles(project.scratch, { "app.db": "" });
  await runMutate(project);
  expect(readReportedMutants(project)).toMatchObject([
    { status: "Ignored", statusReason: `Blocked a write to ${project.scratch}/app.db` },
    { status: "Killed" },
  ]);
  expect(fs.readFileSync(path.join(project.scratch, "app.db"), "utf8")).toBe("");
});

test("git can add a file whose object the copy borrows from the original", async () => {
  const project = createNodeProject(() => ({
    "src/a.js": `exports.word = "word";`,
    "test/a.test.js": formatTestFile(`
      require("node:child_process").execSync("cp package.json same.json && git add same.json");
      assert.equal(require("../src/a.js").word, "word");`),
  }));
  expect((await runMutate(project)).code).toBe(0);
});
