// Adds installed packages to the layout of a copy, as links, mounts or copies.
import * as fs from "node:fs";
import * as path from "node:path";
import type { PackageLayout } from "../../core/sandbox/package-layout.ts";
import { isCacheDirectoryName } from "../../core/sandbox/protocol.ts";
import { isInside } from "../platform/paths.ts";
import { addLink, addParentDirectories, isDirectory } from "./layout-paths.ts";
import type { WorkspaceLayout } from "./layout.ts";

export type PackageMode = PackageLayout["mode"];

/** Adds an untracked `node_modules`. One that lies outside the project resolves from there, so its packages are linked. */
export function* addInstalledPackages(
  layout: WorkspaceLayout,
  source: string,
  destination: string,
  requestedMode: PackageMode,
): Generator<void, void> {
  const realPath = fs.realpathSync.native(source);
  const isInternal = isInside(layout.project.root, realPath);
  if (isInternal && realPath !== source) return addLink(layout, source, destination);
  layout.modulesDirectories.push(destination);
  const mode = isInternal ? requestedMode : "link";
  const directoryCount = yield* addModules(layout, source, destination, mode);
  if (mode !== "mount" || directoryCount === 0) return;
  layout.mounts.push({ source, destination, hiddenNames: fs.readdirSync(source).filter(isCacheDirectoryName) });
}

/**
 * Adds a `node_modules`, or a scope, store or `.bin` in one, as a real directory. Returns how many packages it holds as
 * directories. In the mode `mount` those get no entry, since the mount shows them.
 */
export function* addModules(
  layout: WorkspaceLayout,
  directory: string,
  destination: string,
  mode: PackageMode,
): Generator<void, number> {
  const realPath = fs.realpathSync.native(directory);
  let directoryCount = 0;
  layout.entries.set(destination, { kind: "directory" });
  for (const child of fs.readdirSync(realPath, { withFileTypes: true })) {
    const { name } = child;
    if (isCacheDirectoryName(name)) continue;
    const source = realPath + path.sep + name;
    const destinationPath = destination + path.sep + name;
    if (/^(\.bin$|node_modules$|@[^+]*$)/.test(name) && isDirectory(source)) {
      directoryCount += yield* addModules(layout, source, destinationPath, child.isDirectory() ? mode : "link");
    } else if (child.isFile()) {
      layout.entries.set(destinationPath, { kind: "file", source });
    } else if (child.isSymbolicLink() || layout.project.injected?.has(source)) {
      addLink(layout, source, destinationPath);
      if (isDirectory(source)) registerPackageLink(layout, fs.realpathSync.native(source), destinationPath, mode);
    } else if (child.isDirectory()) {
      directoryCount++;
      if (mode === "copy") yield* addPackageTree(layout, source, destinationPath);
      if (mode !== "link") continue;
      layout.entries.set(destinationPath, { kind: "link", target: source });
      registerPackageLink(layout, source, destinationPath, mode);
    }
  }
  return directoryCount;
}

function registerPackageLink(layout: WorkspaceLayout, realPath: string, link: string, mode: PackageMode): void {
  const { project } = layout;
  const isInternal = isInside(project.root, realPath);
  const isInstalled = realPath.includes(`${path.sep}node_modules${path.sep}`, isInternal ? project.root.length : 0);
  if (isInternal && (!isInstalled || project.injected?.has(realPath))) layout.workspacePackages.add(realPath);
  else if (isInstalled && (!isInternal || mode === "link")) layout.linkedPackages.getOrInsert(realPath, []).push(link);
}

/** Adds an installed directory with everything in it. */
export function* addPackageTree(
  layout: WorkspaceLayout,
  directory: string,
  destination: string,
): Generator<void, void> {
  layout.entries.set(destination, { kind: "directory" });
  for (const child of fs.readdirSync(directory, { withFileTypes: true })) {
    const [source, destinationPath] = [path.join(directory, child.name), path.join(destination, child.name)];
    if (child.isSymbolicLink() || layout.project.injected?.has(source)) addLink(layout, source, destinationPath);
    else if (child.isDirectory()) yield* addPackageTree(layout, source, destinationPath);
    else if (child.isFile()) layout.entries.set(destinationPath, { kind: "file", source });
  }
  yield;
}

/** Covers a duplicate of a workspace package, which a mount would show unmutated, with a link to the package's copy. */
export function redirectInjectedPackage(layout: WorkspaceLayout, duplicate: string): void {
  if (!layout.mounts.some(({ source }) => isInside(source, duplicate)) || !isDirectory(duplicate)) return;
  const destination = path.join(layout.root, path.relative(layout.project.root, duplicate));
  addParentDirectories(layout, destination);
  addLink(layout, duplicate, destination);
}
