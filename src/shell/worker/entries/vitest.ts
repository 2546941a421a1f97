import { runWorker } from "../runtime/worker-main.ts";
import { loadVitestAdapter } from "../runners/vitest/adapter.ts";

// Vitest 3 imports its worker module by path. `boot.ts` passes it the path of this bundle.
export { getRpcOptions, runTests } from "../runners/vitest/boot.ts";

runWorker(loadVitestAdapter);
