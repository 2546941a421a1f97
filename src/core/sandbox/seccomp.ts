import type { WriteOperation } from "./write-policy.ts";

export type Architecture = "x64" | "arm64";

/** A path that a system call changes. The numbers are indexes of the call's arguments. */
export interface PathArgument {
  readonly operation: WriteOperation;
  /** The file descriptor that a relative path starts from, or the file itself if there is no path. */
  readonly descriptor?: number;
  readonly path?: number;
  /** Whether a symbolic link in the last component is followed: always, or unless this argument has `AT_SYMLINK_NOFOLLOW`. */
  readonly follows?: true | { readonly unlessFlagIn: number };
  /** Whether `path` points to a `sockaddr`. */
  readonly isSocketAddress?: true;
}

export interface WriteSyscall {
  readonly name: string;
  readonly numbers: Partial<Record<Architecture, number>>;
  readonly targets: ReadonlyArray<PathArgument>;
  /** The index of the `open` flags. The call is reported only if they ask for write access. */
  readonly openFlags?: number;
}

function defineSyscall(name: string, [x64, arm64]: [number, number?], ...targets: PathArgument[]): WriteSyscall {
  return { name, numbers: { x64, arm64 }, targets };
}

function createPathArgument(operation: WriteOperation, path = 0): PathArgument {
  return { operation, path };
}

function createRelativePathArgument(operation: WriteOperation, descriptor = 0): PathArgument {
  return { operation, descriptor, path: descriptor + 1 };
}

function followLink(target: PathArgument, unlessFlagIn?: number): PathArgument {
  return { ...target, follows: unlessFlagIn === undefined ? true : { unlessFlagIn } };
}

const FILE_METADATA: PathArgument = { operation: "metadata", descriptor: 0 };
const PATH_METADATA = followLink(createPathArgument("metadata"));
const LINK_METADATA = createPathArgument("metadata");

/** The Linux system calls that change a file system. A hard link counts as a write to its source, whose content it shares. */
export const WRITE_SYSCALLS: ReadonlyArray<WriteSyscall> = [
  { ...defineSyscall("open", [2], followLink(createPathArgument("write"))), openFlags: 1 },
  { ...defineSyscall("openat", [257, 56], followLink(createRelativePathArgument("write"))), openFlags: 2 },
  defineSyscall("creat", [85], followLink(createPathArgument("write"))),
  defineSyscall("truncate", [76, 45], followLink(createPathArgument("write"))),
  defineSyscall("mkdir", [83], createPathArgument("create")),
  defineSyscall("mkdirat", [258, 34], createRelativePathArgument("create")),
  defineSyscall("mknod", [133], createPathArgument("create")),
  defineSyscall("mknodat", [259, 33], createRelativePathArgument("create")),
  defineSyscall("symlink", [88], createPathArgument("create", 1)),
  defineSyscall("symlinkat", [266, 36], createRelativePathArgument("create", 1)),
  defineSyscall("bind", [49, 200], { ...createPathArgument("create", 1), isSocketAddress: true }),
  defineSyscall("link", [86], PATH_METADATA, createPathArgument("create", 1)),
  defineSyscall(
    "linkat",
    [265, 37],
    followLink(createRelativePathArgument("metadata")),
    createRelativePathArgument("create", 2),
  ),
  defineSyscall("unlink", [87], createPathArgument("remove")),
  defineSyscall("rmdir", [84], createPathArgument("remove")),
  defineSyscall("unlinkat", [263, 35], createRelativePathArgument("remove")),
  defineSyscall("rename", [82], createPathArgument("remove-tree"), createPathArgument("write-tree", 1)),
  defineSyscall(
    "renameat",
    [264, 38],
    createRelativePathArgument("remove-tree"),
    createRelativePathArgument("write-tree", 2),
  ),
  defineSyscall(
    "renameat2",
    [316, 276],
    createRelativePathArgument("remove-tree"),
    createRelativePathArgument("write-tree", 2),
  ),
  defineSyscall("chmod", [90], PATH_METADATA),
  defineSyscall("fchmod", [91, 52], FILE_METADATA),
  defineSyscall("fchmodat", [268, 53], followLink(createRelativePathArgument("metadata"))),
  defineSyscall("chown", [92], PATH_METADATA),
  defineSyscall("lchown", [94], LINK_METADATA),
  defineSyscall("fchown", [93, 55], FILE_METADATA),
  defineSyscall("fchownat", [260, 54], followLink(createRelativePathArgument("metadata"), 4)),
  defineSyscall("utime", [132], PATH_METADATA),
  defineSyscall("utimes", [235], PATH_METADATA),
  defineSyscall("futimesat", [261], followLink(createRelativePathArgument("metadata"))),
  defineSyscall("utimensat", [280, 88], followLink(createRelativePathArgument("metadata"), 3)),
  defineSyscall("setxattr", [188, 5], PATH_METADATA),
  defineSyscall("lsetxattr", [189, 6], LINK_METADATA),
  defineSyscall("fsetxattr", [190, 7], FILE_METADATA),
  defineSyscall("removexattr", [197, 14], PATH_METADATA),
  defineSyscall("lremovexattr", [198, 15], LINK_METADATA),
  defineSyscall("fremovexattr", [199, 16], FILE_METADATA),
];

/**
 * `io_uring_setup`, `openat2`, `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`, which have the same numbers
 * on every architecture. They fail with `ENOSYS`, as on an older kernel, so programs use the calls above.
 */
const DISABLED_SYSCALLS = [425, 437, 452, 463, 466, 469];

const AUDIT_ARCH: Readonly<Record<Architecture, number>> = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
const X32_SYSCALL_BIT = 0x4000_0000;
/** `O_WRONLY | O_RDWR | O_CREAT | O_TRUNC`. */
const WRITE_FLAGS = 0o1103;

const OPCODE = { load: 0x20, jumpIfEqual: 0x15, jumpIfAnyBit: 0x45, return: 0x06 };
/** Byte offsets in `struct seccomp_data`. */
const OFFSET = { number: 0, architecture: 4, arguments: 16 };
const RESULT = { allow: 0x7fff_0000, notify: 0x7fc0_0000, enosys: 0x0005_0000 | 38 };

/** One `struct sock_filter`. The jump distances count the instructions to skip. */
export type BpfInstruction = readonly [opcode: number, skipIfTrue: number, skipIfFalse: number, operand: number];

/** Builds the seccomp program that reports each of `WRITE_SYSCALLS` to a supervisor, and lets all reads through. */
export function buildSeccompFilter(architecture: Architecture): BpfInstruction[] {
  const emitLoad = (offset: number): BpfInstruction => [OPCODE.load, 0, 0, offset];
  const emitReturn = (result: number): BpfInstruction => [OPCODE.return, 0, 0, result];
  const emitConditional = (opcode: number, operand: number, ...body: BpfInstruction[]): BpfInstruction[] => [
    [opcode, 0, body.length, operand],
    ...body,
  ];
  const emitSyscallCheck = ({ numbers, openFlags }: WriteSyscall): BpfInstruction[] => {
    const number = numbers[architecture];
    if (number === undefined) return [];
    if (openFlags === undefined) return emitConditional(OPCODE.jumpIfEqual, number, emitReturn(RESULT.notify));
    return emitConditional(
      OPCODE.jumpIfEqual,
      number,
      emitLoad(OFFSET.arguments + 8 * openFlags),
      ...emitConditional(OPCODE.jumpIfAnyBit, WRITE_FLAGS, emitReturn(RESULT.notify)),
      emitReturn(RESULT.allow),
    );
  };
  return [
    emitLoad(OFFSET.architecture),
    [OPCODE.jumpIfEqual, 1, 0, AUDIT_ARCH[architecture]],
    emitReturn(RESULT.enosys),
    emitLoad(OFFSET.number),
    ...emitConditional(OPCODE.jumpIfAnyBit, X32_SYSCALL_BIT, emitReturn(RESULT.enosys)),
    ...DISABLED_SYSCALLS.flatMap((number) => emitConditional(OPCODE.jumpIfEqual, number, emitReturn(RESULT.enosys))),
    ...WRITE_SYSCALLS.flatMap(emitSyscallCheck),
    emitReturn(RESULT.allow),
  ];
}
