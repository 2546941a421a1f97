import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { BASELINE_TIMEOUT_MS } from "../../core/mutation/model/timeouts.ts";
import type { PlannedSource } from "../../core/mutation/planning/plan.ts";
import type { Runner } from "../../core/mutation/runners/runner.ts";
import { Progress } from "../platform/progress.ts";
import { copyProject, type Workspace } from "../workspace/copy.ts";
import { buildProject, disableTypeChecks } from "./runners/build.ts";
import { findWarmLauncher } from "./runners/descriptors.ts";
import { mapRunnerIntoCopy, summarizeExit } from "./runners/script.ts";
import type { TestSuite } from "./suite/suite.ts";
import { startHost } from "./warm/host.ts";
import { instrumentCopy, type SuiteInstrumentation } from "./warm/instrument-copy.ts";
import type { StartedRunner } from "./warm/record-coverage.ts";
import { WarmUnavailable } from "./warm/worker-process.ts";
import { startWorkers } from "./warm/workers.ts";

/** Owns the copy of the project, the runner's host and its workers for one suite, until its scope closes. */
export interface MutationSession {
  /** Writes every mutant of `sources` into the copy, behind a switch. */
  readonly instrument: (sources: ReadonlyArray<PlannedSource>) => Effect.Effect<SuiteInstrumentation, ProbeError>;
  /** Lets the runner load the instrumented project, and waits until it has listed its test files. */
  readonly joinRunner: (
    instrumentation: SuiteInstrumentation,
  ) => Effect.Effect<StartedRunner, ProbeError | WarmUnavailable>;
}

/**
 * Copies the project and starts the runner's processes, without waiting for them. If the test script has a build, they
 * start only in `joinRunner`, after the instrumented sources have been built.
 */
export const openMutationSession = Effect.fn("openMutationSession")(function* ({
  project,
  runner,
  options,
}: TestSuite): Effect.fn.Return<MutationSession, ProbeError | WarmUnavailable, Scope.Scope> {
  if (options.cold || runner.name === "command") return yield* new WarmUnavailable({});
  const launcher = findWarmLauncher(runner.name, runner.version);
  if (launcher === undefined) {
    return yield* new WarmUnavailable({ reason: `probe does not know version ${runner.version} of ${runner.name}` });
  }
  const workspace = yield* copyProject(project, options);
  const scope = yield* Effect.scope;
  const startProcesses = (builtRunner: Runner) => {
    const context = { workspace, runner: mapRunnerIntoCopy(workspace, builtRunner), launcher };
    return Scope.provide(Effect.all([startHost(context, options.tests), startWorkers(context, options.jobs)]), scope);
  };
  const usesBuild = runner.build.length > 0;
  const startedProcesses = usesBuild ? undefined : yield* startProcesses(runner);

  return {
    instrument: (sources) => instrumentCopy(workspace, sources),
    joinRunner: Effect.fn("joinRunner")(function* (instrumentation) {
      const [host, openWorker] =
        startedProcesses ?? (yield* startProcesses(yield* buildCopy(workspace, runner, instrumentation)));
      const listing = yield* Effect.tapError(host.listTestFiles, () => host.checkGuardEvents);
      yield* host.checkGuardEvents;
      // What a build or a global set-up has written must persist across the test runs.
      yield* workspace.preserveCurrentChanges();
      return { workspace, host, openWorker, listing, usesBuild };
    }),
  };
});

const buildCopy = Effect.fn("buildCopy")(function* (
  workspace: Workspace,
  runner: Runner,
  { texts }: SuiteInstrumentation,
): Effect.fn.Return<Runner, ProbeError | WarmUnavailable> {
  yield* (yield* Progress).report({ phase: "Building", done: 0, total: 0 });
  yield* disableTypeChecks(workspace, runner);
  const result = yield* buildProject(workspace, runner, texts, { timeoutMs: BASELINE_TIMEOUT_MS, mutated: false });
  if ("built" in result) return result.built;
  return yield* new WarmUnavailable({
    reason: `the instrumented sources do not build (${summarizeExit(workspace, result.failed)})`,
  });
});
