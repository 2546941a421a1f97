import { getRawPointer } from "node:ffi";
import fs from "node:fs";
import {
  type Architecture,
  buildSeccompFilter,
  type PathArgument,
  WRITE_SYSCALLS,
} from "../../../core/sandbox/seccomp.ts";
import { callKernel, libc, requireSuccess, setProcessOption } from "./libc.ts";
import { resolveTarget } from "../../platform/resolve-target.ts";
import type { GuardAction, WriteGuard } from "./write-guard.ts";

const SECCOMP_SET_MODE_FILTER = 1n;
/** `NEW_LISTENER`, and `SPEC_ALLOW`, without which some kernels slow the process down with a CPU mitigation. */
const FILTER_FLAGS = 8n | 4n;
const IOCTL = { receive: 0xc050_2100n, send: 0xc018_2101n, setFlags: 0x4008_2104n };
const SYNC_WAKE_UP = 1n;
const FLAG_CONTINUE = 1;

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100n;
/** The bit that distinguishes `O_TMPFILE`, which creates a file with no name. */
const O_TMPFILE = 0o20_000_000n;
const AF_UNIX = 1;
const PATH_MAX = 4096;
const EACCES = 13;

const architecture = process.arch as Architecture;
const syscallsByNumber = new Map(WRITE_SYSCALLS.map((syscall) => [syscall.numbers[architecture], syscall]));

/** `struct seccomp_notif` and `struct seccomp_notif_resp`. */
const notification = Buffer.allocUnsafeSlow(80);
const response = Buffer.allocUnsafeSlow(24);
const pathBuffer = Buffer.allocUnsafeSlow(PATH_MAX);

/**
 * Makes the kernel suspend each write of this thread, and of the processes that it starts, until `answerSyscall` has
 * decided it. Returns the listener's descriptor. The calling thread must change no file from then on.
 */
export function installSeccompFilter(): number {
  const instructions = buildSeccompFilter(architecture);
  const program = Buffer.allocUnsafeSlow(16 + 8 * instructions.length);
  program.writeUInt16LE(instructions.length);
  program.writeBigUInt64LE(getRawPointer(program) + 16n, 8);
  instructions.forEach(([opcode, skipIfTrue, skipIfFalse, operand], index) => {
    const offset = program.writeUInt16LE(opcode, 16 + 8 * index);
    program.writeUInt32LE(operand, program.writeUInt8(skipIfFalse, program.writeUInt8(skipIfTrue, offset)));
  });
  setProcessOption("setNoNewPrivileges", 1n);
  const listener = callKernel("seccomp", SECCOMP_SET_MODE_FILTER, FILTER_FLAGS, getRawPointer(program));
  // An optimisation that kernels before 6.6 reject.
  libc.ioctl(requireSuccess("seccomp", listener), IOCTL.setFlags, SYNC_WAKE_UP);
  return listener;
}

/**
 * Receives one suspended system call and answers it. Returns false if mutated code was blocked: that call stays
 * suspended, and the caller must end the command.
 */
export function answerSyscall(listener: number, guard: WriteGuard): boolean {
  // The call is gone if a signal has interrupted it.
  if (libc.ioctl(listener, IOCTL.receive, notification.fill(0)) < 0) return true;
  const action = decideSyscall(guard);
  if (action === "block" && guard.isMutated()) return false;
  notification.copy(response.fill(0), 0, 0, 8);
  if (action === "allow") response.writeUInt32LE(FLAG_CONTINUE, 20);
  else response.writeInt32LE(-EACCES, 16);
  libc.ioctl(listener, IOCTL.send, response);
  return true;
}

function getArgument(index: number): bigint {
  return notification.readBigUInt64LE(32 + 8 * index);
}

function decideSyscall(guard: WriteGuard): GuardAction {
  const threadId = notification.readUInt32LE(8);
  const { name, targets, openFlags } = syscallsByNumber.get(notification.readInt32LE(16))!;
  if (openFlags !== undefined && (getArgument(openFlags) & O_TMPFILE) !== 0n) return "allow";
  try {
    for (const target of targets) {
      const file = readTargetPath(threadId, target);
      if (file === undefined) continue;
      const resolved = resolveTarget(file.path, file.followsLink);
      // Pipes, sockets and the settings of a process resolve to here.
      if (/^\/proc\/\d+\//.test(resolved.path)) continue;
      const action = guard.checkWrite(target.operation, resolved);
      if (action !== "allow") return action;
    }
    return "allow";
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // The process has ended, or its pointer or descriptor is invalid, so the call fails by itself.
    if (code === "ENOENT" || code === "ESRCH" || code === "EIO") return "allow";
    // A process that forbids tracing, such as ssh-agent, hides its arguments.
    if (!guard.isMutated()) return "allow";
    guard.recordEvent("blocked-write", `an unreadable path (${name})`);
    return "block";
  }
}

/** Returns the absolute path that `target` names in the suspended call, or `undefined` if it names no file. */
function readTargetPath(threadId: number, target: PathArgument): { path: string; followsLink: boolean } | undefined {
  const processDirectory = `/proc/${threadId}`;
  const name = readPathArgument(processDirectory, target);
  const descriptor =
    target.descriptor === undefined ? AT_FDCWD : Number(BigInt.asIntN(32, getArgument(target.descriptor)));
  if (name === "")
    return descriptor === AT_FDCWD ? undefined : { path: `${processDirectory}/fd/${descriptor}`, followsLink: true };
  const { follows = false } = target;
  const followsLink =
    typeof follows === "boolean" ? follows : (getArgument(follows.unlessFlagIn) & AT_SYMLINK_NOFOLLOW) === 0n;
  if (name.startsWith("/")) {
    const path = name
      .replace(/^\/dev\/std(in|out|err)$/, (_, stream: string) => `/dev/fd/${["in", "out", "err"].indexOf(stream)}`)
      .replace(/^\/dev\/fd\//, "/proc/self/fd/")
      .replace(/^\/proc\/(thread-)?self\//, `${processDirectory}/`);
    return { path, followsLink };
  }
  const base = fs.readlinkSync(`${processDirectory}/${descriptor === AT_FDCWD ? "cwd" : `fd/${descriptor}`}`);
  return { path: `${base}/${name}`, followsLink };
}

/** Reads a C string from the memory of the suspended process. It is empty for a null pointer or a network address. */
function readPathArgument(processDirectory: string, { path, isSocketAddress }: PathArgument): string {
  if (path === undefined || getArgument(path) === 0n) return "";
  const length = isSocketAddress ? Math.min(Number(BigInt.asUintN(32, getArgument(path + 1))), PATH_MAX) : PATH_MAX;
  const memory = fs.openSync(`${processDirectory}/mem`, "r");
  try {
    const bytes = pathBuffer.subarray(0, fs.readSync(memory, pathBuffer, 0, length, getArgument(path)));
    if (isSocketAddress && bytes.readUInt16LE() !== AF_UNIX) return "";
    const text = bytes.subarray(isSocketAddress ? 2 : 0);
    const end = text.indexOf(0);
    return text.toString("utf8", 0, end === -1 ? text.length : end);
  } finally {
    fs.closeSync(memory);
  }
}
