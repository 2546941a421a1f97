import { createHook } from "node:async_hooks";
import { createBuiltinFactory, requireInternal } from "../native/internals.ts";

const HARNESS_MODULE_ID = "internal/test_runner/harness";

/**
 * Backs `node:test` with a new instance of Node's test harness, without reporters, for each test run. Call it before
 * `node:test` is loaded. Returns a function that discards the current instance.
 */
export function installResettableHarness(): () => void {
  const createHarness = createBuiltinFactory(HARNESS_MODULE_ID);
  const utils = requireInternal("internal/test_runner/utils");
  const noop = async (): Promise<void> => {};
  const { bigint } = process.hrtime; // oxlint-disable-line typescript/unbound-method
  let hook: { disable(): void } | undefined;
  const moduleOverrides = {
    "internal/test_runner/utils": {
      ...utils,
      setupTestReporters: noop,
      parseCommandLine: () => ({ ...utils.parseCommandLine(), setup: noop }),
    },
    // Omit the `destroy` hook: it is slow for promises, and the data that it frees is discarded with the instance.
    async_hooks: { ...requireInternal("async_hooks"), createHook: ({ init }: any) => (hook = createHook({ init })) },
  };

  let instance: any;
  const getInstance = (): any => {
    if (instance !== undefined) return instance;
    // The harness captures `hrtime.bigint`. Give it the untracked one, so that its clock reads are not attributed to
    // tests.
    const trackedBigint = process.hrtime.bigint; // oxlint-disable-line typescript/unbound-method
    process.hrtime.bigint = bigint;
    instance = createHarness(moduleOverrides);
    process.hrtime.bigint = trackedBigint;
    return instance;
  };

  const harnessExports = requireInternal(HARNESS_MODULE_ID);
  for (const [name, original] of Object.entries<object>(harnessExports)) {
    harnessExports[name] = (...args: unknown[]): unknown => getInstance()[name](...args);
    for (const variant of Object.keys(original)) {
      harnessExports[name][variant] = (...args: unknown[]): unknown => getInstance()[name][variant](...args);
    }
  }
  return () => {
    hook?.disable();
    instance = undefined;
  };
}
