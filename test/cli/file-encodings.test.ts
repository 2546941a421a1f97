import * as fs from "node:fs";
import * as path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startProbe } from "../support/probe.ts";
import { createEmptyProject, removeProject, writeFiles } from "../support/project.ts";

const toWindowsText = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const ENCODERS = {
  "UTF-8 with a BOM": (text: string) => Buffer.from(toWindowsText(text)),
  "UTF-16LE": (text: string) => Buffer.from(toWindowsText(text), "utf16le"),
  "UTF-16BE": (text: string) => Buffer.from(toWindowsText(text), "utf16le").swap16(),
};

const LIST = ["mutate", "--list"];
const suite = `id: s
matrix: { targets: [{ id: t, command: "true" }] }
tasks: [{ id: café, prompt: Go., workspace: { path: café }, verify: { commands: ["true"] } }]\n`;

/** Each file makes its command name `café`, and not `other`. */
const FILES: ReadonlyArray<readonly [file: string, text: string, args: string[]]> = [
  ["probe.config.json", '{\n"mutate": { "targets": ["café"] }\n}\n', LIST],
  ["probe.template.json", '{\n"name": "café", "version": "1"\n}\n', ["harness", "stamp", ".", "../new"]],
  ["suite.yaml", suite, ["eval", "run", "suite.yaml"]],
  ["stryker.config.json", '{\n"mutate": ["café/*.js"]\n}\n', LIST],
  ["package.json", '{\n"workspaces": ["café"]\n}\n', LIST],
  ["pnpm-workspace.yaml", "packages:\n  - café\n", LIST],
];

function runProbeWithFile(file: string, content: Buffer, args: string[]) {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, { "package.json": "{}" });
  for (const directory of ["café", "other"]) {
    writeFiles(path.join(project.root, directory), {
      "package.json": '{ "scripts": { "test": "node --test" } }',
      "a.js": "exports.a = 1 + 2;",
    });
  }
  fs.writeFileSync(path.join(project.root, file), content);
  return startProbe(project, args).exited;
}

test.each(FILES)("probe reads %s with CRLF and a byte order mark", async (file, text, args) => {
  for (const [encoding, encode] of Object.entries(ENCODERS)) {
    const { code, stdout } = await runProbeWithFile(file, encode(text), args);
    expect([code, stdout.includes("café"), stdout.includes("other")], encoding).toEqual([0, true, false]);
  }
});

test.each(FILES.slice(0, 2))("probe rejects %s in Latin-1", async (file, text, args) => {
  const { code, stderr } = await runProbeWithFile(file, Buffer.from(text, "latin1"), args);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/it is not UTF-8 text\nSave it as UTF-8/)]);
});

test("probe mutate rejects a UTF-16 source with an encoding error", async () => {
  const { code, stderr } = await runProbeWithFile("b.js", ENCODERS["UTF-16LE"]("exports.b = 1;"), [...LIST, "b.js"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/b\.js:1:1: it is not UTF-8 text.*\nSave it as UTF-8/)]);
});

test("probe treats a non-breaking space in a comment as a space", async () => {
  const text = "/** @invariant late */\nfunction late(a) { return a > 1; } // probe-ignore: no matter\n";
  const saved = Buffer.from(text.replaceAll(" ", "\u00A0"));
  expect((await runProbeWithFile("b.js", saved, [...LIST, "b.js"])).stdout).toContain("(ignored: no matter)");
  expect((await runProbeWithFile("b.js", saved, ["invariants", "--check"])).stdout).toContain("missing  late");
});

test.each([
  ["lines that end in CR alone", suite.replaceAll("\n", "\r"), /^$/],
  ["a non-breaking space", suite.replace(" ", "\u00A0"), /:1:1: .*an ASCII space/],
  ["a comment as in JavaScript", `// mine\n${suite}`, /:1:1: .*a comment starts with #/],
])("probe eval validate accepts a suite with %s, or names the cause", async (_, text, expectedStderr) => {
  expect((await runProbeWithFile("suite.yaml", Buffer.from(text), ["eval", "validate", "suite.yaml"])).stderr).toMatch(
    expectedStderr,
  );
});
