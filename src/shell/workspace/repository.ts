import * as fs from "node:fs";
import * as path from "node:path";
import { readTextIfExists } from "../platform/file-operations.ts";
import type { LayoutEntry } from "./layout.ts";

/**
 * Returns the entries of a `.git` directory for `copy`. It has its own HEAD, index and refs, and reads the objects of
 * `checkout` through `alternates`. It has no remotes or hooks, so git commands in it cannot change the original.
 */
export function createRepositoryEntries(checkout: string, copy: string): Map<string, LayoutEntry> {
  const { own: worktreeGitDirectory, common: commonGitDirectory } = findGitDirectories(checkout);
  const entries = new Map<string, LayoutEntry>();
  const resolveGitPath = (name: string) => path.join(copy, ".git", name);
  const addGitEntry = (sourceDirectory: string, name: string): void => {
    const source = path.join(sourceDirectory, name);
    const stats = fs.statSync(source, { throwIfNoEntry: false });
    if (stats?.isFile()) entries.set(resolveGitPath(name), { kind: "file", source });
    if (!stats?.isDirectory()) return;
    entries.set(resolveGitPath(name), { kind: "directory" });
    for (const child of fs.readdirSync(source)) addGitEntry(sourceDirectory, path.join(name, child));
  };
  for (const name of ["", "objects", "objects/info", "info"]) entries.set(resolveGitPath(name), { kind: "directory" });
  for (const name of ["refs", "packed-refs", "reftable", "shallow", "info/exclude"])
    addGitEntry(commonGitDirectory, name);
  for (const name of fs.readdirSync(worktreeGitDirectory))
    if (/^(HEAD|index|sharedindex\.\w+)$/.test(name)) addGitEntry(worktreeGitDirectory, name);
  entries.set(resolveGitPath("objects/info/alternates"), {
    kind: "text",
    text: `${path.join(commonGitDirectory, "objects")}\n`,
  });
  entries.set(resolveGitPath("config"), {
    kind: "text",
    text: extractStorageConfig(readTextIfExists(path.join(commonGitDirectory, "config")) ?? ""),
  });
  return entries;
}

/** Returns the git directories of `checkout`. In a linked worktree or a submodule, `.git` is a file with the path. */
export function findGitDirectories(checkout: string): { own: string; common: string } {
  const dotGit = path.join(checkout, ".git");
  const worktreeGitDirectory = fs.statSync(dotGit).isDirectory()
    ? dotGit
    : path.resolve(checkout, fs.readFileSync(dotGit, "utf8").replace("gitdir:", "").trim());
  return {
    own: worktreeGitDirectory,
    common: path.resolve(
      worktreeGitDirectory,
      readTextIfExists(path.join(worktreeGitDirectory, "commondir"))?.trim() ?? "",
    ),
  };
}

/** Returns a git configuration with only the object format and ref storage settings of `config`. */
function extractStorageConfig(config: string): string {
  const extensions = config.match(/^[ \t]*(objectformat|refstorage)[ \t]*=.*$/gim) ?? [];
  return ["[core]", "\trepositoryformatversion = 1", "[extensions]", ...extensions, ""].join("\n");
}
