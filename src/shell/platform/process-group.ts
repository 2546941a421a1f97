import { spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { MARK_VARIABLE } from "../../core/sandbox/protocol.ts";
import { getAssetPath } from "./assets.ts";
import { killMarkedProcesses, listProcessIds } from "./process-table.ts";

const IS_WINDOWS = process.platform === "win32";

/**
 * Each line of stdin lists the live process groups. Stdin closes when this process exits, even by SIGKILL. The script
 * then kills those groups and executes its arguments, which kill the marked processes.
 */
const WATCHDOG_SCRIPT = `while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
[ -z "$groups" ] || exec "$@"`;

const MARK_PREFIX = `${process.pid}-${Math.random().toString(36).slice(2)}-`;
let markCount = 0;

const liveGroupIds = new Set<number>();
let watchdog: Socket | undefined;

/**
 * Whether to spawn with `detached`, which gives a child its own process group. False on Windows, where only attached
 * children exit with their parent.
 */
export const DETACHED = !IS_WINDOWS;

/** Registers the process group `pid` with the watchdog, which kills it if this process dies before `killGroup`. */
export function watchGroup(pid: number): void {
  liveGroupIds.add(pid);
  updateWatchdog();
}

/** Kills the watched process group `pid`. A second call does nothing, because the ID may have been reused. */
export function killGroup(pid: number): void {
  if (!liveGroupIds.delete(pid)) return;
  sendKill(pid);
  updateWatchdog();
}

/** Sends SIGKILL to the group that `pid` leads, watched or not. */
export function sendKill(pid: number): void {
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    else process.kill(-pid, "SIGKILL");
  } catch {
    // The group has no member left.
  }
}

/** Returns a variable for a child's environment, and a function that kills each process that has inherited it. */
export function createProcessMark(): { readonly env: Record<string, string>; readonly killAll: () => void } {
  const mark = `${MARK_PREFIX}${++markCount}.`;
  const existingPids = listProcessIds();
  return { env: { [MARK_VARIABLE]: mark }, killAll: () => killMarkedProcesses(mark, existingPids) };
}

function updateWatchdog(): void {
  if (IS_WINDOWS) return;
  watchdog ??= startWatchdog();
  watchdog.write(`${[...liveGroupIds].join(" ")}\n`);
}

function startWatchdog(): Socket {
  const shell = spawn(
    "/bin/sh",
    ["-c", WATCHDOG_SCRIPT, "watchdog", process.execPath, getAssetPath("worker/kill-marked.cjs"), MARK_PREFIX],
    {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    },
  );
  // If the watchdog fails, scopes still kill their child processes.
  shell.on("error", () => {}).unref();
  return (shell.stdin as Socket).on("error", () => {}).unref();
}
