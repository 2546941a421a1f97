import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { CONFIG_VARIABLE, type GuardConfig } from "../../../core/sandbox/protocol.ts";
import { propagateGuard } from "./child-environment.ts";
import { guardFileSystem } from "./fs-guard.ts";
import { watchLinkedPackages } from "./linked-packages.ts";
import { openEventLog, openWriteGuard } from "./write-guard.ts";

/** Installs, in this Node process or thread, the parts of the guard that the kernel does not provide. */
export function installInProcessGuard(preloadFile: string): void {
  const configFile = process.env[CONFIG_VARIABLE];
  if (configFile === undefined) return;
  const config: GuardConfig = JSON.parse(fs.readFileSync(configFile, "utf8"));
  if (config.guard === "in-process") {
    guardFileSystem(openWriteGuard(config));
    propagateGuard(preloadFile);
  }
  if (config.linkedProject !== undefined)
    watchLinkedPackages(config.linkedProject, config.policy, openEventLog(config));
  syncBuiltinESMExports();
}
