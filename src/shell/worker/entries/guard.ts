import { installInProcessGuard } from "../sandbox/preload.ts";

installInProcessGuard(__filename);
