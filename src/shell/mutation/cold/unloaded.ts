import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { TestedMutant, Notice } from "../../../core/mutation/model/result.ts";
import { inferSourceLayout } from "../../../core/project/source-files.ts";
import {
  findBuiltCounterparts,
  createBuiltOutputNotice,
  wasExecuted,
  findPossiblyUnloadedFiles,
} from "../../../core/mutation/cold/unloaded.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { listAncestors, isInside, getRelativePath } from "../../platform/paths.ts";
import type { Project } from "../../project/project.ts";

/** Returns whether the tests load any of `files`, which are relative to `cwd`, or `undefined` if that is unknown. */
type IsAnyLoaded = (files: ReadonlyArray<string>) => Effect.Effect<boolean | undefined, ProbeError>;

interface UnloadedFiles {
  /** Mutated files that no test loads. */
  readonly files: ReadonlySet<string>;
  readonly notices: ReadonlyArray<Notice>;
}

/**
 * Finds the mutated files that no test loads, and whether the tests load built output in their place. A warm run
 * needs a canary only if a package has built output and none of its mutants ran.
 */
export function findUnloadedFiles(
  project: Project,
  isAnyLoaded: IsAnyLoaded,
  mutants: ReadonlyArray<TestedMutant>,
): Effect.Effect<UnloadedFiles, ProbeError> {
  const bisectUnloaded = (files: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, ProbeError> =>
    Effect.gen(function* () {
      if (files.length === 0 || (yield* isAnyLoaded(files)) === false) return files;
      if (files.length === 1) return [];
      const half = files.length >> 1;
      return [...(yield* bisectUnloaded(files.slice(0, half))), ...(yield* bisectUnloaded(files.slice(half)))];
    });

  return Effect.gen(function* () {
    const candidates = findPossiblyUnloadedFiles(mutants);
    const files = new Set(yield* bisectUnloaded(candidates.filter(({ cold }) => cold).map(({ file }) => file)));
    const notices: Notice[] = [];
    const getPackageDirectory = (file: string): string => findEnclosingPackage(project, file);
    const executedPackages = new Set(
      [...new Set(mutants.filter(wasExecuted).map(({ file }) => file))].map(getPackageDirectory),
    );
    const unexecuted = candidates.filter(({ file, cold }) =>
      cold ? files.has(file) : !executedPackages.has(getPackageDirectory(file)),
    );
    for (const packageDirectory of new Set(unexecuted.map(({ file }) => getPackageDirectory(file)))) {
      const packageSources = unexecuted
        .map(({ file }) => file)
        .filter((file) => getPackageDirectory(file) === packageDirectory);
      const counterparts = yield* tryFileOperation(`list the built files of ${packageDirectory}`, () =>
        mapBuiltCounterparts(project, packageDirectory, packageSources),
      );
      const built = [...new Set([...counterparts.values()].flat())];
      if (built.length === 0 || (yield* isAnyLoaded(built)) !== true) continue;
      const sources = packageSources.filter((file) => counterparts.get(file)!.length > 0);
      const bypassed = sources.every((file) => files.has(file)) ? sources : yield* bisectUnloaded(sources);
      const builtFiles = new Set(bypassed.flatMap((file) => counterparts.get(file)!));
      if (bypassed.length > 0) notices.push(createBuiltOutputNotice(bypassed, [...builtFiles]));
    }
    return { files, notices };
  });
}

function findEnclosingPackage({ root, cwd }: Project, file: string): string {
  const directories = listAncestors(path.dirname(path.resolve(cwd, file))).filter((directory) =>
    isInside(root, directory),
  );
  return directories.find((directory) => fs.existsSync(path.join(directory, "package.json"))) ?? root;
}

/** Returns, for each of `sources` in the package at `packageDirectory`, the files that may have been built from it. */
function mapBuiltCounterparts(
  { cwd }: Project,
  packageDirectory: string,
  sources: ReadonlyArray<string>,
): Map<string, string[]> {
  const readText = (name: string): string => readTextIfExists(path.join(packageDirectory, name)) ?? "";
  const { outputDirectories } = inferSourceLayout(
    "",
    readText("package.json"),
    readText("tsconfig.json"),
    fs.existsSync(`${packageDirectory}/src`),
  );
  const outputs = [...new Set([...outputDirectories, "dist/"])].flatMap((directory) =>
    listFilesUnder(packageDirectory, directory),
  );
  const findCounterparts = (file: string): string[] => {
    const source = getRelativePath(packageDirectory, path.resolve(cwd, file));
    if (outputs.includes(source)) return [];
    const siblingScript = source.replace(/\.([cm]?)tsx?$/, ".$1js");
    const found =
      siblingScript !== source && fs.existsSync(path.join(packageDirectory, siblingScript))
        ? [siblingScript]
        : findBuiltCounterparts(source, outputs);
    return found.map((counterpart) => getRelativePath(cwd, path.join(packageDirectory, counterpart)));
  };
  return new Map(sources.map((file) => [file, findCounterparts(file)]));
}

function listFilesUnder(packageDirectory: string, directory: string): string[] {
  const absoluteDirectory = path.join(packageDirectory, directory.slice(0, -1));
  if (!fs.lstatSync(absoluteDirectory, { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs.readdirSync(absoluteDirectory, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules") return [];
    return entry.isFile() ? [directory + entry.name] : listFilesUnder(packageDirectory, `${directory}${entry.name}/`);
  });
}
