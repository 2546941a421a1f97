// One cold run in a copy of the project: its build, then its runner or command.
import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { CanaryResult } from "../../../core/mutation/cold/canary-results.ts";
import {
  classifyCommandExit,
  classifyFailedBuild,
  classifyRunnerExit,
  type ColdRunResult,
  type ProcessExitFacts,
} from "../../../core/mutation/cold/classify-exit.ts";
import type { ColdRun, TestFileSelection } from "../../../core/mutation/cold/cold-run.ts";
import type { KnownRunner, Runner } from "../../../core/mutation/runners/runner.ts";
import { quoteShellArgument } from "../../../core/posix-shell/words.ts";
import { formatBlockedWrite } from "../../../core/sandbox/messages.ts";
import { findEventPath } from "../../../core/sandbox/protocol.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { tryFileOperation, readTextIfExists, failIfDiskFull } from "../../platform/file-operations.ts";
import { getRelativePath } from "../../platform/paths.ts";
import type { ProcessResult } from "../../platform/process-runner.ts";
import type { ColdReporterOutput } from "../../worker/protocol/cold-report.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { buildProject, type SourceTexts } from "../runners/build.ts";
import { RUNNER_DESCRIPTORS } from "../runners/descriptors.ts";
import { sanitizeFailureMessage } from "../runners/failure-messages.ts";
import {
  type CommandLimits,
  getScriptEnvironment,
  mapRunnerIntoCopy,
  runInCopy,
  runScriptStep,
  summarizeExit,
} from "../runners/script.ts";
import { WORKER_DEATH_OUTPUT } from "../runners/vitest.ts";

export interface ColdRunOptions {
  readonly testFiles: TestFileSelection;
  /** Whether to stop at the first failure. */
  readonly bail: boolean;
  readonly timeoutMs: number;
}

/** Returns `text` with a canary that creates `markerFile` when it is executed. */
export type InjectCanary = (text: string, markerFile: string) => string;

/** Runs the project's build, if it has one, and then its tests. `changedTexts` are the mutated files that the copy holds. */
export const runTests = Effect.fnUntraced(function* (
  workspace: Workspace,
  runner: Runner,
  options: ColdRunOptions,
  changedTexts: SourceTexts = new Map(),
): Effect.fn.Return<ColdRun, ProbeError> {
  const startMs = performance.now();
  const limits = { timeoutMs: options.timeoutMs, mutated: changedTexts.size > 0 };
  const build = yield* buildProject(workspace, runner, changedTexts, limits);
  const result =
    "failed" in build
      ? classifyFailedBuild(describeExit(workspace, build.failed))
      : runner.name === "command"
        ? yield* runTestCommand(workspace, runner, options, limits)
        : yield* runTestRunner(workspace, runner.name, mapRunnerIntoCopy(workspace, build.built), options, limits);
  const durationMs = performance.now() - startMs;
  // A mutant may fill the disk by itself, and the copy is restored before its control.
  if (result.outcome !== "passed" && !limits.mutated) yield* failIfDiskFull(workspace.root);
  return { ...result, durationMs };
});

/** Runs the tests with `change` applied to each of `originals`, and then writes the originals back. */
export const runTestsWithChange = Effect.fnUntraced(function* (
  workspace: Workspace,
  runner: Runner,
  originals: SourceTexts,
  change: (text: string) => string,
  options: ColdRunOptions,
): Effect.fn.Return<ColdRun, ProbeError> {
  const changedTexts = new Map([...originals].map(([file, text]) => [file, change(text)]));
  for (const [file, text] of changedTexts) yield* workspace.writeFile(file, text);
  const run = yield* runTests(workspace, runner, options, changedTexts);
  // A test may have removed the directory of a source.
  yield* workspace.restore();
  for (const [file, text] of originals) yield* workspace.writeFile(file, text);
  return run;
});

export const runTestsWithCanary = Effect.fnUntraced(function* (
  workspace: Workspace,
  runner: Runner,
  originals: SourceTexts,
  injectCanary: InjectCanary,
  options: ColdRunOptions,
): Effect.fn.Return<CanaryResult, ProbeError> {
  const markerFile = path.join(workspace.stateDirectory, "loaded");
  yield* tryFileOperation("prepare a test run", () => fs.rmSync(markerFile, { force: true }));
  const run = yield* runTestsWithChange(
    workspace,
    runner,
    originals,
    (text) => injectCanary(text, markerFile),
    options,
  );
  return { run, createdMarker: fs.existsSync(markerFile) };
});

function runTestCommand(
  workspace: Workspace,
  runner: Runner,
  { testFiles = [] }: ColdRunOptions,
  limits: CommandLimits,
): Effect.Effect<ColdRunResult, ProbeError> {
  const line = [runner.command?.trimEnd(), ...testFiles.map(quoteShellArgument)].join(" ");
  return Effect.map(runScriptStep(workspace, runner, { line, env: {} }, limits), (finished) =>
    classifyCommandExit(describeExit(workspace, finished)),
  );
}

const runTestRunner = Effect.fnUntraced(function* (
  workspace: Workspace,
  name: KnownRunner,
  runner: Runner,
  { testFiles, bail }: ColdRunOptions,
  limits: CommandLimits,
): Effect.fn.Return<ColdRunResult, ProbeError> {
  const { reporterName, launch } = RUNNER_DESCRIPTORS[name].cold;
  const reporterFile = path.join(workspace.stateDirectory, reporterName);
  const reportFile = path.join(workspace.stateDirectory, "report.json");
  const only = testFiles?.map((file) => path.resolve(workspace.cwd, file).replaceAll(path.sep, "/"));
  const { args, reporter } = launch(runner, { reporterFile, reportFile, only, bail });
  yield* tryFileOperation("prepare a test run", () => {
    fs.rmSync(reportFile, { force: true });
    fs.writeFileSync(reporterFile, reporter);
  });
  const program = {
    command: process.execPath,
    args: [...runner.nodeArgs, ...args],
    env: getScriptEnvironment(workspace, runner),
  };
  const finished = yield* runInCopy(workspace, runner, program, limits);
  const report = yield* tryFileOperation("read the report of a test run", () => {
    // A runner that was killed may have written half of it.
    const text = finished.signal === null && !finished.timedOut ? readTextIfExists(reportFile) : undefined;
    return text === undefined ? undefined : sanitizeReport(workspace, JSON.parse(text) as ColdReporterOutput);
  }).pipe(Effect.tapError(() => failIfDiskFull(workspace.stateDirectory)));
  return classifyRunnerExit(describeExit(workspace, finished), report);
});

function describeExit(workspace: Workspace, finished: ProcessResult): ProcessExitFacts {
  const blockedPath = findEventPath(finished.guardEvents, "blocked-write");
  return {
    code: finished.code,
    signal: finished.signal,
    timedOut: finished.timedOut,
    exceededMemoryLimit: finished.memoryLimitError !== undefined,
    errorSummary: summarizeExit(workspace, finished),
    blockedReason: blockedPath && sanitizeFailureMessage(workspace, formatBlockedWrite(blockedPath)),
    reportsWorkerDeath: WORKER_DEATH_OUTPUT.test(finished.output),
  };
}

/** Makes the paths of `report` relative to `cwd`, and its texts fit for a report. */
function sanitizeReport(workspace: Workspace, report: ColdReporterOutput): ColdReporterOutput {
  const toRelativePath = (file: string): string => file && getRelativePath(workspace.cwd, file);
  const failures = report.failures.map(({ file, name, message }) => ({
    file: toRelativePath(file),
    name: maskSecrets(name, workspace.secrets),
    message: sanitizeFailureMessage(workspace, message),
  }));
  return { ...report, failures, files: report.files.map(toRelativePath), specs: report.specs?.map(toRelativePath) };
}
