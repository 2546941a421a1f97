import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { selectRunner, type RunnerPackage, listScriptTsconfigs } from "../../../core/mutation/runners/select-runner.ts";
import { type Runner, RUNNERS } from "../../../core/mutation/runners/runner.ts";
import { withConfigFile } from "../../../core/mutation/runners/config-file.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { listAncestors, isInside, getRelativePath } from "../../platform/paths.ts";
import { readManifest } from "../../project/manifest.ts";
import type { Project } from "../../project/project.ts";
import { expandArguments } from "./script.ts";

/**
 * Finds the test runner for `project.cwd`, as `chooseRunner` decides, and where it is installed. A `command` is the
 * runner, and runs in that directory. It runs nothing.
 */
export function detectRunner(
  project: Project,
  { runner: requested, command, runnerConfig }: Pick<MutationRunOptions, "runner" | "command" | "runnerConfig">,
): Effect.Effect<Runner, ProbeError> {
  return Effect.gen(function* () {
    if (command !== undefined) return yield* createCommandRunner(project, command, requested);
    const packages: Array<RunnerPackage & { readonly directory: string }> = [];
    for (const directory of listAncestors(project.cwd).filter((parent) => isInside(project.root, parent))) {
      const manifest = yield* readManifest(directory);
      if (manifest === undefined) continue;
      const names = yield* tryFileOperation(`list ${directory}`, () => fs.readdirSync(directory));
      const tsconfigs = yield* tryFileOperation(
        `read ${directory}`,
        () =>
          new Map(listScriptTsconfigs(manifest).map((file) => [file, readTextIfExists(path.resolve(directory, file))])),
      );
      packages.push({
        directory,
        manifest,
        entryNames: names,
        tsconfigs,
        file: getRelativePath(project.cwd, path.join(directory, "package.json")),
      });
    }
    const {
      ownerPackage,
      invocation: scriptInvocation,
      build,
      skippedCommands,
    } = yield* Effect.fromResult(selectRunner(packages, requested));
    const invocation =
      runnerConfig?.runner === scriptInvocation.name
        ? withConfigFile(
            scriptInvocation,
            getRelativePath(ownerPackage.directory, yield* resolveConfigFile(project, runnerConfig.file)),
          )
        : scriptInvocation;
    const dir = getRelativePath(project.root, ownerPackage.directory);
    const runnerSettings = {
      ...invocation,
      args: expandArguments(ownerPackage.directory, invocation.words),
      dir,
      build,
      skippedCommands,
    };
    if (invocation.name === "node")
      return { ...runnerSettings, version: process.versions.node, packageDir: "", entry: "" };

    const { title, package: name = invocation.name } = RUNNERS[invocation.name];
    const installed = listAncestors(ownerPackage.directory)
      .map((parent) => path.join(parent, "node_modules", name))
      .find((directory) => fs.existsSync(directory));
    const manifest = installed === undefined ? undefined : yield* readManifest(installed);
    const bin = manifest?.bin[name];
    if (installed === undefined || manifest === undefined || bin === undefined) {
      if (requested !== undefined && !packages.some((candidate) => candidate.manifest.dependencies.includes(name))) {
        return yield* new ProbeError({
          code: "runner-not-installed",
          message: `Cannot use --runner ${requested}: ${ownerPackage.file} does not depend on ${title}, and it is not installed`,
          next: "Leave out --runner, and its key in probe.config.json, or name the runner that the project uses.",
        });
      }
      return yield* new ProbeError({
        code: "runner-not-installed",
        message: `Cannot start ${title} for ${ownerPackage.file}: it is not installed in node_modules`,
        next: "Install the project's dependencies, for example with `npm install`.",
      });
    }
    const packageDir = yield* tryFileOperation(`open ${installed}`, () => fs.realpathSync.native(installed));
    return { ...runnerSettings, version: manifest.version, packageDir, entry: path.join(packageDir, bin) };
  });
}

function resolveConfigFile({ cwd }: Project, file: string): Effect.Effect<string, ProbeError> {
  const absolute = path.resolve(cwd, file);
  if (fs.existsSync(absolute)) return Effect.succeed(absolute);
  return new ProbeError({
    code: "invalid-config",
    message: `Cannot start the test runner with ${file}: there is no such file`,
    next: "Correct its path in the StrykerJS configuration.",
  });
}

function createCommandRunner(
  project: Project,
  command: string,
  requested: string | undefined,
): Effect.Effect<Runner, ProbeError> {
  if (requested !== undefined) {
    return new ProbeError({
      code: "conflicting-flags",
      message: `Cannot use both --runner ${requested} and --command: candidate says how to run the tests`,
      next: "Keep one of them, on the command line or in probe.config.json.",
    });
  }
  if (command.trim() === "") {
    return new ProbeError({
      code: "empty-command",
      message: "Cannot run the tests: --command is empty",
      next: 'Give it the command that runs them, as in --command "npm test".',
    });
  }
  const emptyFields = {
    version: "",
    packageDir: "",
    entry: "",
    words: [],
    args: [],
    nodeArgs: [],
    env: {},
    build: [],
    skippedCommands: [],
  };
  return Effect.succeed({ ...emptyFields, name: "command", command, dir: getRelativePath(project.root, project.cwd) });
}
