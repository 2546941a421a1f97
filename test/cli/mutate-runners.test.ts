import * as fs from "node:fs";
import * as path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runMutateWithReport, type MutateRunReport, runMutate } from "../support/probe.ts";
import { createEmptyProject, linkPackage, type TestProject, removeProject, writeFiles } from "../support/project.ts";
import { installRunner } from "../support/runners.ts";
import { REPOSITORY_ROOT } from "../support/repository.ts";

const FLAGS = ["--operators", "ArithmeticOperator", "--jobs", "2"];
const SOURCE = "export const add = (a, b) => a + b;\nexport const sub = (a, b) => a - b;\n";
const EXPECTED_STATUSES = ["Killed", "Survived"];

const formatTestFile = (from: string) => `
  import assert from "node:assert";
  import { test } from "node:test";
  import { add, sub } from "${from}";
  test("adds", () => assert.equal(add(1, 2), 3));
  test("subtracts", () => void sub(1, 2));`;

function createProject(scripts: Record<string, string>, files: Record<string, string>): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, { "package.json": JSON.stringify({ type: "module", scripts }), ...files });
  return project;
}

const getStatuses = ({ mutants, error }: MutateRunReport) => error ?? mutants.map(({ status }) => status);

describe("probe mutate --command", () => {
  const files = { "src/sum.js": SOURCE, "test.js": formatTestFile("./src/sum.js") };

  test("finds the copy's programs, and treats a non-zero exit code as a kill", async () => {
    const project = createProject({}, { ...files, "node_modules/.bin/checker": "#!/bin/sh\nexec node test.js\n" });
    fs.chmodSync(path.join(project.root, "node_modules/.bin/checker"), 0o755);
    writeFiles(project.root, { "probe.config.json": `{ "mutate": { "runner": "jest" } }` });
    const { stdout, stderr, code } = await runMutate(project, [...FLAGS, "--json", "--command", "checker"]);
    expect(JSON.parse(stdout)).toMatchObject({ counts: { Killed: 1, Survived: 1 }, notices: [] });
    expect(stderr).toMatch(/Baseline.*Judging cold/s);
    expect(code).toBe(1);
  });

  test.each([
    [["--command", "no-such-program"], "baseline-red", /no-such-program.*not found/],
    [["--command", "true", "--runner", "node"], "conflicting-flags", /--runner node and --command/],
    [[], "no-runner", /--command "node test\.js"/],
  ])("fails for %j with %s", async (args, code, expectedPattern) => {
    const { error } = await runMutateWithReport(createProject({ test: "node test.js" }, files), [...FLAGS, ...args]);
    expect(error?.code).toBe(code);
    expect(`${error?.message} ${error?.next}`).toMatch(expectedPattern);
  });

  test("names the files that it never loads", async () => {
    const result = await runMutateWithReport(createProject({}, files), [...FLAGS, "--command", "true"]);
    expect(getStatuses(result)).toEqual(["NoCoverage", "NoCoverage"]);
    expect(result.notices).toEqual([{ kind: "not-loaded", message: expect.stringContaining("src/sum.js") }]);
  });
});

describe("probe mutate with a test script that builds", () => {
  // The mutants are type errors, and so are the tests.
  function createTypeScriptProject(scripts: Record<string, string>): TestProject {
    const compilerOptions = {
      outDir: "dist",
      rootDir: "src",
      module: "nodenext",
      types: [],
      noEmitOnError: true,
      incremental: true,
    };
    const project = createProject(scripts, {
      "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
      "src/sum.ts": "export const add = (a: string, b: string) => a + b;\nexport const sub = (a: string) => a + a;\n",
      "src/sum.test.ts": formatTestFile("./sum.js").replace("add(1, 2), 3", 'add("a", "b"), "ab"'),
    });
    linkPackage(project, "typescript", path.join(REPOSITORY_ROOT, "node_modules/typescript"));
    linkPackage(project, ".bin/tsc", path.join(REPOSITORY_ROOT, "node_modules/typescript/bin/tsc"));
    return project;
  }

  test.each([
    ["warm", { pretest: "tsc -b", test: "eslint . && tsc --noEmit && node --test dist/*.test.js" }, []],
    ["cold", { build: "tsc", test: "npm run build && node --test dist/*.test.js" }, ["--cold"]],
    ["cold", {}, ["--command", "tsc -b && node dist/sum.test.js"]],
  ])("builds with no type checks, %s: %j %j", async (engine, scripts, args) => {
    const project = createTypeScriptProject(scripts);
    const result = await runMutateWithReport(project, [...FLAGS, ...args]);
    expect(getStatuses(result)).toEqual(EXPECTED_STATUSES);
    expect(result.mutants.map((mutant) => mutant.engine)).toEqual([engine, engine]);
    expect(fs.existsSync(path.join(project.root, "dist"))).toBe(false);
  });

  test("retries with @ts-nocheck in the sources if another tool checks types", async () => {
    const project = createProject(
      {
        build: "grep -q @ts-nocheck src/sum.ts && cp src/sum.ts built.js",
        pretest: "npm run build",
        test: "node --test test/sum.js",
      },
      { "src/sum.ts": SOURCE, "test/sum.js": formatTestFile("../built.js") },
    );
    const result = await runMutateWithReport(project, FLAGS);
    expect(getStatuses(result)).toEqual(EXPECTED_STATUSES);
    expect(result.notices).toEqual([]);
  });

  test("falls back where the instrumented text does not build, and a mutant that does not is a CompileError", async () => {
    const project = createProject(
      { test: "node scripts/build.js && node --test test/sum.js" },
      {
        "src/sum.js": SOURCE,
        "test/sum.js": formatTestFile("../built.js"),
        "scripts/build.js": `
          import fs from "node:fs";
          const text = fs.readFileSync("src/sum.js", "utf8");
          if (text.length > 100 || !text.includes("a - b")) throw new Error("will not build");
          fs.writeFileSync("built.js", text);`,
      },
    );
    const result = await runMutateWithReport(project, FLAGS);
    expect(getStatuses(result)).toEqual(["Killed", "CompileError"]);
    expect(result.notices).toEqual([{ kind: "fallback", message: expect.stringContaining("will not build") }]);
  });
});

describe("probe mutate with built output that the test script does not rebuild", () => {
  const createStaleProject = () =>
    createProject(
      { test: "node --test test/sum.js" },
      { "src/sum.js": SOURCE, "dist/sum.js": SOURCE, "test/sum.js": formatTestFile("../dist/sum.js") },
    );

  test.each([[[]], [["--cold"]], [["--command", "node test/sum.js"]]])(
    "fails with built-output for %j",
    async (args) => {
      const { stdout, code } = await runMutate(createStaleProject(), [...FLAGS, "--json", ...args]);
      expect(JSON.parse(stdout).error).toEqual({
        code: "built-output",
        message: expect.stringMatching(/dist\/sum\.js.*never load src\/sum\.js/),
        next: expect.stringContaining('--command "npm run build && npm test"'),
      });
      expect(code).toBe(2);
    },
  );

  test("tests the mutants with a --command that rebuilds stale output", async () => {
    const command = "{ ! [ src/sum.js -nt dist/sum.js ] || cp src/sum.js dist; } && node test/sum.js";
    expect(getStatuses(await runMutateWithReport(createStaleProject(), [...FLAGS, "--command", command]))).toEqual(
      EXPECTED_STATUSES,
    );
  });
});

describe("probe mutate with a runner that the warm engine cannot use", () => {
  const vitest = path.join(REPOSITORY_ROOT, "node_modules/vitest");

  // The package starts the real Vitest, and has none of its internals.
  test.each([
    ["99.0.0", /cold.*does not know version 99\.0\.0/],
    ["3.0.0", /Every mutant ran cold/],
  ])("gets cold verdicts at version %s, and the summary says so", async (version, expectedPattern) => {
    const project = createProject(
      { test: "vitest run --globals --pool=threads" },
      {
        "src/sum.js": SOURCE,
        "sum.test.js": `import { add, sub } from "./src/sum.js";\ntest("adds", () => expect(add(1, sub(2, 2) * 0 + 2)).toBe(3));\n`,
        "node_modules/vitest/package.json": JSON.stringify({ name: "vitest", version, bin: "start.mjs" }),
        "node_modules/vitest/start.mjs": `await import(${JSON.stringify(path.join(vitest, "vitest.mjs"))});`,
      },
    );
    const { stdout } = await runMutate(project, FLAGS);
    const report = JSON.parse(fs.readFileSync(path.join(project.root, ".probe/local/mutation/mutation.json"), "utf8"));
    expect(report.files["src/sum.js"].mutants).toMatchObject(
      EXPECTED_STATUSES.map((status) => ({ status, engine: "cold" })),
    );
    expect(stdout).toMatch(expectedPattern);
  });
});

test("probe mutate runs Vitest 2 cold, and reports the failure that kills a mutant", async () => {
  const project = createProject(
    { test: "vitest run" },
    {
      "src/sum.js": SOURCE,
      "test/sum.test.js": formatTestFile("../src/sum.js").replace("node:test", "vitest"),
    },
  );
  linkPackage(project, "vitest", path.join(installRunner("vitest-2"), "vitest"));
  const report = await runMutateWithReport(project, FLAGS);
  expect(getStatuses(report)).toEqual(EXPECTED_STATUSES);
  expect(report.mutants[0]).toMatchObject({ engine: "cold", reason: "-1 == 3" });
});
