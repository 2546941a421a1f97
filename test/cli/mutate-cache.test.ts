import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { PRICING_EDITS, PRICING_FILES } from "../fixtures/pricing.ts";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { runMutateWithReport, runMutate, startProbe } from "../support/probe.ts";
import {
  commitProject,
  createEmptyProject,
  linkVitest,
  type TestProject,
  removeProject,
  writeFiles,
} from "../support/project.ts";

function createProject(files: (project: TestProject) => FileContents): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, files(project));
  linkVitest(project);
  commitProject(project);
  return project;
}

test("probe mutate matches --no-cache after each kind of edit", async () => {
  const project = createProject(() => PRICING_FILES);
  const getVerdicts = async (...args: string[]) => {
    const { error, mutants } = await runMutateWithReport(project, ["src/price.js", "src/label.js", ...args]);
    return error?.code ?? mutants;
  };
  const names = Object.keys(PRICING_EDITS);
  const [order] = await fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { numRuns: 1 });
  await getVerdicts();
  // A changed snapshot fails the baseline, so it is reverted immediately.
  for (const name of [
    ...order!.flatMap((editName) => (editName === "snapshot" ? [editName, editName] : [editName])),
    "new or deleted test",
  ]) {
    const [file, change] = PRICING_EDITS[name]!;
    const absolutePath = path.join(project.root, file);
    const text = change(fs.existsSync(absolutePath) ? fs.readFileSync(absolutePath, "utf8") : undefined);
    if (text === undefined) fs.rmSync(absolutePath);
    else fs.writeFileSync(absolutePath, text);
    const [cached, fresh] = await Promise.all([
      getVerdicts(),
      getVerdicts("--no-cache", "--out", ".probe/local/fresh"),
    ]);
    expect(cached, name).toEqual(fresh);
  }
});

/** Two sources with a test file each. Every run of a test file logs the value that it sees. */
function createLoggingFiles({ scratch }: TestProject): FileContents {
  const createSourceAndTest = (name: string): FileContents => ({
    [`src/${name}.js`]: `exports.value = "${name}";\n`,
    [`test/${name}.test.js`]: `
      const { value } = require("../src/${name}.js");
      require("node:test")("${name}", () => {
        require("node:fs").appendFileSync(${JSON.stringify(path.join(scratch, "log"))}, "${name}=" + value + " ");
        if (process.env.HANG && value === "" && "${name}" === "b") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
        require("node:assert").ok(value, process.env.HANG);
      });`,
  });
  return {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "README.md": "A\n",
    ...createSourceAndTest("a"),
    ...createSourceAndTest("b"),
  };
}

function takeLog({ scratch }: TestProject): string {
  const logText = fs.readFileSync(path.join(scratch, "log"), { encoding: "utf8", flag: "a+" });
  fs.rmSync(path.join(scratch, "log"));
  return logText;
}

test("probe mutate runs no test in an unchanged or moved project, and only dependent tests after an edit", async () => {
  const project = createProject(createLoggingFiles);
  await runMutate(project);
  expect(takeLog(project)).toMatch(/a= [^]*b= |b= [^]*a= /);

  const moved = { ...project, root: path.join(project.parent, "elsewhere") };
  fs.cpSync(project.root, moved.root, { recursive: true });
  writeFiles(moved.root, { "README.md": "B\n" });
  expect((await runMutate(moved)).stdout).toMatch(/2 verdicts came from the cache[^]*2 Killed/);
  expect(takeLog(project)).toBe("");

  writeFiles(moved.root, { "src/b.js": `exports.value = "c";\n` });
  expect((await runMutate(moved)).stdout).toContain("2 Killed");
  expect(
    takeLog(project)
      .split(" ")
      .filter((word) => word.endsWith("=")),
  ).not.toContain("a=");
});

test("probe mutate skips a passing test file that uses no mutated file, until its inputs change", async () => {
  const project = createProject(createLoggingFiles);
  await runMutate(project);
  takeLog(project);
  writeFiles(project.root, { "src/b.js": `exports.value = "c";\n` });
  expect((await runMutate(project, ["--since", "HEAD"])).stdout).toContain("1 Killed");
  expect(takeLog(project)).not.toContain("a=");

  writeFiles(project.root, { "src/a.js": `exports.value = "";\n` });
  expect((await runMutateWithReport(project, ["src/b.js"])).error?.code).toBe("baseline-red");
});

test("probe mutate silently discards a corrupt cache file, and keeps at most four", async () => {
  const project = createProject(createLoggingFiles);
  const cacheDirectory = path.join(project.root, ".probe/local/cache");
  await runMutate(project);
  const file = path.join(cacheDirectory, fs.readdirSync(cacheDirectory)[0]!);
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll("Killed", "Survived"));
  writeFiles(cacheDirectory, { 1: "", 2: "", 3: "", 4: "" });
  const { code, stdout } = await runMutate(project);
  expect([code, stdout.includes("cache")]).toEqual([0, false]);
  expect(fs.readdirSync(cacheDirectory)).toHaveLength(4);
});

test("probe mutate caches the finished verdicts, without secrets, when interrupted", async () => {
  const project = createProject(createLoggingFiles);
  const [args, env] = [["--cold", "--jobs", "1", "--env", "HANG"], { HANG: "hush-hush" }];
  const { child, exited } = startProbe(project, ["mutate", ...args], env);
  const readLog = () => fs.readFileSync(path.join(project.scratch, "log"), { encoding: "utf8", flag: "a+" });
  // The mutant of `a` is tested first.
  await expect.poll(readLog, { timeout: 120_000 }).toContain("b= ");
  child.kill("SIGINT");
  expect((await exited).code).toBe(130);
  takeLog(project);
  const cacheDirectory = path.join(project.root, ".probe/local/cache");
  expect(fs.readFileSync(path.join(cacheDirectory, fs.readdirSync(cacheDirectory)[0]!), "utf8")).not.toContain("hush");
  expect((await runMutate(project, [...args, "src/a.js"], env)).code).toBe(0);
  expect(takeLog(project)).not.toContain("a= ");
});
