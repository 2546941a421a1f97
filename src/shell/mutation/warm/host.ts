import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { WHOLE_SUITE } from "../../../core/mutation/model/test-run.ts";
import { HOST_SETUP_TIMEOUT_MS, HOST_TEARDOWN_TIMEOUT_MS } from "../../../core/mutation/model/timeouts.ts";
import type { HostTestSuite } from "../../worker/protocol/adapter.ts";
import type { HostArguments, HostMessage } from "../../worker/protocol/host.ts";
import { launchProgram, sendRequest, WarmUnavailable, type WorkerLaunchContext } from "./worker-process.ts";

/** The one process in which a runner reads its configuration, runs the global set-up and transforms modules for workers. */
export interface RunnerHost {
  /** Lets the host load the project, and waits for its list of test files. */
  readonly listTestFiles: Effect.Effect<HostTestSuite, WarmUnavailable>;
  /** The paths of the modules that workers have requested from it. */
  readonly loadedModules: ReadonlySet<string>;
  /** Fails if the host has reached the original project. */
  readonly checkGuardEvents: Effect.Effect<void, ProbeError>;
  /** Interrupts `work` if the host ends, since workers would then fail on every module that they do not have yet. */
  readonly failIfEnded: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E | WarmUnavailable>;
}

/** Starts the host for `testFiles`, by default all. It runs the project's global teardown when the scope closes. */
export const startHost = Effect.fnUntraced(function* (
  context: WorkerLaunchContext,
  testFiles: ReadonlyArray<string> | undefined,
): Effect.fn.Return<RunnerHost, ProbeError, Scope.Scope> {
  const { runner, workspace, launcher } = context;
  const socket = path.join(workspace.stateDirectory, "host");
  const argument: HostArguments = {
    packageDir: runner.packageDir,
    args: runner.args,
    address: process.platform === "win32" ? path.join("\\\\?\\pipe", socket) : socket,
    root: workspace.root,
    only: testFiles?.map((file) => path.resolve(workspace.cwd, file)),
  };
  const programOptions = { nodeArgs: launcher.hostNodeArgs ?? [], env: {}, isWorker: false };
  const child = yield* launchProgram(context, launcher.hostProgram, argument, programOptions);
  const loadedModules = new Set<string>();
  let hasTeardown = false;
  child.raw.on("message", (message: HostMessage) => {
    if (message.probe === "loaded") loadedModules.add(message.module);
  });
  yield* Effect.addFinalizer(() => {
    if (!hasTeardown || !child.raw.connected) return Effect.void;
    child.raw.disconnect();
    return Effect.timeoutOption(Effect.interruptible(child.exited), HOST_TEARDOWN_TIMEOUT_MS);
  });

  const answer = sendRequest<HostMessage>(child, {}, ({ probe }) => probe !== "loaded", HOST_SETUP_TIMEOUT_MS);
  const listTestFiles = Effect.flatMap(answer, (reply) => {
    if (reply.probe !== "suite") {
      return Effect.fail(
        new WarmUnavailable({ reason: reply.probe === "error" ? reply.reason : "the runner did not start" }),
      );
    }
    hasTeardown = reply.suite.hasGlobalTeardown;
    const files = reply.suite.files.filter(
      (file) => file.path === WHOLE_SUITE || (argument.only?.includes(file.path) ?? true),
    );
    return Effect.succeed({ ...reply.suite, files });
  });
  const failOnExit = Effect.flatMap(
    child.exited,
    () => new WarmUnavailable({ reason: "the runner's own process ended" }),
  );
  return {
    listTestFiles,
    loadedModules,
    checkGuardEvents: Effect.suspend(() => workspace.checkGuardEvents(child.guard.takeEvents(), false)),
    failIfEnded: (work) => Effect.raceFirst(work, failOnExit),
  };
});
