import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { mapPackagesToLoadableFiles, createPackageFinder } from "../../../core/mutation/monorepo/packages.ts";
import { isPackageCovered, isWorkspaceCommand, findRootRunner } from "../../../core/mutation/monorepo/root-suite.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import { addPackageToError, type UntestedPackage } from "../../../core/mutation/monorepo/untested-packages.ts";
import { classifyRunnerlessPackage, classifyRunnerlessRoot } from "../../../core/mutation/monorepo/missing-runner.ts";
import type { Project } from "../../project/project.ts";
import { openColdEngine } from "../cold/engine.ts";
import { detectRunner } from "../runners/detect.ts";
import { detectOwnRunner, addPackageOptions, addUpstreamBuilds } from "./package-runner.ts";
import type { Monorepo, MonorepoPackage } from "../../project/monorepo.ts";
import type { SuiteResult, TestSuite } from "../suite/suite.ts";

/** The suite of one package of a monorepo. It costs nothing until it is run. */
export interface PackageSuite extends TestSuite {
  readonly owner: MonorepoPackage;
  /** Returns true if its tests may load `file`. */
  readonly mayLoad: (file: string) => boolean;
  /** Removes its cold copies before the scope does. */
  readonly close: Effect.Effect<void>;
}

export interface PackageSuiteResult extends SuiteResult {
  readonly suite: PackageSuite;
}

/** Opens the root's own suite, if it has one. It may load any file. */
export function openRootSuite(
  project: Project,
  { root }: Monorepo,
  options: MutationRunOptions,
): Effect.Effect<PackageSuite | undefined, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const requested = options.runner ?? findRootRunner(root?.manifest.scripts ?? {});
    const runner = yield* Effect.result(detectRunner(project, { ...options, runner: requested }));
    if (Result.isSuccess(runner)) {
      const leftOut = runner.success.skippedCommands.filter((line) => !isWorkspaceCommand(line));
      return (
        root && (yield* openSuite(project, root, { ...runner.success, skippedCommands: leftOut }, options, () => true))
      );
    }
    const { code } = runner.failure;
    return code === "unknown-runner" || (root !== undefined && code !== "no-runner")
      ? yield* runner.failure
      : undefined;
  });
}

/** Opens the suites of the packages that hold or depend on `files`, holders first, except those that the root's suite covers. */
export function openPackageSuites(
  project: Project,
  { packages, root }: Monorepo,
  options: MutationRunOptions,
  files: ReadonlyArray<string>,
  rootResult: PackageSuiteResult | undefined,
): Effect.Effect<{ suites: PackageSuite[]; untested: UntestedPackage[] }, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const runners = new Map<MonorepoPackage, Runner>();
    const untested: UntestedPackage[] = [];
    const filesByPackage = new Map<MonorepoPackage | undefined, string[]>(
      [undefined, ...packages].map((owner) => [owner, []]),
    );
    const findOwner = createPackageFinder(packages);
    for (const file of project.files) filesByPackage.get(findOwner(file))!.push(file);

    const members = packages.map((member) => (member === root ? { ...member, directory: "" } : member));
    const loadableFiles = mapPackagesToLoadableFiles(members, files);
    for (const owner of loadableFiles.keys()) {
      if (!owner.isUnderCwd) continue;
      const ownFiles = filesByPackage.get(owner)!;
      const runner = yield* Effect.result(detectOwnRunner(project, owner, options));
      const sharesRootRunner =
        rootResult !== undefined && (Result.isFailure(runner) || runner.success.name === rootResult.suite.runner.name);
      if (sharesRootRunner && isPackageCovered(new Set(yield* rootResult.listTestFiles), ownFiles)) continue;
      if (Result.isSuccess(runner)) runners.set(owner, runner.success);
      else if (runner.failure.code === "no-runner") {
        const relativeFiles = ownFiles.map((file) => file.slice(owner.directory.length + 1));
        untested.push(...classifyRunnerlessPackage(owner.directory, relativeFiles, rootResult !== undefined));
      } else return yield* addPackageToError(owner.directory)(runner.failure);
    }
    if (rootResult === undefined && files.length > 0)
      untested.push(...classifyRunnerlessRoot(filesByPackage.get(undefined)!));
    const suites = yield* Effect.forEach(addUpstreamBuilds(members, runners), ([owner, runner]) =>
      openSuite(project, owner, runner, addPackageOptions(owner, options), (file) =>
        loadableFiles.get(owner)!.has(file),
      ),
    );
    return { suites, untested };
  });
}

function openSuite(
  project: Project,
  owner: MonorepoPackage,
  runner: Runner,
  options: MutationRunOptions,
  mayLoad: PackageSuite["mayLoad"],
): Effect.Effect<PackageSuite, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const scope = yield* Scope.fork(yield* Effect.scope);
    const cold = yield* Scope.provide(openColdEngine(project, runner, options), scope);
    return { project, runner, options, cold, owner, mayLoad, close: Scope.close(scope, Exit.void) };
  });
}
