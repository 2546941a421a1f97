import type { VitestPackage } from "./package.ts";

/** Runs test files in an environment that is already set up. */
export type VitestFileRunner = (files: unknown[]) => Promise<void>;

/** Sets up the test environment through Vitest's own worker code, and captures the worker state for reuse. */
export type VitestWorkerStarter = (context: any, rpc: any) => Promise<VitestFileRunner>;

export async function loadWorkerStarter(vitest: VitestPackage): Promise<VitestWorkerStarter> {
  return vitest.major === 3
    ? createVitest3Starter(await vitest.load("workers"))
    : createVitest4Starter(await vitest.load("worker"));
}

/** For Vitest 4 and later. */
function createVitest4Starter({ init, runBaseTests, setupEnvironment }: any): VitestWorkerStarter {
  return async (context, rpc) => {
    const listeners: Array<(message: unknown) => unknown> = [];
    let failure: { message: string } | undefined;
    let captured: { state: any; traces: unknown } | undefined;
    init({
      on: (listener: any) => listeners.push(listener),
      off: () => {},
      post: (reply: any) => (failure ??= reply.error),
      setup: (setupContext: any) => setupEnvironment({ ...setupContext, rpc }),
      runTests: (state: any, traces: unknown) => (captured = { state, traces }),
    });
    const sendRequest = (message: object): unknown => listeners[0]!({ __vitest_worker_request__: true, ...message });
    const { workerId } = context;
    await sendRequest({ type: "start", poolId: workerId, workerId, options: {}, traces: { enabled: false }, context });
    await sendRequest({ type: "run", context: { ...context, files: [], rpc } });
    if (failure !== undefined || captured === undefined)
      throw new Error(failure?.message ?? "Vitest's worker did not start");
    const { state, traces } = captured;
    state.onCancel = () => () => {};
    return (files) => {
      state.ctx.files = files;
      return runBaseTests("run", state, traces);
    };
  };
}

let vitest3Worker: { rpc: any; state?: any };

/** Called by Vitest 3. The one-letter keys are those of its RPC library, birpc. */
export function getRpcOptions(): unknown {
  let respond: (message: unknown) => void;
  return {
    on: (listener: typeof respond) => (respond = listener),
    post: ({ i, m, a }: any) =>
      vitest3Worker.rpc[m](...a).then(
        (r: unknown) => respond({ t: "s", i, r }),
        (e: unknown) => respond({ t: "s", i, e }),
      ),
  };
}

/** Called by Vitest 3. Captures `state` instead of running tests. */
export function runTests(state: unknown): void {
  vitest3Worker.state = state;
}

function createVitest3Starter({ runVitestWorker, runBaseTests }: any): VitestWorkerStarter {
  return async (context, rpc) => {
    vitest3Worker = { rpc };
    await runVitestWorker({ ...context, worker: process.argv[1], files: [] });
    process.env.VITEST_POOL_ID = String(context.workerId);
    const { state } = vitest3Worker;
    const { environment } = state;
    let environmentReady: Promise<unknown> | undefined;
    const setup = async (...args: unknown[]): Promise<unknown> => {
      await (environmentReady ??= environment.setup(...args));
      return { teardown: () => {} };
    };
    // oxlint-disable-next-line unicorn/no-thenable
    Object.assign(state, { rpc, onCancel: { then: () => {} }, environment: { ...environment, setup } });
    return (files) => {
      state.ctx.files = files;
      state.environmentTeardownRun = false;
      return runBaseTests("run", state);
    };
  };
}
