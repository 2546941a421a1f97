import { runHost } from "../protocol/host.ts";
import { openMochaHost } from "../runners/mocha/host.ts";

runHost(openMochaHost);
