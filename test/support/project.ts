import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { REPOSITORY_ROOT } from "./repository.ts";

/** A project under test, with sibling directories for files that must stay outside it. */
export interface TestProject {
  /** The parent of `root`, `tmp` and `scratch`. */
  readonly parent: string;
  readonly root: string;
  /** The `TMPDIR` of every run in this project. */
  readonly tmp: string;
  /** The `HOME` of every run, and where the project's tests write files that outlive probe's copy. */
  readonly scratch: string;
}

/** Creates the empty directories of a project, by default in a new temporary directory. */
export function createEmptyProject(home = fs.mkdtempSync(path.join(os.tmpdir(), "probe-test-"))): TestProject {
  const createDirectory = (name: string) => {
    fs.mkdirSync(path.join(home, name), { recursive: true });
    return fs.realpathSync(path.join(home, name));
  };
  return {
    parent: home,
    root: createDirectory("project"),
    tmp: createDirectory("tmp"),
    scratch: createDirectory("scratch"),
  };
}

export function removeProject(project: TestProject): void {
  fs.rmSync(project.parent, { recursive: true, force: true, maxRetries: 3 });
}

export function writeFiles(directory: string, files: FileContents): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), dedent(text));
  }
}

/** Links `node_modules/<name>` to `target`. */
export function linkPackage(project: TestProject, name: string, target: string): void {
  const link = path.join(project.root, "node_modules", name);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.symlinkSync(path.relative(path.dirname(link), target), link, "junction");
}

/** Links the Vitest that is installed in `modulesDirectory`, by default this repository's own. */
export function linkVitest(project: TestProject, modulesDirectory = path.join(REPOSITORY_ROOT, "node_modules")): void {
  for (const name of ["vitest", "jsdom", ".bin"]) {
    if (fs.existsSync(path.join(modulesDirectory, name))) linkPackage(project, name, path.join(modulesDirectory, name));
  }
}

/** Initializes a git repository in `project.root`, and commits every file. */
export function commitProject(project: TestProject): void {
  writeFiles(project.root, { ".gitignore": "node_modules\n" });
  const env = { PATH: process.env.PATH, HOME: project.scratch, GIT_CONFIG_NOSYSTEM: "1" };
  const runGit = (...args: string[]) => execFileSync("git", args, { cwd: project.root, env, stdio: "pipe" });
  runGit("init");
  runGit("add", "--all");
  runGit("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--message", "Start");
}

function dedent(text: string): string {
  const indent = /^\n+( *)/.exec(text)?.[1];
  return indent === undefined ? text : `${text.replaceAll(`\n${indent}`, "\n").slice(1)}\n`;
}
