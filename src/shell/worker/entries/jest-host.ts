import { runHost } from "../protocol/host.ts";
import { openJestHost } from "../runners/jest/host.ts";

runHost(openJestHost);
