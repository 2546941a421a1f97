import { loadNodeAdapter } from "../runners/node/adapter.ts";
import { runWorker } from "../runtime/worker-main.ts";

runWorker(loadNodeAdapter);
