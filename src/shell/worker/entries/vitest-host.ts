import { runHost } from "../protocol/host.ts";
import { openVitestHost } from "../runners/vitest/host.ts";

runHost(openVitestHost);
