import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { onTestFinished } from "vitest";
import { REPOSITORY_ROOT } from "./repository.ts";

/** Creates a directory with `files`, which is removed when the test ends. */
export function createTempDirectory(files: Readonly<Record<string, string>> = {}): string {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "probe tëst-")));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true }));
  addFiles(directory, files);
  return directory;
}

export function addFiles(directory: string, files: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), text);
  }
}

export function addLink(directory: string, name: string, target: string): void {
  fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
  fs.symlinkSync(target, path.join(directory, name));
}

/** Runs git with only an author configured, and returns its trimmed stdout. */
export function runGitSync(cwd: string, ...args: string[]): string {
  return execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

/** Initializes a repository in `directory`, commits all files, and returns `directory`. */
export function commitAll(directory: string): string {
  runGitSync(directory, "init");
  runGitSync(directory, "add", "--all");
  runGitSync(directory, "commit", "--message", "Start");
  return directory;
}

/** Maps each path under `directory` to its content, its symlink target, or `/` for a directory. */
export function readTreeContents(directory: string, prefix = ""): Record<string, string> {
  const entries: Record<string, string> = {};
  for (const entry of fs.readdirSync(path.join(directory, prefix), { withFileTypes: true })) {
    const name = prefix + entry.name;
    const file = path.join(directory, name);
    if (entry.isDirectory()) Object.assign(entries, { [name]: "/" }, readTreeContents(directory, `${name}/`));
    else entries[name] = entry.isSymbolicLink() ? `-> ${fs.readlinkSync(file)}` : fs.readFileSync(file, "latin1");
  }
  return entries;
}

/** Returns true if process `pid` exists and is not a zombie. */
export function isRunning(pid: number): boolean {
  const processTable = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(processTable);
}

/** Bundles a module of `src` into a temporary file, for a child process to import. */
export async function bundleModule(module: string): Promise<string> {
  const { build } = await import("rolldown");
  const file = path.join(createTempDirectory(), "bundle.mjs");
  await build({ input: path.join(REPOSITORY_ROOT, "src", module), platform: "node", output: { file } });
  return file;
}

export function runScoped<A, E>(effect: Effect.Effect<A, E, Scope.Scope>): Promise<A> {
  return Effect.runPromise(Effect.scoped(effect));
}
