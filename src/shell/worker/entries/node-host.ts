import { runHost } from "../protocol/host.ts";
import { openNodeHost } from "../runners/node/host.ts";

runHost(openNodeHost);
