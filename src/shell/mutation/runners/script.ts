import * as fs from "node:fs";
import * as path from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findErrorSummary } from "../../../core/mutation/cold/cold-run.ts";
import type { Runner, ShellStep } from "../../../core/mutation/runners/runner.ts";
import { expandGlobs } from "../../../core/posix-shell/globs.ts";
import type { ShellWord } from "../../../core/posix-shell/words.ts";
import { listAncestors, isInside } from "../../platform/paths.ts";
import { type ProcessResult, createShellCommand, runProcess } from "../../platform/process-runner.ts";
import type { ProcessLaunch } from "../../platform/confinement.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { sanitizeFailureMessage } from "./failure-messages.ts";

/** Returns the arguments that a shell in `directory` would pass for `words`. */
export function expandArguments(directory: string, words: ReadonlyArray<ShellWord>): string[] {
  return expandGlobs(words, (subdirectory) => {
    try {
      return fs.readdirSync(path.resolve(directory, subdirectory));
    } catch {
      return undefined;
    }
  });
}

/** Returns the `node_modules` directories of the copy that the runner searches, nearest first. */
export function listModulesDirectories(workspace: Workspace, { dir }: Runner): string[] {
  return listAncestors(path.join(workspace.root, dir))
    .filter((directory) => isInside(path.dirname(workspace.root), directory))
    .map((directory) => path.join(directory, "node_modules"));
}

/** Returns the environment of a script command that sets `env`, with the installed programs on the `PATH`. */
export function getScriptEnvironment(workspace: Workspace, runner: Runner, env = runner.env): Record<string, string> {
  const pathVariable = Object.keys(workspace.env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  const binDirectories = listModulesDirectories(workspace, runner).map((modules) => path.join(modules, ".bin"));
  return {
    ...workspace.env,
    ...env,
    [pathVariable]: [...binDirectories, workspace.env[pathVariable]].join(path.delimiter),
  };
}

/** How a command runs in a copy. */
export interface CommandLimits {
  readonly timeoutMs: number;
  /** Whether the copy holds a mutant. */
  readonly mutated: boolean;
}

/** Runs a program under the write guard, in the runner's directory of the copy. */
export function runInCopy(
  workspace: Workspace,
  runner: Runner,
  { command, args, env }: Omit<ProcessLaunch, "cwd">,
  { timeoutMs, mutated }: CommandLimits,
): Effect.Effect<ProcessResult, ProbeError> {
  const cwd = path.join(workspace.root, runner.dir);
  const confinement = workspace.confinement && { ...workspace.confinement, mutated };
  return Effect.tap(runProcess({ command, args, cwd, env, confinement, timeoutMs, discardStdout: true }), (finished) =>
    workspace.checkGuardEvents(finished.guardEvents, mutated),
  );
}

/** Runs a line of shell in the runner's directory of the copy. */
export function runScriptStep(
  workspace: Workspace,
  runner: Runner,
  { line, env }: ShellStep,
  limits: CommandLimits,
): Effect.Effect<ProcessResult, ProbeError> {
  return runInCopy(
    workspace,
    runner,
    { ...createShellCommand(line), env: getScriptEnvironment(workspace, runner, env) },
    limits,
  );
}

/** Returns `runner` with the paths that its package has in the copy, so that tests import the same instance. */
export function mapRunnerIntoCopy(workspace: Workspace, runner: Runner): Runner {
  const packageDir = workspace.mapPackageDirectory(runner.packageDir);
  return { ...runner, packageDir, entry: packageDir + runner.entry.slice(runner.packageDir.length) };
}

/** Returns the sanitized line of output that best explains why a process failed. */
export function summarizeExit(workspace: Workspace, { output, signal, code, memoryLimitError }: ProcessResult): string {
  if (memoryLimitError !== undefined) return memoryLimitError;
  return sanitizeFailureMessage(
    workspace,
    findErrorSummary(stripVTControlCharacters(output)) ?? `it ended with ${signal ?? `code ${code}`}`,
  );
}
