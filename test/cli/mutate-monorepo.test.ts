import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createMonorepoFiles } from "../fixtures/monorepo.ts";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import {
  installWorkspace,
  type PackageManagerSetup,
  PACKAGE_MANAGERS,
  YARN_PLUG_AND_PLAY,
} from "../support/package-managers.ts";
import { runMutateWithReport, type MutateRunReport, listPlannedMutants, runMutate } from "../support/probe.ts";
import {
  commitProject,
  createEmptyProject,
  linkPackage,
  linkVitest,
  type TestProject,
  removeProject,
  writeFiles,
} from "../support/project.ts";
import { fingerprintDirectory } from "../support/leak-checks.ts";

const STRING_MUTANT_ARGS = ["--operators", "StringLiteral"];
const EXPECTED_WORDS_STATUSES = ["Killed", "Killed", "Survived", "NoCoverage"];

/** Creates the monorepo fixture. If `manager` is undefined, the library is symlinked directly. */
function createMonorepo(files: FileContents = {}, manager?: PackageManagerSetup): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, { ...createMonorepoFiles(manager?.range ?? "*", getMarkerPath(project)), ...files });
  if (manager !== undefined) installWorkspace(project, manager);
  else linkPackage(project, "@mall/words", path.join(project.root, "packages/words"));
  fs.rmSync(path.join(project.root, "node_modules/.bin"), { recursive: true, force: true });
  linkVitest(project);
  commitProject(project);
  return project;
}

const getMarkerPath = (project: TestProject): string => path.join(project.scratch, "clock-ran");
const withWorkingDirectory = (project: TestProject, directory: string): TestProject => ({
  ...project,
  root: path.join(project.root, directory),
});
const getStatuses = ({ error, mutants }: MutateRunReport) => error ?? mutants.map(({ status }) => status);
const joinNoticeMessages = ({ notices }: MutateRunReport): string => notices.map(({ message }) => message).join("\n");
const formatManifest = (script: string): string => JSON.stringify({ type: "module", scripts: { test: script } });

test.each(Object.entries(PACKAGE_MANAGERS))(
  "probe mutate runs from the root and from a package with %s",
  async (_, manager) => {
    const project = createMonorepo({}, manager);
    const fingerprintProject = () =>
      fingerprintDirectory(project.root).filter((entry) => !/^(\.git|packages\/\w+\/\.probe)\b/.test(entry));
    const before = fingerprintProject();
    const [root, words] = await Promise.all([
      runMutateWithReport(project, [...STRING_MUTANT_ARGS, "-j1", "packages/words"]),
      runMutateWithReport(withWorkingDirectory(project, "packages/words"), [...STRING_MUTANT_ARGS, "-j1"]),
    ]);
    expect(getStatuses(root)).toEqual(EXPECTED_WORDS_STATUSES);
    expect(getStatuses(words)).toEqual(["Killed", "Survived", "Survived", "NoCoverage"]);
    expect(fs.existsSync(getMarkerPath(project))).toBe(false);
    expect(fingerprintProject()).toEqual(before);
  },
);

test("probe mutate rejects Yarn Plug'n'Play", async () => {
  const { error } = await runMutateWithReport(createMonorepo({}, YARN_PLUG_AND_PLAY), []);
  expect(error).toMatchObject({ code: "plug-and-play", next: expect.stringContaining("nodeLinker") });
});

test("probe mutate reports all packages together, and lists a survivor's tests from every package", async () => {
  const project = createMonorepo({ "tools/release.js": `export const tag = "v";\n` });
  const { stdout, stderr } = await runMutate(project, [...STRING_MUTANT_ARGS, "--json"]);
  const { counts, runner, mutants } = JSON.parse(stdout);
  expect(counts).toMatchObject({ Killed: 4, Survived: 1, NoCoverage: 1 });
  expect(runner).toMatch(/^node \S+, vitest \S+$/);
  expect(mutants.find(({ status }: { status: string }) => status === "Survived").tests).toEqual(
    expect.arrayContaining([
      { file: "packages/words/test/words.test.js", name: "speaks" },
      { file: "packages/shop/test/shop.test.js", name: "sees" },
    ]),
  );
  expect(stderr).toContain("in packages/shop");
});

test("--verify runs in the package of the killing test, also from a directory above the packages", async () => {
  const result = await runMutateWithReport(withWorkingDirectory(createMonorepo(), "packages"), [
    ...STRING_MUTANT_ARGS,
    "--verify",
    "1",
    "words/src/words.js:2",
  ]);
  expect(getStatuses(result)).toEqual(["Killed"]);
  expect(joinNoticeMessages(result)).toContain("all agree");
});

test("probe mutate runs a package's suite only if the root's suite does not include it", async () => {
  const project = createMonorepo({
    "package.json": JSON.stringify({ workspaces: ["packages/*"], scripts: { test: "vitest run" } }),
    "vitest.config.mjs": `export default { test: { projects: ["packages/shop"] } };\n`,
  });
  const { stdout, stderr } = await runMutate(project, [...STRING_MUTANT_ARGS, "--json", "packages/words"]);
  expect(JSON.parse(stdout).counts).toMatchObject({ Killed: 2, Survived: 1, NoCoverage: 1 });
  expect(stderr).toContain("in packages/words");
  expect(stderr).not.toContain("in packages/shop");
});

test("probe mutate names packages with no runner or no tests, and fails only if no other remains", async () => {
  const project = createMonorepo({
    "packages/odd/package.json": formatManifest("ava"),
    "packages/odd/odd.js": `export const odd = "odd";\n`,
    "packages/odd/test/odd.js": "",
    "packages/new/package.json": formatManifest("node --test"),
    "packages/new/new.js": `export const name = "new";\n`,
  });
  const result = await runMutateWithReport(project, [...STRING_MUTANT_ARGS, "packages/{clock,new,odd}"]);
  expect(getStatuses(result)).toEqual(["Killed", "NoCoverage", "Ignored"]);
  expect(joinNoticeMessages(result)).toContain("Did not run the tests of packages/odd");
  expect(joinNoticeMessages(result)).toContain("Found no tests in packages/new.");
  const { code, stderr } = await runMutate(project, ["packages/odd"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("no test script in packages/odd")]);
});

test("probe mutate runs a dependant's tests against the mutant in the output that the library's test script builds", async () => {
  const project = createMonorepo({
    "packages/words/package.json": JSON.stringify({
      name: "@mall/words",
      type: "module",
      exports: "./dist/words.js",
      scripts: { pretest: "node build.js", test: "node --test" },
    }),
    "packages/words/build.js": `import { cpSync } from "node:fs";\ncpSync("src", "dist", { recursive: true });\n`,
  });
  expect(getStatuses(await runMutateWithReport(project, [...STRING_MUTANT_ARGS, "packages/words/src"]))).toEqual(
    EXPECTED_WORDS_STATUSES,
  );
});

test("--command replaces every package's suite", async () => {
  const command = ["--command", "node packages/words/test/words.test.js"];
  const result = await runMutateWithReport(createMonorepo(), [
    ...STRING_MUTANT_ARGS,
    ...command,
    "packages/words/src/words.js:1-2",
  ]);
  expect(getStatuses(result)).toEqual(["Killed", "Survived"]);
});

test("probe mutate names the package whose baseline fails", async () => {
  const project = createMonorepo({ "packages/clock/test/clock.test.js": `throw new Error("broken");\n` });
  const { error } = await runMutateWithReport(project, [...STRING_MUTANT_ARGS, "packages/clock"]);
  expect(error).toMatchObject({ code: "baseline-red", message: expect.stringContaining("mutants in packages/clock:") });
});

test("probe.config.json in a package overrides the root's", async () => {
  const project = createMonorepo({
    "probe.config.json": `{ "mutate": { "exclude": ["clock.js", "shop.js"] } }`,
    "packages/shop/probe.config.json": `{ "mutate": { "exclude": [] } }`,
    "packages/words/probe.config.json": `{ "mutate": { "targets": ["src/words.js:2"] } }`,
  });
  const mutants = await listPlannedMutants(project, STRING_MUTANT_ARGS);
  expect(mutants.map(({ file, line }) => `${path.basename(file)}:${line}`)).toEqual(["shop.js:2", "words.js:2"]);
});
