import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { MutateConfig } from "../../core/config/config.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { type PackageManifest, getWorkspaceGlobs } from "../../core/project/manifest.ts";
import { type WorkspacePackage, createWorkspaceMatcher } from "../../core/mutation/monorepo/packages.ts";
import { hasRootSuite } from "../../core/mutation/monorepo/root-suite.ts";
import { isTestCode } from "../../core/project/source-files.ts";
import { addPackageToError } from "../../core/mutation/monorepo/untested-packages.ts";
import { loadConfig } from "./config.ts";
import { readManifest, readYaml } from "./manifest.ts";
import { listAncestors, isInside, getRelativePath } from "../platform/paths.ts";
import { isWorkspaceRoot, locateProject, type Project } from "./project.ts";

export interface MonorepoPackage extends WorkspacePackage {
  readonly manifest: PackageManifest;
  /** Whether the package is in a subdirectory of `cwd`. Other packages only contribute transitive dependencies. */
  readonly isUnderCwd: boolean;
  /** The package's own configuration, with paths relative to its directory. */
  readonly config: MutateConfig;
}

export interface Monorepo {
  readonly packages: ReadonlyArray<MonorepoPackage>;
  /** The nearest package at or above `cwd`, unless its test script only delegates to the other packages. */
  readonly root: MonorepoPackage | undefined;
}

/**
 * Returns the monorepo that has packages under `project.cwd`, if any. Its packages are the workspace members or, if
 * `cwd` is in no package, all packages that are not test fixtures.
 */
export const findMonorepo = Effect.fn("findMonorepo")(function* (
  project: Project,
): Effect.fn.Return<Monorepo | undefined, ProbeError> {
  const { cwd } = project;
  const projectAncestors = listAncestors(cwd).filter((ancestor) => isInside(project.root, ancestor));
  const [nearestPackage] = yield* readPackages(cwd, projectAncestors);
  const workspace = yield* Effect.findFirst(projectAncestors, isWorkspaceRoot);
  if (workspace._tag === "None" && nearestPackage !== undefined) return undefined;

  const workspaceRoot = workspace._tag === "Some" ? workspace.value : cwd;
  const isMember =
    workspace._tag === "Some"
      ? createWorkspaceMatcher(yield* readWorkspaceGlobs(workspaceRoot))
      : (directory: string) => !isTestCode(`${directory}/`);
  const listMemberDirectories = ({ cwd: baseDirectory, files }: Project): string[] =>
    files
      .filter((file) => file.endsWith("/package.json") && !/(^|\/)node_modules\//.test(file))
      .map((file) => path.join(baseDirectory, path.dirname(file)))
      .filter((directory) => isMember(getRelativePath(workspaceRoot, directory)));
  if (listMemberDirectories(project).length === 0) return undefined;

  const members = listMemberDirectories(workspaceRoot === cwd ? project : yield* locateProject(workspaceRoot));
  const packages = yield* readPackages(
    cwd,
    members.filter((directory) => directory !== nearestPackage?.path),
  );
  const scripts = packages.filter(({ isUnderCwd }) => isUnderCwd).map(({ manifest }) => manifest.scripts);
  const root =
    nearestPackage !== undefined && hasRootSuite(nearestPackage.manifest.scripts, scripts) ? nearestPackage : undefined;
  return { packages: nearestPackage === undefined ? packages : [...packages, nearestPackage], root };
});

function readPackages(cwd: string, directories: ReadonlyArray<string>): Effect.Effect<MonorepoPackage[], ProbeError> {
  return Effect.gen(function* () {
    const packages: MonorepoPackage[] = [];
    for (const packagePath of directories) {
      const manifest = yield* readManifest(packagePath);
      if (manifest === undefined) continue;
      const directory = getRelativePath(cwd, packagePath) || ".";
      const isUnderCwd = packagePath !== cwd && isInside(cwd, packagePath);
      const { mutate = {} } = isUnderCwd
        ? yield* Effect.mapError(loadConfig(packagePath, cwd), addPackageToError(directory))
        : {};
      packages.push({ directory, path: packagePath, manifest, isUnderCwd, config: mutate });
    }
    return packages;
  });
}

/** pnpm ignores `workspaces` in `package.json`, but `pnpm-workspace.yaml` may contain only settings. */
function readWorkspaceGlobs(workspaceRoot: string): Effect.Effect<ReadonlyArray<string>, ProbeError> {
  return Effect.gen(function* () {
    const globs = getWorkspaceGlobs(yield* readYaml(path.join(workspaceRoot, "pnpm-workspace.yaml")));
    return globs.length > 0 ? globs : ((yield* readManifest(workspaceRoot))?.workspaces ?? []);
  });
}
