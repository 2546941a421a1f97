import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import { commitProject, type TestProject } from "../support/project.ts";
import { runInvariants, createInvariantProject } from "../support/invariants.ts";

/** Applies `change` to `file`, returns the stale inputs that `--check` reports, and restores the file. */
async function getStaleInputsAfter(
  project: TestProject,
  file: string,
  change: (text: string) => string | undefined,
): Promise<string> {
  const absolutePath = path.join(project.root, file);
  const originalText = fs.existsSync(absolutePath) ? fs.readFileSync(absolutePath, "utf8") : undefined;
  const writeOrDelete = (text: string | undefined) =>
    text === undefined ? fs.rmSync(absolutePath) : fs.writeFileSync(absolutePath, text);
  writeOrDelete(change(originalText ?? ""));
  const { code, rows, error } = await runInvariants(project, "--check");
  writeOrDelete(originalText);
  expect(error).toBeUndefined();
  const stale = rows.flatMap((row) => row.stale!).join("; ");
  expect(code).toBe(stale === "" ? 0 : 1);
  return stale;
}

const appendNewline = (text: string) => `${text}\n`;

test.each(["node", "vitest-4", "jest-30"])(
  "invariants --check tracks the dependencies of the covering tests under %s",
  async (setup) => {
    const project = createInvariantProject([], {}, setup);
    expect((await runInvariants(project, "--write")).code).toBe(0);
    expect(await getStaleInputsAfter(project, "src/refund.js", appendNewline)).toBe(
      "src/refund.js, which declares Policy.assertWindow, has changed",
    );
    expect(await getStaleInputsAfter(project, "src/days.js", appendNewline)).toBe(
      "src/days.js, which its tests use, has changed",
    );
    expect(await getStaleInputsAfter(project, "test/limit.json", appendNewline)).toContain("test/limit.json");
    expect(await getStaleInputsAfter(project, "test/refund.test.js", () => undefined)).toBe(
      "test/refund.test.js, a test that covers it, was deleted",
    );
    expect(await getStaleInputsAfter(project, "src/other.js", appendNewline)).toBe("");
    expect(await getStaleInputsAfter(project, "test/other.test.js", appendNewline)).toBe("");
  },
);

test("invariants --check detects new invariants and configuration, and ignores advisory, line endings and the clone's path", async () => {
  const project = createInvariantProject([{ id: "refuse", symbol: "refuse" }]);
  expect((await runInvariants(project, "--check")).code).toBe(1);
  await runInvariants(project, "--write", "window");
  await runInvariants(project, "--write", "refuse");
  const checkWithConfigChange = (change: string) =>
    getStaleInputsAfter(project, "probe.config.json", (text) => text.replace('"symbol"', change));
  expect(await checkWithConfigChange('"advisory": true, "symbol"')).toBe("");
  expect(await checkWithConfigChange('"tests": ["test"], "symbol"')).toContain("its declaration");
  expect(await getStaleInputsAfter(project, "src/other.js", (text) => `/** @invariant one */\n${text}`)).toBe(
    "it has no recorded evidence",
  );
  expect(await getStaleInputsAfter(project, "src/other.js", (text) => `${text}"@invariant text";`)).toBe("");
  expect(await getStaleInputsAfter(project, "tsconfig.json", () => "{}")).toContain(
    "tsconfig.json, which configures the tests, is new",
  );
  expect(await getStaleInputsAfter(project, "package.json", appendNewline)).toContain("package.json");

  commitProject(project);
  const root = path.join(project.parent, "clone");
  execFileSync("git", ["clone", "--quiet", "--config", "core.autocrlf=true", project.root, root]);
  expect(fs.readFileSync(path.join(root, "src/days.js"), "utf8")).toContain("\r\n");
  expect((await runInvariants({ ...project, root }, "--check")).code).toBe(0);
});

test("invariants --check fails on an up-to-date row that is not killed, unless it is advisory", async () => {
  const project = createInvariantProject([
    { id: "large", symbol: "isLarge" },
    { id: "advice", symbol: "unused", advisory: true },
  ]);
  await runInvariants(project, "--write");
  expect(await runInvariants(project, "--check", "large")).toMatchObject({
    code: 1,
    rows: [{ verdict: "survived", stale: [] }],
  });
  expect((await runInvariants(project, "--check", "advice", "window")).code).toBe(0);
});

test("invariants --check fails after the last declaration is removed", async () => {
  const project = createInvariantProject([], { "src/refund.js": "export const none = 0;\n" });
  expect(await runInvariants(project, "--check")).toMatchObject({ code: 2, error: { code: "no-invariants" } });
});

test("invariants --check tracks every file except documentation for --command, and rejects corrupt evidence", async () => {
  const project = createInvariantProject([], { "README.md": "Rules\n" });
  await runInvariants(project, "--write", "--command", "node test/refund.test.js");
  expect(await getStaleInputsAfter(project, "src/days.js", appendNewline)).toContain("src/days.js");
  expect(await getStaleInputsAfter(project, "README.md", appendNewline)).toBe("");
  fs.writeFileSync(path.join(project.root, ".probe/invariants.json"), "<<<<<<< HEAD\n");
  expect((await runInvariants(project, "--check")).error!.message).toContain("merge conflict");
});
