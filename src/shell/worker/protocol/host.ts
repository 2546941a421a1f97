import type { HostTestSuite } from "./adapter.ts";

/** The host process's only command-line argument, as JSON. */
export interface HostArguments {
  readonly packageDir: string;
  /** The runner's flags and filters from the test script. */
  readonly args: ReadonlyArray<string>;
  /** The root directory of the project's copy. */
  readonly root: string;
  /** The absolute paths of the test files to run. Only a host whose suite counts as one file filters by it. */
  readonly only: ReadonlyArray<string> | undefined;
  /** The socket path or pipe name on which the host may listen for RPC calls from workers. */
  readonly address: string;
}

export interface HostContext extends HostArguments {
  /** Resolves once the sources are instrumented. No project code may be loaded before that. */
  readonly ready: Promise<unknown>;
}

export type HostMessage =
  | { readonly probe: "suite"; readonly suite: HostTestSuite }
  /** The host served `module` to a worker. */
  | { readonly probe: "loaded"; readonly module: string }
  | { readonly probe: "error"; readonly reason: string };

/**
 * Runs this process as a host: the only process in which the runner reads its configuration and lists its test files.
 * `openHost` resolves to the function that runs the project's global teardown.
 */
export function runHost(
  openHost: (context: HostContext, send: (message: HostMessage) => void) => Promise<() => Promise<void>>,
): void {
  const hostArguments: HostArguments = JSON.parse(process.argv.pop()!);
  const ready = new Promise((resolve) => process.once("message", resolve));
  // The shell listens for messages only after it has sent its first one.
  const send = (message: HostMessage): void => void ready.then(() => process.send!(message));
  const hostOpened = openHost({ ...hostArguments, ready }, send);
  hostOpened.catch((error) => send({ probe: "error", reason: String(error?.message ?? error) }));
  const exit = (): never => process.exit(0);
  process.on("disconnect", () => void hostOpened.then((tearDown) => tearDown()).then(exit, exit));
  process.channel!.ref();
}
