import type { Context } from "node:vm";
import type { SideEffect, TestRunRequest, TestRunResult } from "../../../core/mutation/model/test-run.ts";

/** The global state that all code in a worker shares, and that is restored after each test run. */
export interface Realm {
  /** Snapshots the own properties of `object`, so that `restore` resets them. */
  trackProperties(object: object): void;
  /** Registers `cleanup` to run at the end of the current test run. */
  addCleanup(cleanup: () => void): void;
  /**
   * Exempts from `restore` all changes made until the returned function is called. Used while loading a cached package,
   * which will not repeat its initialization.
   */
  beginPersistentChanges(): () => void;
  /** Returns a function that returns true if any state that `restore` resets has changed since this call. */
  createChangeDetector(): () => boolean;
  restore(): void;
}

/** Receives the runner's events for one test run. A `testIndex` counts tests in declaration order, from 0. */
export interface TestRunListener {
  /** The indexes of the tests to run, or undefined to run all. */
  readonly selectedTests: ReadonlySet<number> | undefined;
  /**
   * Registers a test and returns true if it should run. `timeoutMs` is the runner's timeout for it. `file` is the
   * absolute path of its spec file, for a suite that runs in one process.
   */
  declareTest(testIndex: number, name: string, timeoutMs: number, file?: string): boolean;
  /** `isSerial` is false for a test that may run concurrently with others. */
  onTestStart(testIndex: number, isSerial: boolean): void;
  onTestEnd(testIndex: number): void;
  /** Reports a failure. `testIndex` is `OUTSIDE_TESTS` for a load error, a failed hook or an unhandled error. */
  onFailure(testIndex: number, message: string): void;
  /** Returns true if no mutant has run and nothing has failed, so that the declared tests are valid for later runs. */
  isUnmutated(): boolean;
  /** Returns true if the remaining tests cannot change the result and can be skipped. */
  isResultKnown(): boolean;
}

/** The interface between a worker and a test runner. It only loads and runs tests; the worker interprets them. */
export interface RunnerAdapter {
  /** Runs the test file that `spec` describes, re-evaluating its setup files and every project module. */
  runTestFile(spec: unknown, listener: TestRunListener): Promise<void>;
  /** Resets the runner state that the test run changed, such as mocks and fake timers. */
  reset(): void;
  /** Returns true if `runTestFile` cannot re-evaluate `module`, a file name from a stack trace. */
  isPersistentModule(module: string): boolean;
}

/** The services that a worker provides to its adapter. */
export interface WorkerServices {
  /** The root directory of the project's copy. */
  readonly root: string;
  readonly reportSideEffect: (sideEffect: SideEffect) => void;
  /** Records that the test run loads or reads `file`. A cached verdict depends on all such files. */
  readonly reportFileUse: (file: string) => void;
  /** Records that project code imports `file` of an installed package, which stays loaded between test runs. */
  readonly reportDependency: (file: string) => void;
  /** Turns side effect tracking on or off, for example off while compiling. Returns the previous setting. */
  setSideEffectTracking(enabled: boolean): boolean;
  /** Returns true if any test run in this worker may have modified the copy, which invalidates cached sources. */
  mayHaveModifiedFiles(): boolean;
  /** Resolves when the event loop is empty, at the point where a process for this test run alone would exit. */
  waitForIdle(): Promise<void>;
  /** Cancels the test run's timers, closes its servers and kills its child processes. */
  releaseResources(): void;
  /** Returns the worker's realm, which exists only after the adapter has been created. */
  readonly getRealm: () => Realm;
  /**
   * Installs the mutant switch, the worker's clock and side effect tracking in the `vm` context `context`. Returns its
   * realm, including any DOM, which the adapter must restore after each test run.
   */
  prepareContext(context: Context): Realm;
}

/**
 * Loads the runner from `packageDir` at worker startup. The returned function creates the adapter once the shell has
 * sent the group's `setup`. `slotNumber` is the worker's slot in the pool, from 1.
 */
export type RunnerAdapterLoader = (
  packageDir: string,
  services: WorkerServices,
) => Promise<(setup: unknown, slotNumber: number) => Promise<RunnerAdapter>>;

/** The worker's only command-line argument, as JSON. */
export interface WorkerArguments {
  readonly id: number;
  readonly packageDir: string;
  readonly root: string;
  /** The directory that `root` was copied from. */
  readonly originalRoot: string;
  /** The home and temporary directories created for the tests. */
  readonly scratchDirectories: ReadonlyArray<string>;
  /** The file to which child processes and threads of tests append the indexes of the mutants that they reach. */
  readonly mutantLogFile: string;
}

export type WorkerRequest =
  | { readonly probe: "open"; readonly group: WorkerGroup; readonly slotNumber: number; readonly mutantCount: number }
  | { readonly probe: "run"; readonly testRun: TestRunRequest; readonly file: unknown };

export type WorkerResponse =
  | { readonly probe: "opened" }
  | { readonly probe: "alive" }
  | { readonly probe: "result"; readonly result: TestRunResult; readonly isWorkerUnusable: boolean }
  /** The request failed, usually because the runner's internals differ from what the adapter supports. */
  | { readonly probe: "error"; readonly reason: string };

/** A test file as listed by the runner's host process. */
export interface HostTestFile {
  /** The absolute path, or an empty string for a whole suite that runs in one process and counts as one file. */
  readonly path: string;
  /** The index in `HostTestSuite.groups`. */
  readonly groupIndex: number;
  /** Passed to `RunnerAdapter.runTestFile`. */
  readonly spec: unknown;
  /** Why the file cannot run in a warm worker. */
  readonly unsupportedReason?: string | undefined;
}

/** The launch settings of test files that can share a worker. */
export interface WorkerGroup {
  readonly nodeArgs: ReadonlyArray<string>;
  /** The environment variables that the runner adds. */
  readonly env: Readonly<Record<string, string>>;
  /** Passed to the function that creates the adapter. */
  readonly setup: unknown;
}

export interface HostTestSuite {
  readonly files: ReadonlyArray<HostTestFile>;
  readonly groups: ReadonlyArray<WorkerGroup>;
  /** True if the project runs one test file at a time. */
  readonly serial: boolean;
  /** True if the host must run a global teardown before it exits. */
  readonly hasGlobalTeardown: boolean;
}
