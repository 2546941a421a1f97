import * as fs from "node:fs";
import * as path from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { createTestProcessEnvironment } from "../../core/project/environment.ts";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { parseDotenvValues } from "../../core/secrets/mask.ts";
import type { WithheldInputs } from "../../core/mutation/cold/cold-run.ts";
import type { GuardEvent } from "../../core/sandbox/protocol.ts";
import { runInBatches, tryFileOperation, readTextIfExists } from "../platform/file-operations.ts";
import { listAncestors, isInside } from "../platform/paths.ts";
import type { Project } from "../project/project.ts";
import type { Confinement } from "../platform/confinement.ts";
import { getSecretTracker } from "../secrets/tracker.ts";
import { scopedTempDirectory } from "../platform/temp-directory.ts";
import { removeTree } from "../platform/file-tree.ts";
import { copyLinkedPackages } from "./linked-packages.ts";
import { checkGuardEvents, CopyIsolation, listProtectedPaths } from "./isolation.ts";
import { mapIntoCopy } from "./layout-paths.ts";
import { type LayoutEntry, isDotenv, computeLayout } from "./layout.ts";
import { createRepositoryEntries } from "./repository.ts";
import { createTree, writeTreeFile, restoreTree, resetTree, preserveCurrentChanges } from "./tree.ts";

export interface CopyOptions {
  /** Paths, relative to the project's `cwd`, that the copy would otherwise leave out. */
  readonly copy: ReadonlyArray<string>;
  /** Names of environment variables that tests receive in addition to the allow-list. */
  readonly env: ReadonlyArray<string>;
  /** File contents that replace or add to the project's files, by path relative to `cwd`. */
  readonly overlay?: ReadonlyMap<string, string>;
}

/** A temporary copy of a project. All paths are absolute and real. */
export interface Workspace {
  /** The copy of the project's `root`. */
  readonly root: string;
  /** The copy of the project's `cwd`. */
  readonly cwd: string;
  /** The project's `cwd` itself. */
  readonly originalCwd: string;
  /** A directory for probe's own files outside the copied tree, with a path short enough for a Unix socket. */
  readonly stateDirectory: string;
  /** The home and temporary directories of the tests. */
  readonly scratchDirectories: ReadonlyArray<string>;
  /** The complete environment of the tests. */
  readonly env: Record<string, string>;
  /** Lists the files (relative to `cwd`) and variables that tests do not get. The first call scans the project. */
  readonly describeWithheld: () => WithheldInputs;
  /** Values to mask in all output. */
  readonly secrets: ReadonlyArray<string>;
  /** The limits for an unmutated command in the copy. */
  readonly confinement: Confinement | undefined;
  /** Takes the guard's events of a run, and fails if an unmutated one reached the original project. */
  readonly checkGuardEvents: (events: ReadonlyArray<GuardEvent>, mutated: boolean) => Effect.Effect<void, ProbeError>;
  /** Returns the real path that the installed package at `directory` has for commands in the copy. */
  readonly mapPackageDirectory: (directory: string) => string;
  /** Returns where probe itself, which does not see the mounts, can read the package at `directory` of the copy. */
  readonly findPackageSource: (directory: string) => string;
  /** Writes a file of the copy, named relative to `cwd`. */
  readonly writeFile: (
    file: string,
    text: string,
    options?: { readonly executable: boolean },
  ) => Effect.Effect<void, ProbeError>;
  /** Makes `restore` keep all additions and changes so far, such as the output of a global set-up. */
  readonly preserveCurrentChanges: () => Effect.Effect<void, ProbeError>;
  /** Reverts the tree to the copied files plus those from `writeFile`, and empties `scratchDirectories`. */
  readonly restore: () => Effect.Effect<void, ProbeError>;
}

export interface ResettableCopy {
  readonly workspace: Workspace;
  /** Reverts the workspace to its initial state. No process may be running in it. */
  readonly reset: Effect.Effect<void, ProbeError>;
}

/** Supplies the copies of a project in which a job runs tests. */
export interface WorkspaceFactory {
  /** Returns a copy of `project` that the caller owns until the scope closes. */
  readonly create: (project: Project, options: CopyOptions) => Effect.Effect<Workspace, ProbeError, Scope.Scope>;
}

/** The `WorkspaceFactory` service. Its default makes a new copy for each call, and a layer can replace or wrap it. */
export const WorkspaceFactory = Context.Reference<WorkspaceFactory>("probe/WorkspaceFactory", {
  defaultValue: () => ({
    create: (project, options) => Effect.map(createCopy(project, options), ({ workspace }) => workspace),
  }),
});

/** Returns a copy of `project` from the current `WorkspaceFactory`. */
export function copyProject(project: Project, options: CopyOptions): Effect.Effect<Workspace, ProbeError, Scope.Scope> {
  return WorkspaceFactory.use((factory) => factory.create(project, options));
}

/** Copies `project` into a temporary directory, which is removed when the scope closes or as soon as copying fails. */
export function createCopy(
  project: Project,
  options: CopyOptions,
): Effect.Effect<ResettableCopy, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const scope = yield* Scope.fork(yield* Effect.scope);
    return yield* populateCopy(project, options).pipe(
      Scope.provide(scope),
      Effect.onError((cause) => Scope.close(scope, Exit.failCause(cause))),
    );
  });
}

const populateCopy = Effect.fn("populateCopy")(function* (
  project: Project,
  options: CopyOptions,
): Effect.fn.Return<ResettableCopy, ProbeError, Scope.Scope> {
  const requestedPaths = yield* Effect.forEach(options.copy, (file) => resolveRequestedPath(project, file));
  const parentDirectory = yield* scopedTempDirectory;
  const root = path.join(parentDirectory, "copy", path.basename(project.root) || "root");
  const cwd = path.join(root, path.relative(project.root, project.cwd));
  const [stateDirectory, homeDirectory, tempDirectory] = [
    path.join(parentDirectory, "state"),
    path.join(parentDirectory, "home"),
    path.join(parentDirectory, "tmp"),
  ];

  const action = `copy ${project.root}`;
  const isolation = yield* CopyIsolation;
  const layout = yield* runInBatches(action, computeLayout(project, root, requestedPaths, isolation.packages.mode));
  yield* runInBatches(action, copyLinkedPackages(layout, isolation.packages.copiedPackages));
  const { entries, mounts, withheldFiles: files } = layout;
  const dotenvSecrets = yield* tryFileOperation(action, () => {
    fs.mkdirSync(stateDirectory);
    for (const scratchDirectory of [homeDirectory, tempDirectory]) entries.set(scratchDirectory, { kind: "directory" });
    if (project.ignored !== undefined) {
      for (const [entryPath, entry] of createRepositoryEntries(project.root, root)) entries.set(entryPath, entry);
    }
    for (const [file, text] of options.overlay ?? []) {
      const [entryPath, ...directories] = listAncestors(path.resolve(cwd, file)).filter((ancestor) =>
        isInside(root, ancestor),
      );
      for (const ancestor of directories.toReversed())
        if (!entries.has(ancestor)) entries.set(ancestor, { kind: "directory" });
      entries.set(entryPath!, { kind: "text", text });
    }
    return readDotenvSecrets(entries.values());
  });
  const tree = yield* runInBatches(action, createTree(entries));

  const binDirectories = listAncestors(cwd)
    .map((ancestor) => path.join(ancestor, "node_modules", ".bin"))
    .filter((bin) => entries.has(bin));
  const environment = createTestProcessEnvironment(process.env, options.env, {
    home: homeDirectory,
    tmp: tempDirectory,
    bins: binDirectories,
    delimiter: path.delimiter,
  });
  const secrets = { passedValues: environment.secrets, dotenvValues: dotenvSecrets };
  yield* getSecretTracker(project).trackCopy({ root, stateDirectory, entries, ...secrets });
  let withheld: WithheldInputs | undefined;
  const describeWithheld = (): WithheldInputs =>
    (withheld ??= { ...summarizeWithheldVariables(project, environment.withheld), files });
  const workspace: Workspace = {
    root,
    cwd,
    originalCwd: project.cwd,
    stateDirectory,
    scratchDirectories: [homeDirectory, tempDirectory],
    env: environment.env,
    describeWithheld,
    secrets: [...environment.secrets, ...dotenvSecrets],
    confinement: isolation.sandbox?.confine(
      {
        writablePaths: [path.dirname(root), stateDirectory, homeDirectory, tempDirectory],
        protectedPaths: listProtectedPaths(layout),
      },
      {
        mounts,
        modulesDirectories: layout.modulesDirectories,
        linkedProject: [...layout.linkedPackages.keys()].some((realPath) => isInside(project.root, realPath))
          ? project.root
          : undefined,
      },
    ),
    checkGuardEvents: (events, mutated) => checkGuardEvents(isolation, events, mutated),
    mapPackageDirectory(directory) {
      const mapped = mapIntoCopy(layout, directory) ?? directory;
      return entries.get(mapped)?.kind === "directory" || mounts.some(({ source }) => isInside(source, directory))
        ? mapped
        : directory;
    },
    findPackageSource: (directory) =>
      isInside(root, directory) ? path.join(project.root, path.relative(root, directory)) : directory,
    writeFile: (file, text, writeOptions) =>
      tryFileOperation(`write the copy of ${file}`, () =>
        writeTreeFile(tree, path.resolve(cwd, file), text, writeOptions?.executable),
      ),
    preserveCurrentChanges: () => runInBatches(`read the copy of ${project.root}`, preserveCurrentChanges(tree)),
    restore: () => runInBatches(`restore the copy of ${project.root}`, restoreTree(tree)),
  };
  const resetStateDirectory = tryFileOperation(action, () => {
    removeTree(stateDirectory);
    fs.mkdirSync(stateDirectory);
  });
  return { workspace, reset: Effect.flatMap(resetStateDirectory, () => runInBatches(action, resetTree(tree))) };
});

function resolveRequestedPath(project: Project, file: string): Effect.Effect<string, ProbeError> {
  const requestedPath = path.resolve(project.cwd, file);
  const isInProject = isInside(project.root, requestedPath);
  if (isInProject && fs.existsSync(requestedPath)) return Effect.succeed(requestedPath);
  return new ProbeError({
    code: "bad-copy-path",
    message: `Cannot copy ${file}: ${isInProject ? "there is no such file or directory" : `it lies outside ${project.root}`}`,
    next: "Pass --copy a file or directory of the project, relative to the working directory.",
  });
}

/** Lists the `names` that the project's code references, because tests may need those, and only counts the others. */
function summarizeWithheldVariables(project: Project, names: ReadonlyArray<string>): Omit<WithheldInputs, "files"> {
  const unreferencedNames = new Set(names);
  for (const file of project.files.filter((name) =>
    /(\.([cm]?[jt]sx?|sh|prisma)|package\.json|Makefile)$/.test(name),
  )) {
    for (const [word] of (readTextIfExists(path.join(project.cwd, file)) ?? "").matchAll(/\w+/g))
      unreferencedNames.delete(word);
  }
  return { env: names.filter((name) => !unreferencedNames.has(name)), otherEnv: unreferencedNames.size };
}

/** Skips templates such as `.env.example`, whose values are not secret and often occur in messages. */
function readDotenvSecrets(entries: Iterable<LayoutEntry>): string[] {
  return [...entries].flatMap((entry) =>
    entry.kind === "file" && isDotenv(path.basename(entry.source)) && !/\.(example|sample|template)$/.test(entry.source)
      ? parseDotenvValues(fs.readFileSync(entry.source, "utf8"))
      : [],
  );
}
