import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { TestRunRequest, TestRunResult } from "../../../core/mutation/model/test-run.ts";
import { WORKER_STARTUP_TIMEOUT_MS } from "../../../core/mutation/model/timeouts.ts";
import {
  applyGuardEvents,
  createLostWorkerResult,
  isMutatingRequest,
  type WorkerLoss,
} from "../../../core/mutation/warm/worker-failures.ts";
import type { ProcessHandle } from "../../platform/process-runner.ts";
import type { WorkerGroup, WorkerResponse, WorkerRequest, WorkerArguments } from "../../worker/protocol/adapter.ts";
import type { Workspace } from "../../workspace/copy.ts";
import { launchProgram, sendRequest, WarmUnavailable, type WorkerLaunchContext } from "./worker-process.ts";

/** The heap limit keeps a worker under 1 GB. */
const WORKER_NODE_ARGS = ["--expose-internals", "--max-old-space-size=700", "--max-semi-space-size=32"];

/** Variables that take effect only when Node starts. */
const STARTUP_VARIABLES = /^(NODE_(?!ENV$)|LANG|LC_|UV_|TZ$|NO_COLOR$|FORCE_COLOR$)/;

interface WorkerAnswer {
  readonly result: TestRunResult;
  /** Whether the worker has ended, or can run nothing more. */
  readonly isWorkerLost: boolean;
}

export interface WarmWorker {
  /** @param spec The runner's own description of the test file. */
  readonly run: (request: TestRunRequest, spec: unknown) => Effect.Effect<WorkerAnswer, ProbeError>;
  readonly close: Effect.Effect<void>;
}

/** Returns a worker that is ready for the test files of `group`. `slotNumber` starts at 1. */
export type OpenWorker = (
  group: WorkerGroup,
  slotNumber: number,
  mutantCount: number,
) => Effect.Effect<WarmWorker, ProbeError | WarmUnavailable>;

interface WorkerProcess {
  readonly id: number;
  readonly child: ProcessHandle;
  readonly close: Effect.Effect<void>;
}

/** Starts `workerCount` processes at once, with the flags that most projects need, and more on demand. */
export const startWorkers = Effect.fnUntraced(function* (
  context: WorkerLaunchContext,
  workerCount: number,
): Effect.fn.Return<OpenWorker, ProbeError, Scope.Scope> {
  const { workspace, runner, launcher } = context;
  const { root, scratchDirectories, stateDirectory } = workspace;
  const { workerNodeArgs = [], likelyNodeArgs = [] } = launcher;
  const poolScope = yield* Scope.fork(yield* Effect.scope, "parallel");
  let startedCount = 0;

  const startProcess = Effect.fnUntraced(function* ({
    nodeArgs,
    env,
  }: Pick<WorkerGroup, "nodeArgs" | "env">): Effect.fn.Return<WorkerProcess, ProbeError> {
    const id = ++startedCount;
    const scope = yield* Scope.fork(poolScope);
    const originalRoot = path.resolve(workspace.originalCwd, path.relative(workspace.cwd, root));
    const argument: WorkerArguments = {
      id,
      packageDir: runner.packageDir,
      root,
      originalRoot,
      scratchDirectories,
      mutantLogFile: path.join(stateDirectory, `${id}.log`),
    };
    const programOptions = { nodeArgs: [...WORKER_NODE_ARGS, ...workerNodeArgs, ...nodeArgs], env, isWorker: true };
    const child = yield* Scope.provide(launchProgram(context, launcher.workerProgram, argument, programOptions), scope);
    return { id, child, close: Scope.close(scope, Exit.void) };
  });

  const prestartCount = launcher.hasSlowHost ? Math.max(1, workerCount - 1) : workerCount;
  const prestarted = yield* Effect.replicateEffect(
    Effect.suspend(() => startProcess({ nodeArgs: likelyNodeArgs, env: {} })),
    prestartCount,
  );
  const startupEnv = { ...workspace.env, ...runner.env };
  const canUsePrestarted = ({ nodeArgs, env }: WorkerGroup): boolean =>
    nodeArgs.join() === likelyNodeArgs.join() &&
    Object.entries(env).every(([name, value]) => !STARTUP_VARIABLES.test(name) || startupEnv[name] === value);

  return Effect.fnUntraced(function* (group, slotNumber, mutantCount) {
    const candidate = prestarted.shift();
    const isUsable = candidate !== undefined && canUsePrestarted(group);
    if (!isUsable) yield* candidate?.close ?? Effect.void;
    const worker = isUsable ? candidate : yield* startProcess(group);
    const request: WorkerRequest = { probe: "open", group, slotNumber, mutantCount };
    const reply = yield* sendRequest<WorkerResponse>(worker.child, request, () => true, WORKER_STARTUP_TIMEOUT_MS);
    if (reply.probe === "opened") return { run: createGuardedRun(workspace, worker), close: worker.close };
    yield* workspace.checkGuardEvents(worker.child.guard.takeEvents(), false);
    return yield* new WarmUnavailable({ reason: reply.probe === "error" ? reply.reason : "a worker did not start" });
  });
});

/** Returns a function that sends test runs to `worker`, and applies the write guard's events to their results. */
function createGuardedRun(workspace: Workspace, worker: WorkerProcess): WarmWorker["run"] {
  const { guard } = worker.child;
  let isMutated = false;
  return (request, spec) =>
    Effect.suspend(() => {
      isMutated ||= isMutatingRequest(request);
      if (isMutated) guard.markMutated();
      return Effect.flatMap(sendTestRun(worker, request, spec), (answer) => {
        const events = guard.takeEvents();
        if (events.length === 0) return Effect.succeed(answer);
        const result = applyGuardEvents(answer.result, events);
        return Effect.as(
          workspace.checkGuardEvents(events, isMutated),
          result ? { result, isWorkerLost: true } : answer,
        );
      });
    });
}

function sendTestRun(
  { id, child }: WorkerProcess,
  testRun: TestRunRequest,
  spec: unknown,
): Effect.Effect<WorkerAnswer> {
  const request: WorkerRequest = { probe: "run", testRun, file: spec };
  const answer = sendRequest<WorkerResponse>(
    child,
    request,
    ({ probe }) => probe !== "alive",
    testRun.silenceTimeoutMs,
  );
  return Effect.map(answer, (reply) => {
    if (reply.probe === "result") return { result: reply.result, isWorkerLost: reply.isWorkerUnusable };
    const reason = reply.probe === "error" ? reply.reason : undefined;
    const loss: WorkerLoss =
      reply.probe === "silent" ? { cause: "silent" } : { cause: "ended", output: child.output(), reason };
    return { result: createLostWorkerResult(testRun, id, loss), isWorkerLost: true };
  });
}
