import picomatch from "picomatch";
import type { PackageManifest } from "../../project/manifest.ts";
import { getParentPaths } from "../../project/parent-paths.ts";
import { toRelativePath } from "../../project/path-globs.ts";

/** A package of a monorepo. */
export interface WorkspacePackage {
  /** Relative to the working directory, with `/` separators, or `.` for the working directory itself. */
  readonly directory: string;
  /** The absolute path of the same directory. */
  readonly path: string;
  readonly manifest: Pick<PackageManifest, "name" | "dependencyRanges">;
}

/**
 * Returns a predicate for the directories, relative to the workspace root, that `globs` match. A leading `!` excludes.
 */
export function createWorkspaceMatcher(globs: ReadonlyArray<string>): (directory: string) => boolean {
  const compileGlobs = (negated: boolean) =>
    picomatch(
      globs
        .filter((glob) => glob.startsWith("!") === negated)
        .map((glob) => toRelativePath(glob.replace(/^!?\/?/, ""), "/"))
        .filter((glob) => glob !== ""),
      { windows: false },
    );
  const [isIncluded, isExcluded] = [compileGlobs(false), compileGlobs(true)];
  return (directory) => isIncluded(directory) && !isExcluded(directory);
}

/**
 * Returns a function that finds the innermost of `packages` containing a file. The directory `""` contains every file.
 */
export function createPackageFinder<P extends { readonly directory: string }>(
  packages: ReadonlyArray<P>,
): (file: string) => P | undefined {
  const packagesByDirectory = new Map(packages.toReversed().map((entry) => [entry.directory, entry]));
  return (file) =>
    packagesByDirectory.get(getParentPaths(file).findLast((directory) => packagesByDirectory.has(directory)) ?? "");
}

/** Returns a function that lists a package and its direct and transitive dependants, in breadth-first order. */
export function createDependantsFinder<M extends WorkspacePackage>(
  members: ReadonlyArray<M>,
): (member: M) => ReadonlySet<M> {
  const membersByName = Map.groupBy(members, ({ manifest }) => manifest.name);
  const directDependants = new Map(members.map((member): [M, M[]] => [member, []]));
  for (const member of members) {
    for (const [name, range] of member.manifest.dependencyRanges) {
      const alias = /^(?:workspace|npm):(@?[^@]+)@/.exec(range)?.[1];
      const relativePath = /^(?:file:|link:|portal:|(?:workspace:)?(?=\.))(.+)/.exec(range)?.[1];
      const dependencies =
        relativePath === undefined
          ? (membersByName.get(alias ?? name) ?? [])
          : members.filter(({ path }) => toRelativePath(`${member.path}/${relativePath}`, path) === "");
      for (const dependency of dependencies) directDependants.get(dependency)!.push(member);
    }
  }
  return (member) => {
    const visited = new Set([member]);
    for (const next of visited) for (const dependant of directDependants.get(next)!) visited.add(dependant);
    return visited;
  };
}

/**
 * Maps each package to those of `files` that its tests may load. Packages that contain one of `files` come first,
 * dependencies before dependants. A file outside all packages is imported by path, so every package may load it.
 */
export function mapPackagesToLoadableFiles<M extends WorkspacePackage>(
  members: ReadonlyArray<M>,
  files: ReadonlyArray<string>,
): Map<M, Set<string>> {
  const getDependants = createDependantsFinder(members);
  const owners = files.map(createPackageFinder(members));
  const distinctOwners = [...new Set(owners)].filter((owner) => owner !== undefined);
  const dependants = new Map<M | undefined, ReadonlySet<M>>(
    distinctOwners.map((owner) => [owner, getDependants(owner)]),
  );
  // Except in a cycle, a package has more dependants than any of its dependants, so this is a topological order.
  const sortedOwners = distinctOwners.toSorted((a, b) => dependants.get(b)!.size - dependants.get(a)!.size);
  const filesByPackage = new Map(sortedOwners.map((owner) => [owner, new Set<string>()]));
  files.forEach((file, index) => {
    for (const member of dependants.get(owners[index]) ?? members) {
      filesByPackage.getOrInsertComputed(member, () => new Set()).add(file);
    }
  });
  return filesByPackage;
}
