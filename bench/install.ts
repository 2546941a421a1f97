import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import type { CorpusProject } from "./corpus.ts";
import type { ToolSetup } from "./tools.ts";

/** Makes `directory` a git checkout of `project` with the tool of `setup` installed, unless it is up to date. */
export function installProject(directory: string, project: CorpusProject, setup: ToolSetup): void {
  const manifest = {
    name: `corpus-${project.name}`,
    private: true,
    ...project.packageJson,
    scripts: { test: project.test },
    devDependencies: { ...project.devDependencies, ...setup.devDependencies },
  };
  const files = {
    ...project.files,
    ...setup.files,
    "package.json": JSON.stringify(manifest, null, 2),
    ".gitignore": "node_modules",
  };
  const fingerprint = JSON.stringify([
    project.package,
    project.keep,
    project.remove,
    files,
    ...readLocalFiles(project),
  ]);
  const fingerprintFile = path.join(directory, ".git", "installed-from");
  if (fs.existsSync(fingerprintFile) && fs.readFileSync(fingerprintFile, "utf8") === fingerprint) return;

  console.error(`Installing ${directory}`);
  fs.rmSync(directory, { recursive: true, force: true });
  fs.mkdirSync(directory, { recursive: true });
  unpackProject(directory, project);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(directory, name), `${text}\n`);
  runCommand(directory, "npm", [
    "install",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  runGit(directory, "init");
  runGit(directory, "add", "--all");
  runGit(directory, "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "commit", "-m", project.package);
  fs.writeFileSync(fingerprintFile, fingerprint);
}

/** Removes the output of earlier runs from `directory`: reports, cached verdicts and the runner's caches. */
export function cleanCheckout(directory: string): void {
  runGit(directory, "clean", "-ffdx", "--exclude=/node_modules");
  for (const cache of [".vite", ".vite-temp", ".vitest", ".cache"]) {
    fs.rmSync(path.join(directory, "node_modules", cache), { recursive: true, force: true });
  }
}

function getLocalDirectory(project: CorpusProject): string | undefined {
  return project.package.startsWith("./") ? path.resolve(project.package) : undefined;
}

/** Reads the files of a `project` in this repository. It has no version, so changes are detected by content. */
function readLocalFiles(project: CorpusProject): string[] {
  const directory = getLocalDirectory(project);
  const entries = directory === undefined ? [] : fs.readdirSync(directory, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), "utf8"));
}

function unpackProject(directory: string, project: CorpusProject): void {
  const tarball = runCommand(directory, "npm", [
    "pack",
    "--loglevel=error",
    getLocalDirectory(project) ?? project.package,
  ]).trim();
  runCommand(directory, "tar", ["-xzf", tarball]);
  for (const name of project.keep) {
    fs.cpSync(path.join(directory, "package", name), path.join(directory, name), { recursive: true });
  }
  for (const name of [tarball, "package", ...(project.remove ?? [])]) {
    fs.rmSync(path.join(directory, name), { recursive: true, force: true });
  }
}

/** Runs git in `directory` without the user's settings, such as hooks and signing, or `GIT_*` variables. */
function runGit(directory: string, ...args: string[]): void {
  runCommand(directory, "git", args, { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" });
}

function runCommand(cwd: string, command: string, args: ReadonlyArray<string>, env = process.env): string {
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}
