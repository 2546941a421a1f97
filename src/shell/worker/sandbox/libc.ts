import { dlopen } from "node:ffi";

/** The C functions that the supervisor needs. On x64 and arm64 Linux, variadic arguments are passed like fixed ones. */
export const libc = dlopen(null, {
  syscall: { return: "int64", arguments: ["int64", "int64", "int64", "int64", "int64"] },
  prctl: { return: "int32", arguments: ["int32", "int64", "int64", "int64", "int64"] },
  ioctl: { return: "int32", arguments: ["int32", "int64", "pointer"] },
  poll: { return: "int32", arguments: ["pointer", "int64", "int32"] },
  waitpid: { return: "int32", arguments: ["int32", "pointer", "int32"] },
  mount: { return: "int32", arguments: ["pointer", "pointer", "pointer", "int64", "pointer"] },
  signal: { return: "pointer", arguments: ["int32", "pointer"] },
  _exit: { return: "void", arguments: ["int32"] },
}).functions;

const SYSCALL_NUMBERS = {
  seccomp: process.arch === "x64" ? 317n : 277n,
  mknodat: process.arch === "x64" ? 259n : 33n,
  pidfd_open: 434n,
};

const PRCTL_OPTIONS = { setDumpable: 4, setChildSubreaper: 36, setNoNewPrivileges: 38, ambientCapabilities: 47 };

/** Makes a system call that not every C library wraps. Returns -1 on failure. */
export function callKernel(name: keyof typeof SYSCALL_NUMBERS, first: bigint, second = 0n, third = 0n): number {
  return Number(libc.syscall(SYSCALL_NUMBERS[name], first, second, third, 0n));
}

export function setProcessOption(option: keyof typeof PRCTL_OPTIONS, value: bigint): void {
  requireSuccess(`prctl(${option})`, libc.prctl(PRCTL_OPTIONS[option], value, 0n, 0n, 0n));
}

/** Returns `result`, or throws if it is negative. */
export function requireSuccess(call: string, result: number): number {
  if (result < 0) throw new Error(`${call} failed`);
  return result;
}
