import * as fs from "node:fs";
import * as path from "node:path";
import { describe, expect, test } from "vitest";
import { addLink } from "../../support/temp-directories.ts";
import { runMutate } from "../../support/probe.ts";
import { linkPackage, type TestProject, writeFiles } from "../../support/project.ts";
import { installRunner } from "../../support/runners.ts";
import { createNodeProject, formatTestFile, readReportedMutants } from "../../support/sandbox.ts";
import { fingerprintDirectory } from "../../support/leak-checks.ts";

/** Packages that find the project from their own location. `framework` does so through a dependency of its own. */
const PACKAGES: Record<string, { code: string; dependencies?: string[] }> = {
  "find-root": { code: `exports.path = __dirname.split(/[\\\\/]node_modules/)[0];` },
  framework: { code: `exports.root = require("find-root").path;`, dependencies: ["find-root"] },
  "register-alias": {
    code: `
      const Module = require("node:module");
      const resolve = Module._resolveFilename;
      const root = __dirname.split(/[\\\\/]node_modules/)[0];
      Module._resolveFilename = (request, ...rest) => resolve.call(Module, request.replace("@lib", root + "/src"), ...rest);`,
  },
  "@scope/client": { code: `module.exports = require("./generated.json");` },
  unrelated: { code: "exports.file = module.id;" },
};

function installPackages({ root }: TestProject, layout: "npm" | "pnpm"): void {
  const getStoreModules = (name: string) => `node_modules/.pnpm/${name.replace("/", "+")}@1.0.0/node_modules`;
  const getDirectory = (name: string) => `${layout === "npm" ? "node_modules" : getStoreModules(name)}/${name}`;
  const linkTo = (link: string, name: string) =>
    addLink(root, link, path.relative(path.dirname(link), getDirectory(name)));
  for (const [name, { code, dependencies = [] }] of Object.entries(PACKAGES)) {
    const manifest = { name, dependencies: Object.fromEntries(dependencies.map((other) => [other, "*"])) };
    writeFiles(path.join(root, getDirectory(name)), { "package.json": JSON.stringify(manifest), "index.js": code });
    if (layout === "npm") continue;
    if (name !== "find-root") linkTo(`node_modules/${name}`, name);
    for (const other of dependencies) linkTo(`${getStoreModules(name)}/${other}`, other);
  }
}

// `kernel` and `in-process` link packages in the same way, so each layout runs on one of them.
const CASES = [
  { level: "mount", layout: "pnpm" },
  { level: "kernel", layout: "npm" },
  { level: "in-process", layout: "pnpm" },
] as const;

describe.each(CASES)("probe mutate at the isolation level $level, with $layout's layout", ({ level, layout }) => {
  async function mutateAndCompare(project: TestProject, args: string[] = []) {
    installPackages(project, layout);
    const before = fingerprintDirectory(project.root);
    const { code, stderr } = await runMutate(project, ["--operators", "StringLiteral", ...args], {
      PROBE_ISOLATION: level,
    });
    expect(fingerprintDirectory(project.root)).toEqual(before);
    expect(code, stderr).toBeLessThan(2);
    expect(fs.readdirSync(project.tmp)).toEqual([]);
    return readReportedMutants(project);
  }

  test.each([{ args: [] }, { args: ["--cold"] }])(
    "a package finds the copy as the root, with flags $args",
    async ({ args }) => {
      const project = createNodeProject(({ scratch }) => ({
        "src/output.js": `exports.name = "output";`,
        "test/output.test.js": formatTestFile(`
        const directory = path.join(require("framework").root, require("../src/output.js").name);
        fs.rmSync(directory, { recursive: true, force: true });
        fs.mkdirSync(directory);
        assert.equal(directory, path.resolve("output"));
        fs.writeFileSync(${JSON.stringify(`${scratch}/unrelated`)}, require("unrelated").file);`),
      }));
      const [mutant] = await mutateAndCompare(project, args);
      expect(mutant!.status).toMatch(/Killed|Ignored/);
      // Without mounts, a package that does not lead back stays a link.
      const isLinked = fs.readFileSync(`${project.scratch}/unrelated`, "utf8").startsWith(project.root);
      if (level !== "mount") expect(isLinked).toBe(true);
    },
  );

  test("an alias that a package resolves from its own location leads to the mutated source", async () => {
    const project = createNodeProject(() => ({
      "package.json": JSON.stringify({ scripts: { test: "mocha -r ./node_modules/register-alias/index.js" } }),
      "src/fee.js": `exports.unit = "kg";\nexports.label = "fee";`,
      "test/fee.test.js": `it("has a unit", () => require("node:assert").equal(require("@lib/fee.js").unit, "kg"));`,
    }));
    linkPackage(project, "mocha", path.join(installRunner("mocha-12"), "mocha"));
    expect(await mutateAndCompare(project)).toMatchObject([{ status: "Killed" }, { status: "Survived" }]);
  });

  const GENERATE = `
    const file = require.resolve("@scope/client").replace("index.js", "generated.json");
    require("node:fs").writeFileSync(file, JSON.stringify(require("../src/schema.js")));`;
  const CHECK = `assert.equal(require("@scope/client").table, "users");`;

  test.each([
    { writer: "a build step", script: "node scripts/generate.js && node --test", body: CHECK },
    { writer: "a test", script: "node --test", body: GENERATE + CHECK },
  ])("what $writer writes inside a package goes to the copy", async ({ script, body }) => {
    const project = createNodeProject(() => ({
      "package.json": JSON.stringify({ scripts: { test: script } }),
      "src/schema.js": `exports.table = "users";\nexports.comment = "unused";`,
      "scripts/generate.js": GENERATE,
      "test/schema.test.js": formatTestFile(body),
    }));
    expect(await mutateAndCompare(project, ["src"])).toMatchObject([{ status: "Killed" }, { status: "Survived" }]);
  });

  test.each([
    { via: "a package", args: ["--cold"] },
    { via: "a package", args: [] },
    { via: "its absolute path", args: [] },
  ])("an ignored file that a test reads through $via stays secret, with flags $args", async ({ via, args }) => {
    const project = createNodeProject(({ root }) => ({
      "src/a.js": `exports.check = (token) => token === "none" || "valid";`,
      "test/a.test.js": formatTestFile(`
        const token = fs.readFileSync(${via === "a package" ? 'require("framework").root' : JSON.stringify(root)} + "/token.txt", "utf8");
        assert.equal(require("../src/a.js").check(token), "valid", token);`),
    }));
    writeFiles(project.root, { ".gitignore": "node_modules\ntoken.txt\n", "token.txt": "Quartz-Heron-Lamp" });
    expect(await mutateAndCompare(project, args)).toMatchObject([{ status: "Survived" }, { status: "Killed" }]);
    expect(fs.readFileSync(`${project.root}/.probe/local/mutation/mutation.json`, "utf8")).not.toContain("Heron");
  });

  test("a mutant that alone writes inside a package gets its verdict", async () => {
    const project = createNodeProject(() => ({
      "src/a.js": `exports.mode = "read";`,
      "test/a.test.js": formatTestFile(`
        if (require("../src/a.js").mode !== "read") fs.appendFileSync(require.resolve("unrelated"), "//");`),
    }));
    expect(await mutateAndCompare(project)).toMatchObject([{ status: "Survived" }]);
  });

  test("the original's caches in node_modules are not in the copy", async () => {
    const project = createNodeProject(() => ({
      "src/a.js": `exports.word = "word";`,
      "test/a.test.js": formatTestFile(`
        assert(!fs.existsSync("node_modules/.cache/stale"));
        fs.mkdirSync("node_modules/.cache", { recursive: true });
        assert.equal(require("../src/a.js").word, "word");`),
    }));
    writeFiles(project.root, { "node_modules/.cache/stale": "" });
    expect(await mutateAndCompare(project)).toMatchObject([{ status: "Killed" }]);
  });
});
