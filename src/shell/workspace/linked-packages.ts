import * as fs from "node:fs";
import * as path from "node:path";
import { parsePackageManifest } from "../../core/project/manifest.ts";
import { listAncestors, isInside } from "../platform/paths.ts";
import { addModules, addPackageTree } from "./layout-packages.ts";
import { mapIntoCopy } from "./layout-paths.ts";
import type { WorkspaceLayout } from "./layout.ts";

/** A top-level package, or an entry of a store such as `.pnpm`, with all that is nested in it. */
const INSTALL_UNIT =
  /^.*?[\\/]node_modules[\\/](\.[^\\/]+[\\/][^\\/]+(?=[\\/]node_modules[\\/])|(@[^\\/]+[\\/])?[^\\/]+)/;

/**
 * Replaces the links to `copiedPackages` with copies. Node resolves the imports of a linked package from its real
 * directory, so it also copies each package that depends on a copied one or on one of the project's own.
 */
export function* copyLinkedPackages(
  layout: WorkspaceLayout,
  copiedPackages: ReadonlyArray<string>,
): Generator<void, void> {
  const { project, linkedPackages, workspacePackages } = layout;
  if (linkedPackages.size === 0 || copiedPackages.length + workspacePackages.size === 0) return;
  const dependencies = new Map<string, Map<string, string>>();
  const dependents = new Map<string, string[]>();
  // A set's iterator also visits what is added meanwhile.
  const discovered = new Set(linkedPackages.keys());
  for (const directory of discovered) {
    dependencies.set(directory, resolveDependencies(directory));
    for (const dependency of dependencies.get(directory)!.values()) {
      dependents.getOrInsert(dependency, []).push(directory);
      if (!workspacePackages.has(dependency)) discovered.add(dependency);
    }
    yield;
  }
  const affected = new Set([...copiedPackages, ...workspacePackages]);
  for (const directory of affected) for (const dependent of dependents.get(directory) ?? []) affected.add(dependent);

  const installed = [...affected].filter((directory) => !workspacePackages.has(directory));
  const internal = installed.filter((directory) => isInside(project.root, directory));
  for (const unit of new Set(internal.flatMap((directory) => findInstallUnit(project.root, directory) ?? []))) {
    yield* copyInstallUnit(layout, unit);
  }
  const external = installed.filter((directory) => !isInside(project.root, directory) && linkedPackages.has(directory));
  for (const directory of external) layout.movedPackages.set(directory, linkedPackages.get(directory)![0]!);
  for (const directory of external) yield* copyExternalPackage(layout, directory, dependencies.get(directory)!);
}

function findInstallUnit(root: string, directory: string): string | undefined {
  const unit = INSTALL_UNIT.exec(directory.slice(root.length))?.[0];
  return unit && root + unit;
}

function* copyInstallUnit(layout: WorkspaceLayout, unit: string): Generator<void, void> {
  const destination = mapIntoCopy(layout, unit)!;
  const store = path.dirname(destination);
  if (layout.entries.get(store)?.kind === "link") yield* addModules(layout, path.dirname(unit), store, "link");
  if (layout.entries.get(destination)?.kind === "link") yield* addPackageTree(layout, unit, destination);
}

/** A package outside the project takes the position of its first link, and gets a link for each dependency. */
function* copyExternalPackage(
  layout: WorkspaceLayout,
  directory: string,
  dependencies: ReadonlyMap<string, string>,
): Generator<void, void> {
  const { entries } = layout;
  const [destination, ...otherLinks] = layout.linkedPackages.get(directory)!;
  for (const link of otherLinks) entries.set(link, { kind: "link", target: destination! });
  yield* addPackageTree(layout, directory, destination!);
  for (const [name, dependency] of dependencies) {
    const link = path.join(destination!, "node_modules", name);
    if (entries.has(link)) continue;
    entries.set(path.join(destination!, "node_modules"), { kind: "directory" });
    entries.set(path.dirname(link), { kind: "directory" });
    entries.set(link, { kind: "link", target: mapIntoCopy(layout, dependency) ?? dependency });
  }
}

/** Returns the real directory of each installed dependency of the package in `directory`, by name. */
function resolveDependencies(directory: string): Map<string, string> {
  const searchPaths = listAncestors(directory).map((parent) => path.join(parent, "node_modules"));
  return new Map(
    readDependencyNames(directory).flatMap((name) => {
      const found = searchPaths.map((modules) => path.join(modules, name)).find((file) => fs.existsSync(file));
      return found === undefined ? [] : [[name, fs.realpathSync.native(found)]];
    }),
  );
}

/** A package whose manifest cannot be read has no known dependency. */
function readDependencyNames(directory: string): string[] {
  try {
    const json: object = JSON.parse(fs.readFileSync(path.join(directory, "package.json"), "utf8"));
    return parsePackageManifest({ ...json, devDependencies: undefined }).dependencyRanges.map(([name]) => name);
  } catch {
    return [];
  }
}
