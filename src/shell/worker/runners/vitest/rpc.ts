import { createRpcClient } from "../../protocol/rpc.ts";
import type { VitestSetup } from "./package.ts";

/** The RPC methods that are forwarded to the host. They are deterministic, so their responses are cached. */
const HOST_METHODS = new Set(["fetch", "resolve", "resolveId", "transform", "resolveSnapshotPath"]);

export interface VitestRpc {
  /** Replaces Vitest's RPC client for its main process. Methods that only report progress are no-ops. */
  readonly methods: any;
  callHost(method: string, ...args: unknown[]): Promise<any>;
}

export function createVitestRpc(
  { address, project }: VitestSetup,
  localMethods: Record<string, (...args: any[]) => unknown>,
): VitestRpc {
  const call = createRpcClient(address);
  const callHost = (method: string, ...args: unknown[]): Promise<any> => call(project, method, args);
  const responses = new Map<string, Promise<unknown>>();
  const createCachedMethod =
    (method: string) =>
    (...args: any[]): Promise<unknown> => {
      // In Vitest 4 the arguments of `fetch` are the URL, the importer, the environment, and options with a `cached`
      // flag.
      const hostArguments =
        method === "fetch" && args.length > 2 ? [args[0], args[1], args[2], { ...args[3], cached: false }] : args;
      const isAbsolute = method === "fetch" && args[0].startsWith("/");
      const key = `${method}\0${args[0]}\0${isAbsolute ? "" : args[1]}\0${args[2]}`;
      if (!responses.has(key)) {
        const response = callHost(method, ...hostArguments);
        responses.set(
          key,
          method === "fetch" ? response.then((module) => ({ ...module, invalidate: false })) : response,
        );
      }
      return responses.get(key)!;
    };
  const methods: Record<PropertyKey, unknown> = {
    ...Object.fromEntries([...HOST_METHODS].map((method) => [method, createCachedMethod(method)])),
    $rejectPendingCalls: () => [],
    fetchWarmModules: async () => null,
    onTaskArtifactRecord: async (_: unknown, artifact: unknown) => artifact,
    onTaskAnnotate: async (_: unknown, annotation: unknown) => annotation,
    // oxlint-disable-next-line unicorn/no-thenable
    then: undefined,
    ...localMethods,
  };
  const noop = async (): Promise<void> => {};
  return { methods: new Proxy(methods, { get: (_, name) => (name in methods ? methods[name] : noop) }), callHost };
}
