import * as fs from "node:fs";
import * as path from "node:path";
import type { PackageMount } from "../../core/sandbox/protocol.ts";
import { listAncestors, isInside, getRelativePath } from "../platform/paths.ts";
import type { Project } from "../project/project.ts";
import { isProbeTempDirectory } from "../platform/temp-directory.ts";
import { addInstalledPackages, addModules, type PackageMode, redirectInjectedPackage } from "./layout-packages.ts";
import { addLink, addParentDirectories, isDirectory } from "./layout-paths.ts";

/** A git-ignored file or directory above this size is not copied. */
const MAX_IGNORED_ENTRY_BYTES = 50 * 1024 * 1024;

/** Describes how to create one entry of a copy. */
export type LayoutEntry =
  | { readonly kind: "directory" }
  | { readonly kind: "file"; readonly source: string }
  | { readonly kind: "text"; readonly text: string; readonly executable?: boolean }
  | { readonly kind: "link"; readonly target: string };

export interface WorkspaceLayout {
  readonly project: Project;
  /** The copy of the project's root. */
  readonly root: string;
  /** Keyed by absolute path in the copy. A directory precedes its contents. */
  readonly entries: Map<string, LayoutEntry>;
  /** The omitted paths that `--copy` can add, relative to the project's `cwd`. */
  readonly withheldFiles: string[];
  readonly modulesDirectories: string[];
  readonly mounts: PackageMount[];
  /** The links in the copy that lead to each installed package, by the package's real path. */
  readonly linkedPackages: Map<string, string[]>;
  /** The real paths of the project's own packages that a `node_modules` links to. */
  readonly workspacePackages: Set<string>;
  /** Where each package from outside the project has been copied to, by its real path. */
  readonly movedPackages: Map<string, string>;
}

interface LayoutContext extends WorkspaceLayout {
  /** Absolute paths that are copied regardless of name or size. */
  readonly requestedPaths: ReadonlyArray<string>;
  readonly mode: PackageMode;
}

/** Computes the entries of a copy of `project` at `root`. Writes nothing. */
export function* computeLayout(
  project: Project,
  root: string,
  requestedPaths: ReadonlyArray<string>,
  mode: PackageMode = "link",
): Generator<void, WorkspaceLayout> {
  const packages = {
    modulesDirectories: [],
    mounts: [],
    linkedPackages: new Map(),
    workspacePackages: new Set<string>(),
    movedPackages: new Map(),
  };
  const context: LayoutContext = {
    project,
    root,
    requestedPaths,
    mode,
    entries: new Map(),
    withheldFiles: [],
    ...packages,
  };
  context.entries.set(path.dirname(root), { kind: "directory" });
  // Node also resolves packages in ancestors of the project. The nearest one with a given name takes precedence.
  for (const ancestor of listAncestors(project.root).slice(1).toReversed()) {
    const modulesDirectory = path.join(ancestor, "node_modules");
    if (fs.existsSync(modulesDirectory))
      yield* addModules(context, modulesDirectory, path.join(path.dirname(root), "node_modules"), "link");
  }
  yield* addDirectory(context, "", false);
  for (const duplicate of project.injected?.keys() ?? []) redirectInjectedPackage(context, duplicate);
  return context;
}

/** Returns true if `name` is that of a dotenv file, which may contain secrets. */
export function isDotenv(name: string): boolean {
  return name.startsWith(".env");
}

function* addDirectory(context: LayoutContext, prefix: string, isInIgnoredDirectory: boolean): Generator<void, void> {
  const { project, root, entries } = context;
  const directory = path.resolve(project.root, prefix);
  const copiedDirectory = path.resolve(root, prefix);
  const children = fs.readdirSync(directory, { withFileTypes: true });
  // TMPDIR may be inside the project and contain other copies.
  if (isProbeTempDirectory(directory, children)) return;
  // Git does not list the contents of a submodule, or anything outside a checkout.
  const isUnknownToGit =
    isInIgnoredDirectory ||
    project.ignored === undefined ||
    (prefix !== "" && children.some(({ name }) => name === ".git"));
  entries.set(copiedDirectory, { kind: "directory" });
  for (const child of children) {
    const { name } = child;
    if (name === ".git" || (name === "local" && path.basename(directory) === ".probe")) continue;
    const source = directory + path.sep + name;
    const destination = copiedDirectory + path.sep + name;
    const isIgnored = project.ignored?.has(prefix + name) === true;
    const isUntracked = isIgnored || isUnknownToGit;
    if (name === "node_modules" && isUntracked && isDirectory(source)) {
      yield* addInstalledPackages(context, source, destination, context.mode);
    } else if (
      ((isUntracked && isDotenv(name) && !child.isDirectory()) ||
        (isIgnored && !isInIgnoredDirectory && exceedsSizeLimit(source))) &&
      !context.requestedPaths.some((requestedPath) => isInside(requestedPath, source))
    ) {
      if (child.isDirectory()) yield* addRequestedDescendants(context, source);
      context.withheldFiles.push(getRelativePath(project.cwd, source));
    } else if (child.isDirectory()) {
      yield* addDirectory(context, `${prefix}${name}/`, isUntracked);
    } else if (child.isFile()) {
      entries.set(destination, { kind: "file", source });
    } else if (child.isSymbolicLink()) {
      addLink(context, source, destination);
    }
  }
  yield;
}

/** Adds the requested paths under `directory`, which is otherwise omitted. */
function* addRequestedDescendants(context: LayoutContext, directory: string): Generator<void, void> {
  for (const source of context.requestedPaths.filter((requestedPath) => isInside(directory, requestedPath))) {
    const file = getRelativePath(context.project.root, source);
    const destination = path.join(context.root, file);
    addParentDirectories(context, destination);
    if (isDirectory(source)) yield* addDirectory(context, `${file}/`, true);
    else context.entries.set(destination, { kind: "file", source });
  }
}

/** Stops at `MAX_IGNORED_ENTRY_BYTES`. Skips `node_modules`, because installed packages are linked. */
function exceedsSizeLimit(entry: string): boolean {
  const pending = [entry];
  let totalBytes = 0;
  for (let next = pending.pop(); next !== undefined && totalBytes <= MAX_IGNORED_ENTRY_BYTES; next = pending.pop()) {
    const stats = fs.lstatSync(next, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) totalBytes += stats?.size ?? 0;
    else for (const name of fs.readdirSync(next)) if (name !== "node_modules") pending.push(`${next}/${name}`);
  }
  return totalBytes > MAX_IGNORED_ENTRY_BYTES;
}
