import { execFileSync } from "node:child_process";
import type * as Command from "effect/cli/Command";
import { expect, onTestFinished, test } from "vitest";
import { probeCommand } from "../../src/cli/commands/commands.ts";
import { PROBE_VERSION } from "../../src/core/api/version.ts";
import { startProbe } from "../support/probe.ts";
import { createEmptyProject, removeProject, writeFiles } from "../support/project.ts";

function startInProject(args: string[], files: Record<string, string> = {}) {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, { "package.json": "{}", ...files });
  return startProbe(project, args);
}

const parseListedMutants = (stdout: string) => (JSON.parse(stdout) as { mutants: Array<{ file: string }> }).mutants;
const LONG_SOURCE = { "src/long.js": "export const f = (a) => {\n" + "  a.x = a.y + 1;\n".repeat(1500) + "};\n" };

function listCommandPaths({ subcommands }: Command.Command.Any): string[] {
  const children = subcommands.flatMap((group) => group.commands);
  return children.flatMap((child) => [child.name, ...listCommandPaths(child).map((path) => `${child.name} ${path}`)]);
}

test.each(["", "--help", ...listCommandPaths(probeCommand).map((path) => `${path} src --help`)])(
  "probe %s fits one screen, with no colour in a pipe",
  async (line) => {
    const { code, stdout, stderr } = await startInProject(line.split(" ").filter(Boolean)).exited;
    const lines = stdout.trimEnd().split("\n");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("Usage: probe");
    expect(lines.length).toBeLessThanOrEqual(25);
    expect(lines.filter((text) => text.length > 80 || text.includes("\x1b"))).toEqual([]);
  },
);

test("probe harness check --help has no gap for operands in its usage line", async () => {
  expect((await startInProject(["harness", "check", "--help"]).exited).stdout).toContain(
    "probe harness check [FLAG...]",
  );
});

test.skipIf(process.platform === "win32").each([
  ["probe mu", "mutate"],
  ["probe harness ch", "check"],
  ["probe mutate --min", "--min-score"],
  ["probe mutate --runner v", "vitest"],
  ["probe eval run --in", "--in-place"],
  ["probe mutate usage.test", "usage.test.ts"],
])("probe --completions bash completes %j to %s", async (line, expected) => {
  const { stdout: script } = await startInProject(["--completions", "bash"]).exited;
  const completeLine = `COMP_LINE=$0; COMP_POINT=\${#0}; COMP_WORDS=($0); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _probe probe "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD - 1]}"; echo "\${COMPREPLY[*]}"`;
  const options = { cwd: import.meta.dirname, encoding: "utf8", stdio: "pipe" } as const;
  expect(execFileSync("bash", ["-c", script + completeLine, line], options)).toBe(`${expected}\n`);
});

test.each([
  ["zsh", "#compdef probe"],
  ["fish", "complete -c probe"],
])("probe --completions %s prints a script for that shell", async (shell, expected) => {
  const { code, stdout } = await startInProject(["--completions", shell]).exited;
  expect([code, stdout.includes(expected), stdout.includes("min-score")]).toEqual([0, true, true]);
});

test("probe --version prints the package's version", async () => {
  expect(await startInProject(["--version"]).exited).toEqual({ code: 0, stdout: `${PROBE_VERSION}\n`, stderr: "" });
});

test("probe exits 2 for a misspelled flag, with a suggestion on stderr", async () => {
  expect(await startInProject(["mutate", "--colt"]).exited).toEqual({
    code: 2,
    stdout: "",
    stderr: "error: Cannot run probe mutate: there is no flag --colt\nDid you mean --cold?\n",
  });
});

test.each([
  ["unknown-flag", ["--colt"], {}],
  ["invalid-flag", ["-j0"], {}],
  ["invalid-config", [], { "probe.config.json": "{" }],
  ["invalid-out", ["--out", "package.json/reports"], {}],
])("probe mutate --json prints the error %s as one document on stdout", async (code, args, files) => {
  const ended = await startInProject(["mutate", ...args, "--json"], files).exited;
  expect(ended).toMatchObject({ code: 2, stderr: "" });
  expect(JSON.parse(ended.stdout)).toEqual({
    error: { code, message: expect.stringMatching(/^Cannot /), next: expect.any(String) },
  });
});

test.each([
  [[], ["a.js"]],
  [["b.js"], ["b.js"]],
])("probe mutate uses the configured targets only if it has no operands: %j", async (targets, expected) => {
  const { stdout } = await startInProject(["mutate", "--list", "--json", ...targets], {
    "probe.config.json": '{ "mutate": { "targets": ["a*.js"], "exclude": ["a2.js"] } }',
    ...Object.fromEntries(["a.js", "a2.js", "b.js"].map((name) => [name, "export const f = (a) => a + 1;\n"])),
  }).exited;
  expect([...new Set(parseListedMutants(stdout).map(({ file }) => file))]).toEqual(expected);
});

test("probe flushes long output to a pipe before it exits", async () => {
  const { code, stdout } = await startInProject(["mutate", "--list", "--json"], LONG_SOURCE).exited;
  expect(code).toBe(0);
  expect(parseListedMutants(stdout).length).toBeGreaterThan(1500);
});

test("probe ignores EPIPE on stdout", async () => {
  const { child, exited } = startInProject(["mutate", "--list", "--json"], LONG_SOURCE);
  child.stdout!.once("data", () => child.stdout!.destroy());
  const { code, stderr } = await exited;
  expect(code).toBe(0);
  expect(stderr).not.toMatch(/error|EPIPE/i);
});
