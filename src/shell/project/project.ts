import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { listInjectedDirectories } from "../../core/project/manifest.ts";
import { runInBatches, tryFileOperation, readTextIfExists } from "../platform/file-operations.ts";
import { listAncestors, isInside, getRelativePath } from "../platform/paths.ts";
import { listCheckout } from "../platform/git.ts";
import { readManifest, readYaml } from "./manifest.ts";

const MAX_FILE_COUNT = 500_000;

export interface Project {
  /** The real path of the repository or, outside git, of the workspace or package around `cwd`. */
  readonly root: string;
  /** The real path of probe's working directory. */
  readonly cwd: string;
  /** Regular files under `cwd`, relative to it with `/`, sorted. None is ignored, installed or in a submodule. */
  readonly files: ReadonlyArray<string>;
  /** The files and whole directories that git ignores, relative to `root`. `undefined` outside a checkout. */
  readonly ignored: ReadonlySet<string> | undefined;
  /** Maps the real path of each workspace package that pnpm injected as a duplicate to its source directory. */
  readonly injected?: ReadonlyMap<string, string>;
}

/**
 * Finds the project that contains `directory`. A git-ignored directory is treated as being outside git. Fails if git
 * fails inside a checkout, or if there are more than `maxFileCount` files.
 */
export function locateProject(directory: string, maxFileCount = MAX_FILE_COUNT): Effect.Effect<Project, ProbeError> {
  return Effect.flatMap(listProject(directory, maxFileCount), (project) =>
    Effect.map(readInjectedPackages(project), (injected) => (injected.size > 0 ? { ...project, injected } : project)),
  );
}

const listProject = Effect.fn("listProject")(function* (
  directory: string,
  maxFileCount: number,
): Effect.fn.Return<Project, ProbeError> {
  const cwd = yield* tryFileOperation(`open ${directory}`, () => fs.realpathSync.native(directory));
  const root = listAncestors(cwd).find((ancestor) => fs.existsSync(path.join(ancestor, ".git")));
  if (root === undefined) return yield* listProjectOutsideGit(cwd, listAncestors(cwd), maxFileCount);
  const { listed, ignored } = yield* listCheckout(root);
  const ignoredAncestor = ignored.map((entry) => path.join(root, entry)).find((entry) => isInside(entry, cwd));
  if (ignoredAncestor !== undefined) {
    return yield* listProjectOutsideGit(
      cwd,
      listAncestors(cwd).filter((ancestor) => isInside(ignoredAncestor, ancestor)),
      maxFileCount,
    );
  }
  if (listed.length > maxFileCount) return yield* createTooManyFilesError(root, maxFileCount);
  const prefix = cwd === root ? "" : `${getRelativePath(root, cwd)}/`;
  const files = yield* tryFileOperation(`list the files of ${cwd}`, () =>
    listed
      .filter((file) => file.startsWith(prefix))
      .map((file) => file.slice(prefix.length))
      .filter((file) => fs.lstatSync(`${cwd}/${file}`, { throwIfNoEntry: false })?.isFile()),
  );
  return { root, cwd, files: files.toSorted(), ignored: new Set(ignored) };
});

/** `.modules.yaml` is large, so it is parsed only if `injectedDeps` is not empty. */
function readInjectedPackages({ root, cwd }: Project): Effect.Effect<Map<string, string>, ProbeError> {
  return Effect.gen(function* () {
    const injected = new Map<string, string>();
    for (const installRoot of listAncestors(cwd).filter((ancestor) => isInside(root, ancestor))) {
      const file = path.join(installRoot, "node_modules", ".modules.yaml");
      const text = yield* tryFileOperation(`read ${file}`, () => readTextIfExists(file));
      if (!/injectedDeps"?:\s*(?!\{\s*\})\S/.test(text ?? "")) continue;
      for (const [duplicate, source] of listInjectedDirectories(yield* readYaml(file))) {
        injected.set(path.resolve(installRoot, duplicate), path.resolve(installRoot, source));
      }
    }
    return injected;
  });
}

/**
 * Fails if the project uses Yarn Plug'n'Play, whose archived dependencies a runner started by plain Node cannot load.
 */
export function failIfPlugAndPlay({ root, cwd }: Project): Effect.Effect<void, ProbeError> {
  const loader = listAncestors(cwd)
    .filter((ancestor) => isInside(root, ancestor))
    .flatMap((ancestor) => [path.join(ancestor, ".pnp.cjs"), path.join(ancestor, ".pnp.js")])
    .find((file) => fs.existsSync(file));
  if (loader === undefined) return Effect.void;
  return new ProbeError({
    code: "plug-and-play",
    message: `Cannot run the tests: ${getRelativePath(cwd, loader)} shows an install with Plug'n'Play, and probe needs node_modules`,
    next: "Set `nodeLinker: node-modules` in .yarnrc.yml, then run `yarn install`.",
  });
}

/** Chooses the root from `candidates`, which are ordered from `cwd` upwards. */
function listProjectOutsideGit(
  cwd: string,
  candidates: ReadonlyArray<string>,
  maxFileCount: number,
): Effect.Effect<Project, ProbeError> {
  return Effect.gen(function* () {
    const workspace = yield* Effect.findFirst(candidates, isWorkspaceRoot);
    const root =
      workspace._tag === "Some"
        ? workspace.value
        : (candidates.find((ancestor) => fs.existsSync(path.join(ancestor, "package.json"))) ?? cwd);
    const files: string[] = [];
    yield* runInBatches(`list the files of ${cwd}`, collectFiles(cwd, "", files, maxFileCount));
    if (files.length > maxFileCount) return yield* createTooManyFilesError(cwd, maxFileCount);
    return { root, cwd, files: files.toSorted(), ignored: undefined };
  });
}

function createTooManyFilesError(directory: string, maxFileCount: number): ProbeError {
  return new ProbeError({
    code: "too-many-files",
    message: `Cannot take ${directory} as the project: it has more than the limit of ${maxFileCount.toLocaleString("en")} files`,
    next: "Run probe in the project's own directory, or add unrelated files to .gitignore.",
  });
}

/** Returns true if `directory` is the root of an npm, pnpm or Yarn workspace. */
export function isWorkspaceRoot(directory: string): Effect.Effect<boolean, ProbeError> {
  if (fs.existsSync(path.join(directory, "pnpm-workspace.yaml"))) return Effect.succeed(true);
  return Effect.map(readManifest(directory), (manifest) => manifest?.hasWorkspaces === true);
}

function* collectFiles(cwd: string, prefix: string, files: string[], maxFileCount: number): Generator<void, void> {
  for (const entry of fs.readdirSync(path.join(cwd, prefix), { withFileTypes: true })) {
    if (files.length > maxFileCount) return;
    const file = prefix + entry.name;
    if (/(^|\/)(node_modules|\.git|\.probe\/local)$/.test(file)) continue;
    if (entry.isDirectory()) yield* collectFiles(cwd, `${file}/`, files, maxFileCount);
    else if (entry.isFile()) files.push(file);
  }
  yield;
}
