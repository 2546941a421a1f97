// Maps paths and symlinks of the project to their counterparts in the copy.
import * as fs from "node:fs";
import * as path from "node:path";
import { listAncestors, isInside } from "../platform/paths.ts";
import type { WorkspaceLayout } from "./layout.ts";

export function addParentDirectories({ root, entries }: WorkspaceLayout, file: string): void {
  for (const parent of listAncestors(path.dirname(file)).toReversed()) {
    if (isInside(root, parent)) entries.set(parent, { kind: "directory" });
  }
}

/** Retargets a symlink into the project at the copy, and omits one that points to an ancestor of the project. */
export function addLink(layout: WorkspaceLayout, link: string, destination: string): void {
  const target = fs.existsSync(link)
    ? fs.realpathSync.native(link)
    : path.resolve(path.dirname(link), fs.readlinkSync(link));
  const copy = mapIntoCopy(layout, target);
  if (copy !== undefined || !isInside(target, layout.project.root)) {
    layout.entries.set(destination, { kind: "link", target: copy ?? target });
  }
}

/** Returns the path in the copy that corresponds to `realPath`, or `undefined` if there is none. */
export function mapIntoCopy({ project, root, movedPackages }: WorkspaceLayout, realPath: string): string | undefined {
  const sourcePath = project.injected?.get(realPath) ?? realPath;
  return isInside(project.root, sourcePath)
    ? path.join(root, path.relative(project.root, sourcePath))
    : movedPackages.get(sourcePath);
}

export function isDirectory(entry: string): boolean {
  return fs.statSync(entry, { throwIfNoEntry: false })?.isDirectory() === true;
}
