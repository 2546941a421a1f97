import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { HarnessManifest } from "../../src/core/harness/model/template.ts";
import { type ProbeProcessResult, startProbe } from "./probe.ts";
import type { TestProject } from "./project.ts";

/** Files by path. A string has one character per byte, and is written unchanged. */
export type HarnessFileTree = Readonly<
  Record<string, string | { readonly executable: string } | { readonly link: string }>
>;

/** Writes the files and links of `tree` under `directory`, replacing existing ones. */
export function writeTree(directory: string, tree: HarnessFileTree): void {
  for (const [name, content] of Object.entries(tree)) {
    const file = path.join(directory, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    if (typeof content === "string") fs.writeFileSync(file, content, "latin1");
    else if ("link" in content) fs.symlinkSync(content.link, file);
    else fs.writeFileSync(file, content.executable, { encoding: "latin1", mode: 0o755 });
  }
}

/** Reads `directory` recursively, except `.git` and `excludedPaths`. An empty directory is `name/` with no content. */
export function readTree(directory: string, excludedPaths: ReadonlyArray<string> = [".probe/local"]): HarnessFileTree {
  const readEntries = (name: string): Array<[string, HarnessFileTree[string]]> => {
    if (name === ".git" || excludedPaths.includes(name)) return [];
    const file = path.join(directory, name);
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return [[name, { link: fs.readlinkSync(file) }]];
    if (stats.isDirectory()) {
      const children = fs.readdirSync(file);
      return children.length === 0 ? [[`${name}/`, ""]] : children.flatMap((child) => readEntries(`${name}/${child}`));
    }
    const content = fs.readFileSync(file, "latin1");
    return [[name, stats.mode & 0o100 ? { executable: content } : content]];
  };
  return Object.fromEntries(fs.readdirSync(directory).flatMap(readEntries));
}

/** Writes a template to the directory `name` next to the project, replacing any existing one. Returns its path. */
export function writeTemplate(
  project: TestProject,
  manifest: Partial<HarnessManifest>,
  tree: HarnessFileTree,
  name = "template",
): string {
  const directory = path.join(project.parent, name);
  fs.rmSync(directory, { recursive: true, force: true });
  writeTree(directory, tree);
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(
    path.join(directory, "probe.template.json"),
    JSON.stringify({ name: "service", version: "1.0.0", ...manifest }),
  );
  return directory;
}

/** Runs the built `probe harness` in the project root, and waits for it to exit. */
export function runHarnessCommand(
  project: TestProject,
  args: ReadonlyArray<string>,
  env: Readonly<Record<string, string>> = {},
): Effect.Effect<ProbeProcessResult> {
  return Effect.promise(() => startProbe(project, ["harness", ...args], env).exited);
}
