import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { expect, it } from "@effect/vitest";
import { getRoleResolver } from "../../../src/core/harness/template/stamp.ts";
import { loadTemplate } from "../../../src/shell/harness/sources/load-template.ts";
import { REPOSITORY_ROOT } from "../../support/repository.ts";
import { commitAll, createTempDirectory } from "../../support/temp-directories.ts";

/** Runs the template's script with stubs for probe and npm. The call that starts with `failingCommand` fails. */
function runCheckScript(failingCommand: string, ...args: string[]): { status: number | null; calls: string[] } {
  const root = createTempDirectory({
    "qa/check.mjs": fs.readFileSync(path.join(REPOSITORY_ROOT, "templates/checks/qa/check.mjs"), "utf8"),
    "bin/npm": '#!/bin/sh\necho "call npm $*"\n[ "$FAILING" != npm ]\n',
    "node_modules/probe-kit/dist/cli.js": `
      console.log("call", ...process.argv.slice(2));
      process.exitCode = process.argv[2] === process.env.FAILING ? 2 : 0;`,
  });
  fs.chmodSync(path.join(root, "bin/npm"), 0o755);
  if (args.length === 0) commitAll(root);
  const env = { PATH: `${root}/bin${path.delimiter}${process.env.PATH}`, FAILING: failingCommand };
  const { status, stdout } = spawnSync(process.execPath, ["check.mjs", ...args], { cwd: `${root}/qa`, env });
  return { status, calls: String(stdout).match(/(?<=^call ).*/gm) ?? [] };
}

it.live("templates/checks names each of its owned files in AGENTS.md", () =>
  Effect.gen(function* () {
    const { manifest, files } = yield* loadTemplate("templates/checks", REPOSITORY_ROOT, "as-written");
    const owned = [...files.keys()].filter((file) => getRoleResolver(manifest)(file) === "owned");
    expect(owned.toSorted()).toEqual([".github/workflows/checks.yml", "qa/check.mjs"]);
    for (const file of owned) expect(files.get("AGENTS.md")?.content).toContain(`- \`${file}\``);
  }),
);

it("qa/check.mjs checks the lock, runs the tests, and mutates since the main branch", () => {
  const calls = ["harness check", "npm test", expect.stringMatching(/^mutate --since (main|master)$/)];
  expect(runCheckScript("")).toEqual({ status: 0, calls });
});

it("qa/check.mjs stops at the first failing step, with its exit code", () => {
  expect(runCheckScript("harness", "v1")).toEqual({ status: 2, calls: ["harness check"] });
  expect(runCheckScript("npm", "v1")).toEqual({ status: 1, calls: ["harness check", "npm test"] });
  expect(runCheckScript("mutate", "v1")).toEqual({
    status: 2,
    calls: ["harness check", "npm test", "mutate --since v1"],
  });
});
