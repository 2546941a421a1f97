import { readFileSync } from "node:fs";
import { Writable } from "node:stream";
import vm from "node:vm";
import { OUTSIDE_TESTS } from "../../../../core/mutation/model/test-run.ts";
import type { TestRunListener, WorkerServices } from "../../protocol/adapter.ts";
import { copyTestRunVariable } from "../../runtime/child-switch.ts";
import { loadCircus } from "./circus.ts";
import { wrapMethod, type JestTestFileSpec, type JestPackage, type JestSetup } from "./package.ts";
import { type JestModuleSystem, createModuleSystem } from "./module-system.ts";
import type { JestSourceCache } from "./source-cache.ts";
import { getFailureMessage, createTestEventHandler } from "./test-events.ts";

/** The dependencies that all test environments of a worker share. */
export interface JestEnvironmentOptions {
  readonly jest: JestPackage;
  readonly setup: JestSetup;
  readonly services: WorkerServices;
  readonly sources: JestSourceCache;
  readonly resolver: unknown;
  readonly Environment: any;
}

/** A Jest test environment with its module system and test framework. */
export interface JestTestEnvironment {
  /** Runs `file` like jest-runner. Rejects if only a cold run can determine the result. */
  runTestFile(file: string, listener: TestRunListener): Promise<void>;
  /** Resets the environment for the next test run. */
  reset(): void;
  tearDown(): Promise<void>;
}

const NO_COVERAGE = { collectCoverage: false, collectCoverageFrom: [], coverageProvider: "babel" };

export function createTestEnvironment(
  options: JestEnvironmentOptions,
  initialFile: JestTestFileSpec,
): JestTestEnvironment {
  const { jest, setup, services, sources, resolver } = options;
  const { config, globalConfig } = setup;
  const environment = instantiateEnvironment(options, initialFile);
  const scope = environment.global;
  const Runtime = jest.load("jest-runtime").default;
  const entry = jest.load("jest-circus/runner");
  const runCircus = entry.default ?? entry;
  const runtime = new Runtime(
    config,
    environment,
    resolver,
    sources.transformer,
    new Map(),
    NO_COVERAGE,
    initialFile.path,
    globalConfig,
  );
  const createChangeDetector = (): (() => boolean) => {
    const [hasContextChanged, hasWorkerChanged, registrationCount] = [
      realm.createChangeDetector(),
      services.getRealm().createChangeDetector(),
      circus.countRegistrations(),
    ];
    return () => circus.countRegistrations() !== registrationCount || hasContextChanged() || hasWorkerChanged();
  };
  const modules = createModuleSystem(runtime, { resolver, sources, services, createChangeDetector });
  const circus = loadCircus(config.testRunner, modules, scope);

  installSourceMaps(options, modules, scope);

  let onExit: (code: unknown) => void;
  scope.process.exit = (code: unknown): never => {
    onExit(code ?? scope.process.exitCode);
    throw new Error("process.exit was called");
  };
  const realm = services.prepareContext(environment.getVmContext());
  circus.trackExpectState(realm);
  // Recreate the fake timers, because they capture `Date` on construction and `prepareContext` has replaced it.
  environment.fakeTimersModern &&= new environment.fakeTimersModern.constructor({ config, global: scope });

  const environmentHandler = environment.handleTestEvent?.bind(environment);
  const runFile = async (file: string, listener: TestRunListener): Promise<void> => {
    const handleEvent = createTestEventHandler(listener, scope);
    environment.handleTestEvent = (event: any, state: unknown): unknown => {
      if (event.name === "run_start") circus.disableSnapshotWrites();
      const handled = environmentHandler?.(event, state);
      return typeof handled?.then === "function"
        ? handled.then(() => handleEvent(event, state))
        : handleEvent(event, state);
    };
    modules.beginTestRun(file);
    copyTestRunVariable(scope.process.env);
    circus.resetState();
    for (const setupFile of config.setupFiles) {
      if (runtime.unstable_shouldLoadAsEsm(setupFile)) await runtime.unstable_importModule(setupFile);
      else await callIfFunction(runtime.requireModule(setupFile));
    }
    await environment.setup();
    const { testExecError } = await runCircus(globalConfig, config, environment, runtime, file);
    if (testExecError) listener.onFailure(OUTSIDE_TESTS, testExecError.message || testExecError.stack);
  };

  return {
    runTestFile: (file, listener) =>
      new Promise((resolve, reject) => {
        onExit = (code) => {
          // After exit code 0, Jest's result depends on whether the test ran in its main process or in a worker.
          if (Number(code)) listener.onFailure(OUTSIDE_TESTS, `process.exit called with "${Number(code)}"`);
          else reject(new Error("process.exit was called with code 0"));
        };
        runFile(file, listener)
          .catch((error) => listener.onFailure(OUTSIDE_TESTS, getFailureMessage(error)))
          .then(resolve, reject);
      }),
    reset() {
      runtime.restoreAllMocks();
      runtime.resetAllMocks();
      environment.moduleMocker._invocationCallCounter = 1;
      environment.fakeTimersModern.useRealTimers();
      if (environment.fakeTimers._fakingTime) environment.fakeTimers.useRealTimers();
      environment.fakeTimers.reset();
      realm.restore();
      // Jest 30 retains every value that was ever assigned to a global.
      environment._globalProxy?.leftovers?.splice(0);
      modules.endTestRun();
    },
    async tearDown() {
      runtime.teardown();
      await environment.teardown();
    },
  };
}

/** Maps stack traces to source positions, as jest-runner does. */
function installSourceMaps(
  { jest, services, sources: { sourceMapPaths } }: JestEnvironmentOptions,
  modules: JestModuleSystem,
  scope: typeof globalThis,
): void {
  if (jest.hasDependency("jest-runner", "source-map-support")) {
    const retrieveSourceMap = (url: string): unknown =>
      sourceMapPaths.has(url) && { url, map: readFileSync(sourceMapPaths.get(url)!, "utf8") };
    const support = modules.requireInternal(jest.resolve("source-map-support")).exports;
    support.install({ environment: "node", handleUncaughtExceptions: false, retrieveSourceMap });
    // source-map-support sorts with random pivots, which must not count as a side effect of the test.
    wrapMethod(scope.Error, "prepareStackTrace", (prepare, ...args) => {
      const wasTracking = services.setSideEffectTracking(false);
      try {
        return prepare(...args);
      } finally {
        services.setSideEffectTracking(wasTracking);
      }
    });
  } else new (jest.load("@jest/source-map").SourceMapSupport)().install(sourceMapPaths);
}

function callIfFunction(value: unknown): unknown {
  return typeof value === "function" ? value() : undefined;
}

/**
 * Runs `create` with `vm.createContext` using `DONT_CONTEXTIFY`. In a contextified context, Node forwards each read of
 * a global variable to the backing object, which is slow.
 */
function withoutContextify<A>(create: () => A): A {
  const { createContext } = vm;
  vm.createContext = () => createContext(vm.constants.DONT_CONTEXTIFY);
  try {
    return create();
  } finally {
    vm.createContext = createContext;
  }
}

function instantiateEnvironment(
  { jest, setup, Environment }: JestEnvironmentOptions,
  { path, pragmas }: JestTestFileSpec,
): any {
  const { config, globalConfig } = setup;
  const { CustomConsole, NullConsole } = jest.load("@jest/console");
  const nullStream = new Writable({ write: (_chunk, _encoding, done) => done() });
  const console = new (globalConfig.silent ? NullConsole : CustomConsole)(nullStream, nullStream, () => "");
  const testEnvironmentOptions = { ...setup.environmentOptions, globalsCleanup: "off" };
  const projectConfig = { ...config, testEnvironmentOptions };
  const create = (): any =>
    new Environment({ globalConfig, projectConfig }, { console, docblockPragmas: pragmas, testPath: path });
  const environment = /[\\/]jest-environment-node[\\/]/.test(setup.environment) ? withoutContextify(create) : create();
  const scope = environment.global;
  scope.console = console;
  // Node's globals are defined lazily. Read them now, so that the first read does not look like a change by a test.
  for (const name of Object.getOwnPropertyNames(scope))
    if (name in globalThis && !name.endsWith("Storage")) Reflect.get(scope, name);
  return environment;
}
