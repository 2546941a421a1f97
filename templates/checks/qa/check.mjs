#!/usr/bin/env node
// Usage: node qa/check.mjs [BASE]
// Checks the lock, runs the tests, and then asks whether they notice wrong changes to the lines that differ from the
// git ref BASE. It stops at the first step that fails, with that step's exit code.
// This file is locked. `probe harness upgrade` replaces it.
// probe-ignore-file: the lock guards this file, and the project's tests do not run it
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const usualBases = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** @returns {never} */
function refuse(message, next) {
  console.error(`${message}\n${next}`);
  process.exit(2);
}

/** The project's own probe-kit. Nothing is downloaded, and no other program named probe is started. */
function findProbe() {
  const folders = createRequire(import.meta.url).resolve.paths("probe-kit") ?? [];
  const cli = folders.map((folder) => join(folder, "probe-kit", "dist", "cli.js")).find(existsSync);
  return cli ?? refuse("Cannot run the checks: probe-kit is not installed", "Add it to devDependencies, and install.");
}

function findBase() {
  const exists = (ref) => spawnSync("git", ["rev-parse", "--verify", "--quiet", ref], { cwd: root }).status === 0;
  return (
    usualBases.find(exists) ??
    refuse(
      `Cannot tell which lines changed: git has none of ${usualBases.join(", ")}`,
      "Make a first commit, or name the base: node qa/check.mjs BASE",
    )
  );
}

function step(title, command, args, options = {}) {
  console.log(`\n== ${title}`);
  const { status, signal, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error) refuse(`Cannot start ${command}: ${error.message}`, "Check that it is on the PATH.");
  if (status === 0) return;
  console.error(`\nFailed: ${title}`);
  process.exit(status ?? 128 + constants.signals[signal]);
}

const [base, ...rest] = process.argv.slice(2);
if (rest.length > 0 || base?.startsWith("-")) refuse("Cannot read the arguments", "Usage: node qa/check.mjs [BASE]");
if (process.env.QA_CHECK_ROOT === root) {
  refuse("Cannot run the checks: `npm test` starts qa/check.mjs again", "Let the test script run only the tests.");
}
const probe = findProbe();

step("The lock", process.execPath, [probe, "harness", "check"]);
// CI keeps a test runner out of its watch mode.
step("The tests", "npm test", [], { shell: true, env: { ...process.env, CI: "1", QA_CHECK_ROOT: root } });
const since = base || findBase();
step(`The lines changed since ${since}`, process.execPath, [probe, "mutate", "--since", since]);
console.log("\nAll checks passed.");
