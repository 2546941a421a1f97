import { EventEmitter } from "node:events";
import { setTimeout } from "node:timers";
import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener, WorkerServices } from "../../protocol/adapter.ts";

/** One test run of a runner that treats the Node process as its own. */
export interface TestProgram extends TestRunListener {
  /** Called after the runner's last test and hook. */
  onAllTestsEnd(): void;
  /** Ends the program like `process.exit(code)`, but returns to the caller. */
  exit(code: number): void;
}

/** How long to wait for a program's pending work after it has exited. */
const SHUTDOWN_TIMEOUT_MS = 50;

/**
 * Returns a function that runs `main` until the point where its process would exit. It reports a failure for anything
 * that would give a nonzero exit code: an uncaught error, `process.exit`, or an unsettled top-level `await`.
 */
export function createProgramRunner(
  services: WorkerServices,
): (listener: TestRunListener, main: (program: TestProgram) => Promise<unknown>) => Promise<void> {
  let currentProgram: TestProgram | undefined;
  const onUncaughtError = (error: unknown): void => {
    currentProgram?.onFailure(OUTSIDE_TESTS, getErrorMessage(error));
    currentProgram?.exit(1);
  };
  const emitProcessEvent = (event: string): void => {
    try {
      EventEmitter.prototype.emit.call(process, event, process.exitCode ?? 0);
    } catch (error) {
      onUncaughtError(error);
    }
  };
  Object.assign(process, { send: undefined });
  process.on(
    "uncaughtException",
    (error) => process.listenerCount("uncaughtException") === 1 && onUncaughtError(error),
  );
  process.exit = (code) => {
    currentProgram?.exit(Number(code ?? process.exitCode ?? 0));
    throw new Error("process.exit was called");
  };

  return async (listener, main) => {
    let hasExited = false;
    let hasFailed = false;
    let isMainSettled = false;
    const { promise: exited, resolve: resolveExit } = Promise.withResolvers<void>();
    const program: TestProgram = {
      ...listener,
      onFailure(testIndex, message) {
        hasFailed = true;
        if (!hasExited) listener.onFailure(testIndex, message);
      },
      isResultKnown: () => hasExited || listener.isResultKnown(),
      onAllTestsEnd() {
        if (listener.isResultKnown()) program.exit(1);
      },
      exit(code) {
        if (code !== 0 && !hasFailed) program.onFailure(OUTSIDE_TESTS, `The process exited with code ${code}.`);
        hasExited = true;
        resolveExit();
      },
    };
    currentProgram = program;
    main(program).then(() => (isMainSettled = true), onUncaughtError);

    await Promise.race([services.waitForIdle(), exited]);
    if (!hasExited) {
      emitProcessEvent("beforeExit");
      await Promise.race([services.waitForIdle(), exited]);
    }
    if (hasExited) {
      services.releaseResources();
      await Promise.race([
        services.waitForIdle(),
        new Promise((resolve) => setTimeout(resolve, SHUTDOWN_TIMEOUT_MS).unref()),
      ]);
      return;
    }
    if (!isMainSettled) program.onFailure(OUTSIDE_TESTS, "A top-level await never settles.");
    emitProcessEvent("exit");
    program.exit(Number(process.exitCode ?? 0));
  };
}

export function getErrorMessage(error: any): string {
  try {
    return String(error?.message || error);
  } catch {
    return "Failed.";
  }
}
