import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import { hasSourceFormat } from "../ast/source-format.ts";
import { matchStrykerPatterns } from "./stryker-patterns.ts";
import { createPackageFinder } from "../monorepo/packages.ts";
import { type TargetRange, parseTarget, WHOLE_FILE } from "./target-ranges.ts";
import {
  createAnyDepthMatcher,
  findFileByPath,
  isPackagePath,
  createPathOrGlobMatcher,
  toRelativePath,
} from "../../project/path-globs.ts";
import {
  isComponent,
  createProductCodeMatcher,
  isTestCode,
  type PackageSourceLayout,
} from "../../project/source-files.ts";

export interface TargetProject {
  /** An absolute path. */
  readonly cwd: string;
  /** Every file that is not ignored, relative to `cwd` and with `/` as the separator. */
  readonly files: ReadonlyArray<string>;
  readonly packages: ReadonlyArray<PackageSourceLayout>;
  readonly packageTargets?: ReadonlyArray<PackageTargets> | undefined;
  /** StrykerJS's `mutate` patterns, which replace the default selection when there is no target. */
  readonly patterns?: ReadonlyArray<string> | undefined;
}

/** The file selection of one package of a monorepo. Patterns are relative to its directory. */
export interface PackageTargets {
  /** The directory, relative to `cwd`. Empty for the files outside all other packages. */
  readonly directory: string;
  /** The package's targets when the run has none. An empty list selects no file. */
  readonly targets?: ReadonlyArray<string> | undefined;
  /** Replaces the project's `exclude`. */
  readonly exclude?: ReadonlyArray<string> | undefined;
}

export interface SelectedFile {
  readonly file: string;
  readonly ranges: ReadonlyArray<TargetRange>;
  /** True if a target names the file itself, and not a directory or glob that contains it. */
  readonly isExplicit: boolean;
}

/**
 * Returns the files that `targets` select, sorted, including unsupported ones such as `.vue`. An empty `targets`
 * selects the product code of `project`. An explicitly named file is selected even if it is a test or matches
 * `exclude`.
 */
export function selectFiles(
  targets: ReadonlyArray<string>,
  exclude: ReadonlyArray<string>,
  project: TargetProject,
): Result.Result<ReadonlyArray<SelectedFile>, ProbeError> {
  const { cwd, packageTargets = [] } = project;
  const { positiveTargets, isNegated } = splitTargets(targets, cwd);
  const packageExclusions = packageTargets.flatMap(({ directory, exclude: packageExclude }) =>
    packageExclude === undefined
      ? []
      : [{ directory, matches: createExclusionMatcher(packageExclude, `${cwd}/${directory}`) }],
  );
  const findPackageExclusion = createPackageFinder(packageExclusions);
  const matchesProjectExclude = createExclusionMatcher(exclude, cwd);
  const isExcluded = (file: string): boolean => {
    if (isNegated(file)) return true;
    const exclusion = findPackageExclusion(file);
    return exclusion === undefined
      ? matchesProjectExclude(file)
      : exclusion.matches(file.slice(exclusion.directory.length + 1));
  };
  return Result.gen(function* () {
    const selected = new Map<string, SelectedFile>();
    const matches = positiveTargets.map((target) => matchTarget(target, project, isExcluded));
    for (const found of positiveTargets.length > 0 ? matches : matchDefaultTargets(project, isExcluded)) {
      for (const { file, ranges, isExplicit } of yield* found) {
        const previous = selected.get(file);
        selected.set(file, {
          file,
          ranges: [...(previous?.ranges ?? []), ...ranges],
          isExplicit: isExplicit || previous?.isExplicit === true,
        });
      }
    }
    return [...selected.values()].toSorted((a, b) => (a.file < b.file ? -1 : 1));
  });
}

type TargetMatch = Result.Result<ReadonlyArray<SelectedFile>, ProbeError>;

function splitTargets(targets: ReadonlyArray<string>, cwd: string) {
  const negated = targets.filter((target) => target.startsWith("!")).map((target) => target.slice(1));
  return {
    positiveTargets: targets.filter((target) => !target.startsWith("!")),
    isNegated: createExclusionMatcher(negated, cwd),
  };
}

function createExclusionMatcher(patterns: ReadonlyArray<string>, cwd: string): (file: string) => boolean {
  const excluders = patterns.map((pattern) => createAnyDepthMatcher(toRelativePath(pattern, cwd)));
  return (file) => excluders.some((matches) => matches(file));
}

/** Matches the targets of each package that configures some, and the product code among the remaining files. */
function matchDefaultTargets(project: TargetProject, isExcluded: (file: string) => boolean): TargetMatch[] {
  const { files, packageTargets = [], patterns } = project;
  if (patterns !== undefined) return [matchConfiguredPatterns(patterns, project, isExcluded)];
  const selected = packageTargets.flatMap(({ directory, targets = [] }) => {
    const { positiveTargets, isNegated } = splitTargets(targets, `${project.cwd}/${directory}`);
    return (positiveTargets.length === 0 && targets.length > 0 ? ["."] : positiveTargets).map((target) =>
      matchTarget(
        `${directory}/${target}`,
        project,
        (file) => isExcluded(file) || isNegated(file.slice(directory.length + 1)),
      ),
    );
  });
  const findPackageTargets = createPackageFinder(packageTargets);
  const remainingFiles = files.filter((file) => findPackageTargets(file)?.targets === undefined);
  const remainingMatch = matchTarget(".", { ...project, files: remainingFiles }, isExcluded);
  return selected.length > 0 && Result.isFailure(remainingMatch) ? selected : [...selected, remainingMatch];
}

/** Fails if none of `patterns` matches a source, because a run without mutants would pass vacuously. */
function matchConfiguredPatterns(
  patterns: ReadonlyArray<string>,
  project: TargetProject,
  isExcluded: (file: string) => boolean,
): TargetMatch {
  const sources = project.files.filter((file) => (hasSourceFormat(file) || isComponent(file)) && !isPackagePath(file));
  const found = matchStrykerPatterns(patterns, sources, project.cwd).filter(({ file }) => !isExcluded(file));
  if (found.some(({ file }) => hasSourceFormat(file))) return Result.succeed(found);
  return Result.fail(
    new ProbeError({
      code: "no-match",
      message: `Cannot mutate ${JSON.stringify(patterns)}: these patterns match no JavaScript or TypeScript source.`,
      next: 'Correct "mutate" in the StrykerJS configuration, or name the files, as in `probe mutate src/cart.ts`.',
    }),
  );
}

function matchTarget(target: string, project: TargetProject, isExcluded: (file: string) => boolean): TargetMatch {
  const relativeTarget = toRelativePath(target, project.cwd);
  const { path, range } = findFileByPath(relativeTarget, project.files)
    ? { path: relativeTarget, range: WHOLE_FILE }
    : parseTarget(relativeTarget);
  const subject = target === "." ? "this project" : target;
  const failWith = (cause: string, next: string) =>
    Result.fail(new ProbeError({ code: "no-match", message: `Cannot mutate ${subject}: ${cause}.`, next }));

  if (/^(\.\.(\/|$)|\/|[a-z]:\/)/i.test(path)) {
    return failWith(`it is outside the working directory ${project.cwd}`, "Run probe in the project that contains it.");
  }
  const exactFile = findFileByPath(path, project.files);
  if (exactFile !== undefined) {
    const explicitFile: SelectedFile = { file: exactFile, ranges: [range], isExplicit: true };
    if (hasSourceFormat(path)) return Result.succeed([explicitFile]);
    const cause = isComponent(path)
      ? "probe cannot mutate this kind of file"
      : "it contains no JavaScript or TypeScript to run";
    return failWith(cause, "Name a .js, .jsx, .ts or .tsx source file.");
  }

  const found = project.files.filter(createPathOrGlobMatcher(path));
  if (found.length === 0 && path !== "") {
    const suggestions = suggestPaths(path, project.files);
    const next = formatDidYouMean(suggestions) ?? "Specify a path relative to the working directory.";
    return failWith("no file matches it, or git ignores those that do", next);
  }
  if (range.kind !== "whole")
    return failWith("a line range or symbol requires exactly one file", "Name the file itself.");

  const sources = selectProductCode(
    found.filter((file) => hasSourceFormat(file) || isComponent(file)),
    path,
    project,
  );
  const included = sources.filter((file) => !isExcluded(file));
  if (included.some(hasSourceFormat))
    return Result.succeed(included.map((file): SelectedFile => ({ file, ranges: [WHOLE_FILE], isExplicit: false })));
  if (included.length > 0)
    return failWith(
      `probe cannot mutate files such as ${included[0]}, and there are no others`,
      "Name a .js, .jsx, .ts or .tsx source file.",
    );
  if (sources.length > 0)
    return failWith("all its sources are excluded", "Remove the pattern from `exclude`, or name a file explicitly.");
  return failWith(
    "found no JavaScript or TypeScript source, apart from any tests, configuration and generated files",
    "Name the files to mutate, as in `probe mutate src/cart.ts`.",
  );
}

/** Returns the product code among `files`. If `path` has none (`scripts`, for example), returns all non-test files. */
function selectProductCode(
  files: ReadonlyArray<string>,
  path: string,
  { packages }: TargetProject,
): ReadonlyArray<string> {
  const productFiles = files.filter(createProductCodeMatcher(packages));
  if (productFiles.length > 0 || path === "") return productFiles;
  return files.filter((file) => !isTestCode(file) && !isPackagePath(file));
}

function suggestPaths(path: string, files: ReadonlyArray<string>): string[] {
  const scripts = files.filter(hasSourceFormat);
  return findClosestMatches(path, [
    ...scripts,
    ...scripts.map((file) => file.slice(0, Math.max(0, file.lastIndexOf("/")))),
  ]).filter(Boolean);
}
