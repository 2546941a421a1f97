import childProcess from "node:child_process";
import crypto from "node:crypto";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import path from "node:path";
import timers from "node:timers/promises";
import { fileURLToPath } from "node:url";
import threads from "node:worker_threads";
import type { SideEffect } from "../../../core/mutation/model/test-run.ts";
import { isInside } from "../../platform/paths.ts";
import type { WorkerArguments } from "../protocol/adapter.ts";

/** Reports `sideEffect`. Returns false if tracking is off, which means that no test caused it. */
type SideEffectReporter = (sideEffect: SideEffect) => boolean;

/** Calls `onCall` before each call of `owner[name]`. The method's behaviour and properties are unchanged. */
export function spyOnMethod(owner: any, name: string, onCall: (args: any[], self: any) => void): void {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply(target, self, args) {
      onCall(args, self);
      return Reflect.apply(target, self, args);
    },
  });
}

/** The `fs` functions that write, each with the index of the argument that holds the modified path. */
const WRITE_PATH_ARGUMENT_INDEXES = {
  appendFile: 0,
  chmod: 0,
  copyFile: 1,
  cp: 1,
  createWriteStream: 0,
  link: 1,
  mkdir: 0,
  rename: 1,
  rm: 0,
  rmdir: 0,
  symlink: 1,
  truncate: 0,
  unlink: 0,
  utimes: 0,
  writeFile: 0,
};

/**
 * Reports the side effects of tests. Call it after loading the runner, so that the runner's own clock reads are not
 * attributed to tests. Returns a function that closes the servers, sockets, processes and threads that they leaked.
 */
export function trackSideEffects(
  { root, scratchDirectories }: WorkerArguments,
  reportSideEffect: SideEffectReporter,
): () => void {
  // A directory from `mkdtemp` has a random name, so it cannot be shared with another test run.
  const uniquePrefixes = new Set<string>();
  const isUniquePath = (file: string): boolean => [...uniquePrefixes].some((prefix) => file.startsWith(prefix));
  trackRandomnessAndTime(reportSideEffect);
  trackFileWrites((file, isUnique) => {
    const isTemporary = scratchDirectories.some((directory) => isInside(directory, file));
    if (isUnique && isTemporary) uniquePrefixes.add(file);
    reportSideEffect(isUniquePath(file) ? "io" : isTemporary || isInside(root, file) ? "writes" : "port");
  });
  const releaseResources = trackSocketsAndProcesses(isUniquePath, reportSideEffect);
  syncBuiltinESMExports();
  return releaseResources;
}

function trackRandomnessAndTime(reportSideEffect: (sideEffect: SideEffect) => void): void {
  const reportRandom = (): void => reportSideEffect("random");
  const reportClock = (): void => reportSideEffect("clock");
  trackGlobalSideEffects(globalThis, reportSideEffect);
  for (const name of ["randomBytes", "randomFillSync", "randomInt", "randomUUID"])
    spyOnMethod(crypto, name, reportRandom);
  for (const name of ["getRandomValues", "randomUUID"])
    spyOnMethod(Object.getPrototypeOf(crypto.webcrypto), name, reportRandom);
  spyOnMethod(process.hrtime, "bigint", reportClock);
  spyOnMethod(timers, "setTimeout", reportClock);
}

/** Reports the use of randomness and time through the built-ins of `scope`. */
export function trackGlobalSideEffects(
  scope: typeof globalThis,
  reportSideEffect: (sideEffect: SideEffect) => void,
): void {
  const reportClock = (): void => reportSideEffect("clock");
  spyOnMethod(scope.Math, "random", () => reportSideEffect("random"));
  spyOnMethod(scope.Date, "now", reportClock);
  spyOnMethod(scope.process, "hrtime", reportClock);
  for (const name of ["setTimeout", "setInterval"]) spyOnMethod(scope, name, reportClock);
}

function spyOnFsFunction(name: string, onCall: (args: unknown[]) => void): void {
  spyOnMethod(fs, name, onCall);
  spyOnMethod(fs, `${name}Sync`, onCall);
  spyOnMethod(fs.promises, name, onCall);
}

/** Returns the absolute path that `target` names, or an empty array for a file descriptor or handle. */
function resolvePathArgument(target: any): string[] {
  if (typeof target !== "string" && !ArrayBuffer.isView(target) && target?.href === undefined) return [];
  const name = String(target);
  return [name.startsWith("file:") ? fileURLToPath(name) : path.resolve(name)];
}

/** Calls `onRead` with the absolute path of each file whose content is read. */
export function trackFileReads(onRead: (file: string) => void): void {
  for (const name of ["readFile", "open", "createReadStream", "openAsBlob", "copyFile", "cp"]) {
    spyOnFsFunction(name, ([target]) => resolvePathArgument(target).forEach(onRead));
  }
}

function trackFileWrites(onChange: (file: string, isUnique: boolean) => void): void {
  const reportChange = (target: unknown, isUnique = false): void => {
    for (const file of resolvePathArgument(target)) onChange(file, isUnique);
  };
  const onOpen = ([target, flags]: unknown[]): void => {
    if (typeof flags === "string" ? /[wa+]/.test(flags) : typeof flags === "number" && (flags & 3) !== 0) {
      reportChange(target);
    }
  };
  for (const [name, index] of Object.entries(WRITE_PATH_ARGUMENT_INDEXES))
    spyOnFsFunction(name, (args) => reportChange(args[index]));
  spyOnFsFunction("rename", (args) => reportChange(args[0]));
  spyOnFsFunction("mkdtemp", (args) => reportChange(args[0], true));
  spyOnFsFunction("open", onOpen);
}

function trackSocketsAndProcesses(
  isUniquePath: (file: string) => boolean,
  reportSideEffect: SideEffectReporter,
): () => void {
  let cleanups: Array<() => unknown> = [];
  let servers: net.Server[] = [];
  const getAddressArgument = (args: any[]): unknown => {
    const [first] = args.flat();
    return typeof first === "object" && first !== null ? (first.path ?? first.port) : first;
  };
  const isOwnAddress = (address: unknown): boolean =>
    (typeof address === "string" && isUniquePath(address)) ||
    servers.some((server) => (server.address() as net.AddressInfo | null)?.port === Number(address));

  spyOnMethod(net.Server.prototype, "listen", (args, server: net.Server) => {
    const address = getAddressArgument(args);
    reportSideEffect(
      !address || address === "0" || typeof address === "function" || isOwnAddress(address) ? "io" : "port",
    );
    servers.push(server);
    server.on("connection", (socket) => cleanups.push(() => socket.destroy()));
    cleanups.push(() => server.listening && server.close());
  });
  spyOnMethod(net.Socket.prototype, "connect", (args, socket: net.Socket) => {
    reportSideEffect(isOwnAddress(getAddressArgument(args)) ? "io" : "port");
    cleanups.push(() => socket.destroy());
  });
  spyOnMethod(childProcess.ChildProcess.prototype, "spawn", (_, child: childProcess.ChildProcess) => {
    if (reportSideEffect("spawns")) cleanups.push(() => child.kill("SIGKILL"));
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"])
    spyOnMethod(childProcess, name, () => reportSideEffect("spawns"));
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, newTarget) {
      const thread: threads.Worker = Reflect.construct(target, args, newTarget);
      if (reportSideEffect("spawns")) cleanups.push(() => thread.terminate());
      return thread;
    },
  });
  return () => {
    for (const cleanup of cleanups) cleanup();
    cleanups = [];
    servers = [];
  };
}
