import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type ProbeProcessResult, runMutate, startProbe } from "../support/probe.ts";
import {
  commitProject,
  createEmptyProject,
  linkPackage,
  linkVitest,
  type TestProject,
  removeProject,
  writeFiles,
} from "../support/project.ts";
import { installRunner } from "../support/runners.ts";

type Files = Readonly<Record<string, string>>;

const KEY = "FAKE-KEY-0123456789";
const PASSWORD = "FAKEPASSWORD42";
const SECRET_PARTS = /FAKE-?KEY|FAKEPASS|KEY-01|9876543210-|RkFLRS1LRVk/i;
const CREDENTIALS = { "credentials.json": JSON.stringify({ apiKey: KEY }) };
const READ_KEY = `JSON.parse(process.getBuiltinModule("fs").readFileSync("credentials.json", "utf8")).apiKey`;
const SOURCE = `export const hasKey = (apiKey) => apiKey !== "";`;

const createManifest = (testScript: string, fields: object = {}): string =>
  JSON.stringify({ type: "module", scripts: { test: testScript }, ...fields });

/** A test that passes a reversed key to `hasKey`, which no search for the key finds, and fails with parts of the key. */
const createTestFile = (runner: string, keyExpression: string, imports = ""): string => `
  import { test } from "${runner}";
  import { hasKey } from "../src/client.js";
  ${imports}
  const key = ${keyExpression};
  test("accepts " + key.toLowerCase(), () => {
    if (!hasKey([...key].reverse().join(""))) throw new Error("refused " + key.slice(0, 11) + "… as " + btoa(key));
  });`;

/** Creates a project with `trackedFiles` committed, and `ignoredFiles` ignored by their top-level names. */
function createProject(trackedFiles: Files, ignoredFiles: Files = {}, { isCheckout = true } = {}): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, { "package.json": createManifest("node --test"), ...trackedFiles });
  if (isCheckout) {
    commitProject(project);
    const patterns = Object.keys(ignoredFiles).map((file) => `${file.split("/")[0]}\n`);
    fs.appendFileSync(path.join(project.root, ".gitignore"), patterns.join(""));
  }
  writeFiles(project.root, ignoredFiles);
  return project;
}

/** Returns the terminal output and every file under `.probe`. */
function collectOutput(project: TestProject, { stdout, stderr }: ProbeProcessResult): string {
  const directory = path.join(project.root, ".probe");
  const entries = fs.existsSync(directory) ? fs.readdirSync(directory, { recursive: true, withFileTypes: true }) : [];
  const texts = entries
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8"));
  return [stdout, stderr, ...texts].join("\n");
}

function expectNoSecret(output: string): void {
  const index = output.search(SECRET_PARTS);
  expect(index, output.slice(Math.max(0, index - 80), index + 40)).toBe(-1);
}

async function expectRedactedRun(project: TestProject, args: string[] = [], env: Files = {}): Promise<void> {
  const ended = await runMutate(project, args, env);
  const output = collectOutput(project, ended);
  expect(ended.code, ended.stderr).toBe(1);
  expectNoSecret(output);
  expect(output).toContain("refused ***… as ***");
  const isWarm = !args.includes("--cold") && !args.includes("--command");
  if (isWarm) expect(ended.stdout).toContain("Seen: apiKey = a string of length 19");
}

test.each([
  { name: "only there", manifestFields: {} },
  { name: "also in a tracked file", manifestFields: { notes: [KEY, PASSWORD] } },
])(
  "probe mutate shows in operands no key of an ignored file and no password of a passed URL, $name",
  async ({ manifestFields }) => {
    const project = createProject(
      {
        "package.json": createManifest("node --test", manifestFields),
        "src/client.js": `${SOURCE}
        export const hasPassword = (password) => password !== "";
        export const hasUnit = (unit) => unit !== "";`,
        "test/client.test.js": `
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { hasKey, hasPassword, hasUnit } from "../src/client.js";
        test("hasKey", () => assert(hasKey(${READ_KEY})));
        test("hasPassword", () => assert(hasPassword(new URL(process.env.DATABASE_URL).password)));
        test("hasUnit", () => assert(hasUnit("kg")));`,
      },
      CREDENTIALS,
    );
    const args = ["--env", "DATABASE_URL", "--format", "markdown,sarif,junit"];
    for (const isCached of [false, true]) {
      const ended = await runMutate(project, args, { DATABASE_URL: `postgres://app:${PASSWORD}@localhost/app` });
      expectNoSecret(collectOutput(project, ended));
      expect(ended.stdout.includes("came from the cache")).toBe(isCached);
      for (const operand of ["apiKey = a string of length 19", "password = a string of length 14", 'unit = "kg"']) {
        expect(ended.stdout).toContain(`Seen: ${operand}`);
      }
    }
  },
);

test.each<{ name: string; key: string; imports?: string; ignored?: Files; args?: string[]; isCheckout?: boolean }>([
  { name: "fs", key: READ_KEY },
  { name: "fs, cold", key: READ_KEY, args: ["--cold"] },
  { name: "fs, outside git", key: READ_KEY, isCheckout: false },
  {
    name: "fs, before the test deletes the file, cold",
    key: `[${READ_KEY}, process.getBuiltinModule("fs").rmSync("credentials.json")][0]`,
    args: ["--cold"],
  },
  {
    name: "an import from an ignored directory",
    key: "imported",
    imports: `import imported from "../private/keys.js";`,
    ignored: { "private/keys.js": `export default "${KEY}";` },
  },
  {
    name: "an import of build output",
    key: "imported",
    imports: `import imported from "../dist/config.js";`,
    ignored: { "dist/config.js": `export default "${KEY}";` },
  },
  {
    name: "a child process",
    key: `JSON.parse(execSync("cat credentials.json")).apiKey`,
    imports: `import { execSync } from "node:child_process";`,
  },
  {
    name: "process.loadEnvFile",
    key: `(process.loadEnvFile(), new URL(process.env.SERVICE).searchParams.get("key"))`,
    ignored: { ".env": `SERVICE=https://example.invalid/?key=${KEY.replaceAll("-", "%2D")}` },
    args: ["--copy", ".env"],
  },
])(
  "probe mutate redacts a key that is read by $name",
  async ({ key, imports, ignored = CREDENTIALS, args, isCheckout }) => {
    const files = { "src/client.js": SOURCE, "test/client.test.js": createTestFile("node:test", key, imports) };
    await expectRedactedRun(createProject(files, ignored, { isCheckout }), args);
  },
);

test("probe mutate redacts a key that a --command prints", async () => {
  const script = createTestFile("node:test", READ_KEY).replace(/import \{ test.*/, "const test = (_, run) => run();");
  const project = createProject({ "src/client.js": SOURCE, "test/check.js": script }, CREDENTIALS);
  await expectRedactedRun(project, ["--command", "node test/check.js"]);
});

test.each<{ name: string; key: string; imports?: string; files?: Files }>([
  { name: "JSON loader", key: "credentials.apiKey", imports: `import credentials from "../credentials.json";` },
  {
    name: "configuration",
    key: "process.env.KEY",
    files: { "vitest.config.js": `export default { test: { env: { KEY: ${READ_KEY} } } };` },
  },
  {
    name: "global set-up",
    key: `inject("key")`,
    imports: `import { inject } from "vitest";`,
    files: {
      "vitest.config.js": `export default { test: { globalSetup: "test/setup.js" } };`,
      "test/setup.js": `export default ({ provide }) => provide("key", ${READ_KEY});`,
    },
  },
])("probe mutate redacts a key that is read by Vitest's $name", async ({ key, imports, files }) => {
  const project = createProject(
    {
      "package.json": createManifest("vitest run"),
      "src/client.js": SOURCE,
      "test/client.test.js": createTestFile("vitest", key, imports),
      ...files,
    },
    CREDENTIALS,
  );
  linkVitest(project);
  await expectRedactedRun(project);
});

test("probe mutate redacts a key that a package reads when it loads", async () => {
  const project = createProject(
    {
      "src/client.js": SOURCE,
      "test/client.test.js": createTestFile("node:test", "loaded", `import loaded from "loader";`),
      "node_modules/loader/index.js": `module.exports = ${READ_KEY};`,
    },
    CREDENTIALS,
  );
  await expectRedactedRun(project);
});

test("probe mutate redacts a key at the root of a monorepo in a package's suite", async () => {
  const key = READ_KEY.replace("credentials.json", "../../credentials.json");
  const files = {
    "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
    "packages/client/package.json": createManifest("node --test", { name: "client" }),
    "packages/client/src/client.js": SOURCE,
    "packages/client/test/client.test.js": createTestFile("node:test", key),
  };
  await expectRedactedRun(createProject(files, CREDENTIALS));
});

const UNREAD_FILES = {
  ...CREDENTIALS,
  "dist/client.js": `throw new Error("refused computed-1");`,
  "coverage/report.js": "// refused computed",
  "debug.log": "refused computed",
};

test.each([
  { name: "requires an ignored JSON file", key: `require("../credentials.json").apiKey`, isRead: true },
  { name: "only scans ignored files", key: `"COMPUTED".toLowerCase()`, isRead: false },
])("probe mutate redacts only the files that Jest reads, when it $name", async ({ key, isRead }) => {
  const files = {
    "package.json": createManifest("jest", { type: "commonjs" }),
    "src/client.js": SOURCE.replace("export const ", "exports."),
    "test/client.test.js": createTestFile("", key)
      .replace(/import \{ test.*/, "")
      .replace(/import (\{ hasKey \}) from (.*);/, "const $1 = require($2);"),
  };
  const project = createProject(files, UNREAD_FILES);
  linkPackage(project, "jest", path.join(installRunner("jest-30"), "jest"));
  if (isRead) await expectRedactedRun(project);
  else expect((await runMutate(project)).stdout).toContain('Seen: apiKey = "detupmoc"');
});

test.each([{ args: [] }, { args: ["--cold"] }])(
  "probe mutate $args redacts nothing from unread ignored files",
  async ({ args }) => {
    const testFile = createTestFile("node:test", `"COMPUTED".toLowerCase()`);
    const project = createProject({ "src/client.js": SOURCE, "test/client.test.js": testFile }, UNREAD_FILES);
    const output = collectOutput(project, await runMutate(project, args));
    expect(output).toContain("accepts computed");
    expect(output).toContain("refused computed… as Y29tcHV0ZWQ=");
    expect(output.includes('Seen: apiKey = "detupmoc"')).toBe(args.length === 0);
  },
);

test.each(["mutate", "invariants"])("probe %s redacts the error for a failing baseline", async (command) => {
  const files = {
    "probe.config.json": JSON.stringify({
      invariants: [{ id: "has-key", symbol: "hasKey" }],
    }),
    "src/client.js": SOURCE,
    "test/client.test.js": createTestFile("node:test", READ_KEY).replace("!hasKey", "hasKey"),
  };
  const project = createProject(files, CREDENTIALS);
  const ended = await startProbe(project, command === "mutate" ? [command] : [command, "--write"]).exited;
  const output = collectOutput(project, ended);
  expect(output).toContain("accepts ***: refused ***… as ***");
  expectNoSecret(output);
  expect(ended.code).toBe(2);
});

test("probe mutate redacts a cached value once git ignores its file", async () => {
  const files = { "src/client.js": SOURCE, "test/client.test.js": createTestFile("node:test", READ_KEY) };
  const project = createProject(files);
  writeFiles(project.root, CREDENTIALS);
  expect((await runMutate(project)).stdout).toContain("9876543210");
  writeFiles(project.root, { ".git/info/exclude": "credentials.json\n" });
  await expectRedactedRun(project);
});

test.each(["--no-cache", "--cold", "--list"])("probe mutate %s deletes the cache files of format 1", async (flag) => {
  const project = createProject({
    "src/client.js": SOURCE,
    "test/client.test.js": createTestFile("node:test", `"tracked"`),
    "tools/package.json": "{}",
  });
  const cacheFiles = ["", "tools/"].map((prefix) => `${prefix}.probe/local/cache/${"0a".repeat(12)}.jsonl`);
  writeFiles(project.root, Object.fromEntries(cacheFiles.map((file) => [file, `{"version":1,"sha256":""}\n${KEY}`])));
  expect((await runMutate(project, [flag])).code).toBe(flag === "--list" ? 0 : 1);
  expect(cacheFiles.filter((file) => fs.existsSync(path.join(project.root, file)))).toEqual([]);
});
