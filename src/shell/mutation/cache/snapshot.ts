import * as fs from "node:fs";
import * as path from "node:path";
import { isPackagePath } from "../../../core/project/path-globs.ts";
import { type ProjectSnapshot, UNSTABLE_DIGEST } from "../../../core/mutation/cache/contents.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { getParentPaths } from "../../../core/project/parent-paths.ts";
import { sumNumbers } from "../../../core/collections/sum.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { isInside, getRelativePath } from "../../platform/paths.ts";
import type { Project } from "../../project/project.ts";
import { type LayoutEntry, computeLayout } from "../../workspace/layout.ts";

/** An installed package above this size is identified by the names and sizes of its files, not by their content. */
const MAX_HASHED_PACKAGE_BYTES = 2 ** 20;

function digestData(data: string | Uint8Array): string {
  return computeSha256(data).slice(0, 24);
}

function digestFile(file: string): string {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? digestData(fs.readFileSync(file)) : "none";
}

/** Digests every file that a copy would hold, except probe's own output. The result does not depend on the project's path. */
export function* takeSnapshot(project: Project, options: MutationRunOptions): Generator<void, Map<string, string>> {
  const { root, cwd } = project;
  const { entries } = yield* computeLayout(
    project,
    root,
    options.copy.map((file) => path.resolve(cwd, file)),
  );
  const reportPrefix = getRelativePath(cwd, path.resolve(cwd, options.out ?? ".probe", "mutation."));

  const digestEntry = (file: string, entry: LayoutEntry): string | undefined => {
    if (entry.kind === "directory" || entry.kind === "text" || /(^|\/)(\.probe|\.bin)\//.test(file)) return undefined;
    if (file.startsWith(reportPrefix) && /^(json|html|md|sarif|xml)$/.test(file.slice(reportPrefix.length)))
      return undefined;
    // The other files that package managers keep in node_modules are specific to the machine.
    if (entry.kind === "file")
      return /(^|\/)node_modules\/\.(?!package-lock\.json)[^/]*$/.test(file) ? undefined : digestFile(entry.source);
    if (isInside(root, entry.target) && !isPackagePath(getRelativePath(root, entry.target)))
      return getRelativePath(root, entry.target) || ".";
    if (!isPackagePath(file)) return digestFile(entry.target);
    return digestFile(path.join(entry.target, file.endsWith("/.pnpm") ? "lock.yaml" : "package.json"));
  };

  // What a verdict may show depends on which files git ignores, and that can change while no file does.
  const isIgnored = (absolutePath: string): boolean => {
    const file = absolutePath.slice(root.length + 1).replaceAll(path.sep, "/");
    return !isPackagePath(file) && [...getParentPaths(file), file].some((entry) => project.ignored?.has(entry));
  };

  const snapshot = new Map<string, string>();
  for (const [absolutePath, entry] of entries) {
    const file = getRelativePath(cwd, absolutePath);
    const digest = digestEntry(file, entry);
    if (digest !== undefined) snapshot.set(file, isIgnored(absolutePath) ? `${digest} ignored` : digest);
    yield;
  }
  return snapshot;
}

/** Returns the directory of the installed package that holds `file`, with a trailing `/`. */
export function findPackagePrefix(file: string): string | undefined {
  return /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+\//.exec(file)?.[0];
}

/** Returns `snapshot` with a digest for each of the installed `packages` that it lacks. */
export function addPackageDigests(
  cwd: string,
  snapshot: ProjectSnapshot,
  packages: ReadonlyArray<string>,
): ProjectSnapshot {
  return new Map([
    ...snapshot,
    ...packages.map((prefix) => [prefix, snapshot.get(prefix) ?? digestPackage(cwd, prefix)] as const),
  ]);
}

function digestPackage(cwd: string, prefix: string): string {
  const listFiles = (directory: string): Array<{ file: string; size: number }> =>
    fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(directory, entry.name);
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : listFiles(file);
      return /\.([cm]?js|json|node|wasm)$/.test(entry.name) ? [{ file, size: fs.lstatSync(file).size }] : [];
    });
  const packageDirectory = path.resolve(cwd, prefix);
  const files = fs.existsSync(packageDirectory) ? listFiles(packageDirectory) : [];
  const isSmall = sumNumbers(files.map(({ size }) => size)) <= MAX_HASHED_PACKAGE_BYTES;
  return digestData(
    files
      .map(({ file, size }) => `${file.slice(packageDirectory.length)} ${isSmall ? digestFile(file) : size}`)
      .toSorted()
      .join(),
  );
}

/** Gives `UNSTABLE_DIGEST` to each file that was written after `startMs`, since tests may have read another version. */
export function markUnstableFiles(cwd: string, snapshot: ProjectSnapshot, startMs: number): Map<string, string> {
  const isWritten = (file: string): boolean =>
    !isPackagePath(file) &&
    (fs.lstatSync(path.resolve(cwd, file), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) >= startMs;
  return new Map([...snapshot].map(([file, digest]) => [file, isWritten(file) ? UNSTABLE_DIGEST : digest]));
}
