import vm from "node:vm";
import { SWITCH_GLOBAL } from "../../../../core/mutation/instrument/text-patch.ts";
import type { HostMessage, HostContext } from "../../protocol/host.ts";
import { startRpcServer } from "../../protocol/rpc.ts";
import { launchJest } from "./launch.ts";
import { locateJest, type JestPackage, type JestTransformResult } from "./package.ts";
import { describeSuite } from "./suite.ts";

const COMMONJS_TRANSFORM_OPTIONS = {
  isInternalModule: false,
  supportsDynamicImport: false,
  supportsExportNamespaceFrom: false,
  supportsStaticESM: false,
  supportsTopLevelAwait: false,
};

/**
 * Starts the project's Jest and suspends it just before it would run the selected test files. The host then transforms
 * modules on request, so that workers never load a compiler.
 */
export async function openJestHost(
  context: HostContext,
  send: (message: HostMessage) => void,
): Promise<() => Promise<void>> {
  const jest = locateJest(context.packageDir);
  // babel-jest rejects a `jest.mock` factory that references an outer name, unless that name is a global in its
  // process.
  Object.defineProperty(globalThis, SWITCH_GLOBAL, { configurable: true });
  for (const name of ["jest-cli", "jest-config", "jest-runtime", "@jest/transform"]) jest.load(name);
  const runner = jest.load("jest-runner").default;
  await context.ready;

  const { promise: selectedTests, resolve: selectTests } = Promise.withResolvers<any[]>();
  const { promise: resumed, resolve: resumeJest } = Promise.withResolvers<void>();
  runner.prototype.runTests = (tests: any[]) => {
    selectTests(tests);
    return resumed;
  };
  // Next to the socket, outside the directories that are cleaned after a test run.
  const cacheDirectory = `${context.address.replace(/^\\\\\?\\pipe\\/, "")}-jest`;
  const customRunners = new Set<unknown>();
  let settings: Parameters<typeof describeSuite>[1];
  const jestFinished = launchJest(jest, context.args, (jestSettings) => {
    settings = { ...jestSettings, customRunners, address: context.address };
    for (const config of jestSettings.configs) {
      if (config.runner !== jest.resolve("jest-runner")) customRunners.add(config);
      Object.assign(config, { runner: jest.resolve("jest-runner"), cacheDirectory });
    }
  });
  const tests = await Promise.race([selectedTests, jestFinished.then(() => [])]);

  const transformers = settings!.configs.map((config) => createTransformHandler(jest, config));
  await startRpcServer(
    context.address,
    (project: number, method: string, file: string, options: object, source: string) => {
      send({ probe: "loaded", module: file });
      return transformers[project]!(method, file, options, source);
    },
  );
  send({ probe: "suite", suite: describeSuite(jest, settings!, tests) });
  // Load the compiler while the workers start. With `--experimental-vm-modules`, only a worker knows a file's options.
  for (const { path, context: testContext } of "SyntheticModule" in vm ? [] : tests.slice(0, 1)) {
    const transform = transformers[settings!.configs.indexOf(testContext.config)]!;
    setImmediate(() => transform("transform", path, COMMONJS_TRANSFORM_OPTIONS).catch(() => {}));
  }
  return () => {
    resumeJest();
    return jestFinished;
  };
}

function createTransformHandler(
  jest: JestPackage,
  config: unknown,
): (method: string, file: string, options: object, source?: string) => Promise<JestTransformResult> {
  const sources = new Map<string, string>();
  let transformer: Promise<any> | undefined;
  return async (method, file, options, source) => {
    if (source !== undefined) sources.set(file, source);
    transformer ??= jest.load("@jest/transform").createScriptTransformer(config, sources);
    const result = await (await transformer)[method](file, options, source);
    return { code: result.code ?? result, sourceMapPath: result.sourceMapPath };
  };
}
