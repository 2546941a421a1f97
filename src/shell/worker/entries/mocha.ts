import { loadMochaAdapter } from "../runners/mocha/adapter.ts";
import { runWorker } from "../runtime/worker-main.ts";

runWorker(loadMochaAdapter);
