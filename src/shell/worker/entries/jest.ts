import { loadJestAdapter } from "../runners/jest/adapter.ts";
import { runWorker } from "../runtime/worker-main.ts";

runWorker(loadJestAdapter);
