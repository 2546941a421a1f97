import { startRpcServer } from "../../protocol/rpc.ts";
import type { HostMessage, HostContext } from "../../protocol/host.ts";
import { locateVitest } from "./package.ts";
import { describeSuite } from "./suite.ts";

/**
 * Starts the project's Vitest with its configuration and global setup, but without its worker pools. The host then
 * resolves and transforms modules on request from the workers.
 */
export async function openVitestHost(
  context: HostContext,
  send: (message: HostMessage) => void,
): Promise<() => Promise<void>> {
  process.env.TEST = process.env.VITEST = "true";
  process.env.NODE_ENV ??= "test";
  const api = await locateVitest(context.packageDir).load("node");
  await context.ready;
  const { filter, options } = api.parseCLI(["vitest", "run", ...context.args]);
  const { exclude, ...flags } = options;
  const vitest = await api.createVitest("test", {
    ...flags,
    ...(exclude && { cliExclude: [exclude].flat() }),
    watch: false,
    api: false,
    ui: false,
    reporters: [{}],
    coverage: { enabled: false },
    typecheck: { enabled: false },
  });
  const specs = (await vitest.getRelevantTestSpecifications(filter)).filter(({ pool }: any) => pool !== "typescript");
  await vitest.initializeGlobalSetup(specs);

  const methodsByProject = vitest.projects.map((project: any) => ({
    ...api.createMethodsRPC(project, { cacheFs: false }),
    getContext: () => ({
      config: project.serializedConfig,
      providedContext: project.getProvidedContext(),
      name: project.name,
      filtersErrors: Boolean(vitest.config.dangerouslyIgnoreUnhandledErrors || vitest.config.onUnhandledError),
    }),
    isErrorIgnored: (error: unknown) =>
      vitest.config.dangerouslyIgnoreUnhandledErrors || vitest.config.onUnhandledError?.(error) === false,
  }));
  await startRpcServer(context.address, async (project: number, method: string, args: unknown[]) => {
    const result = await methodsByProject[project][method](...args);
    if (method !== "fetch") return result;
    send({ probe: "loaded", module: result.file ?? result.externalize ?? args[0] });
    return { ...result, map: undefined };
  });
  send({ probe: "suite", suite: describeSuite(vitest, specs, context.address, Number.parseInt(api.viteVersion)) });
  return () => vitest.close();
}
