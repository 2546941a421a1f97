import type { RunnerAdapterLoader } from "../../protocol/adapter.ts";
import { requireInternal } from "../native/internals.ts";
import { createNativeModuleSystem } from "../native/modules.ts";
import { createProgramRunner } from "../native/program.ts";
import type { NodePreloads } from "../native/setup.ts";
import { installResettableHarness } from "./harness.ts";
import type { NodeTestFileSpec } from "./host.ts";
import { installTestHooks } from "./test-hooks.ts";

/** Runs each test file as the main module, like the child process that `node --test` would spawn for it. */
export const loadNodeAdapter: RunnerAdapterLoader = async (_, services) => {
  process.env.NODE_TEST_CONTEXT = "child-v8";
  const discardHarness = installResettableHarness();
  const beginTestRun = installTestHooks();
  const { mock } = requireInternal("node:test");
  requireInternal("node:assert");

  return async (setup, slotNumber) => {
    process.env.NODE_TEST_WORKER_ID = String(slotNumber);
    const modules = createNativeModuleSystem(services, setup as NodePreloads);
    const runProgram = createProgramRunner(services);
    return {
      runTestFile: (spec, listener) =>
        runProgram(listener, async (program) => {
          const { file, isEsm } = spec as NodeTestFileSpec;
          beginTestRun(program);
          process.argv.splice(1, Infinity, file);
          await modules.preload();
          await modules.runMain(file, isEsm);
        }),
      reset() {
        mock.reset();
        discardHarness();
        modules.evictProjectModules();
      },
      isPersistentModule: () => false,
    };
  };
};
