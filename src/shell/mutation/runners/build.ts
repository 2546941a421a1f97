import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import { generateTscWrapper, prependTsNocheck } from "../../../core/mutation/runners/type-checks.ts";
import { findEventPath } from "../../../core/sandbox/protocol.ts";
import { readManifest } from "../../project/manifest.ts";
import type { ProcessResult } from "../../platform/process-runner.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { expandArguments, type CommandLimits, listModulesDirectories, runScriptStep } from "./script.ts";

/** The texts of source files, by path relative to `cwd`. */
export type SourceTexts = ReadonlyMap<string, string>;

/** Makes the copy's `tsc` emit without checking types, whichever script, makefile or command starts it. */
export function disableTypeChecks(workspace: Workspace, runner: Runner): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    if (runner.build.length === 0 && runner.command === undefined) return;
    for (const modules of listModulesDirectories(workspace, runner)) {
      const [bin, packageDirectory] = [path.join(modules, ".bin", "tsc"), path.join(modules, "typescript")];
      const manifest =
        fs.lstatSync(bin, { throwIfNoEntry: false }) &&
        (yield* readManifest(workspace.findPackageSource(packageDirectory)));
      if (manifest?.bin.tsc === undefined) continue;
      const script = generateTscWrapper(
        [process.execPath, path.join(packageDirectory, manifest.bin.tsc)],
        manifest.version,
      );
      yield* workspace.writeFile(bin, script, { executable: true });
    }
  });
}

function isBlocked({ guardEvents }: ProcessResult): boolean {
  return findEventPath(guardEvents, "blocked-write") !== undefined;
}

/**
 * Runs the build of the test script in the copy. Returns the runner with its globs matched against the output, or
 * else the step that failed. Tools other than `tsc` check types too, so a failed build is retried with type checks
 * disabled in `changedTexts`.
 */
export function buildProject(
  workspace: Workspace,
  runner: Runner,
  changedTexts: SourceTexts,
  limits: CommandLimits,
): Effect.Effect<{ readonly built: Runner } | { readonly failed: ProcessResult }, ProbeError> {
  const runBuildSteps = Effect.gen(function* () {
    for (const step of runner.build) {
      const finished = yield* runScriptStep(workspace, runner, step, limits);
      if (finished.code !== 0 || isBlocked(finished)) return { failed: finished };
    }
    return { built: { ...runner, args: expandArguments(path.join(workspace.root, runner.dir), runner.words) } };
  });
  return Effect.gen(function* () {
    if (runner.build.length === 0) return { built: runner };
    const first = yield* runBuildSteps;
    if (first.failed === undefined || first.failed.timedOut || isBlocked(first.failed)) return first;
    const exemptions = [...changedTexts].flatMap(([file, text]) => {
      const unchecked = prependTsNocheck(file, text);
      return unchecked === undefined ? [] : [workspace.writeFile(file, unchecked)];
    });
    return exemptions.length === 0
      ? first
      : yield* Effect.all([workspace.restore(), ...exemptions]).pipe(Effect.andThen(runBuildSteps));
  });
}
