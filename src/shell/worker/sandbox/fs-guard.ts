import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { WriteOperation } from "../../../core/sandbox/write-policy.ts";
import { type ResolvedTarget, resolveTarget } from "../../platform/resolve-target.ts";
import type { WriteGuard } from "./write-guard.ts";

interface WriteArgument {
  readonly operation: WriteOperation;
  readonly file: unknown;
  readonly followsLink?: boolean;
  /** Whether the call creates missing parent directories. */
  readonly createsParents?: boolean;
}

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
const getCwd = process.cwd.bind(process);
const nextTick = process.nextTick.bind(process);

const toContentWrite = (file: unknown): WriteArgument[] => [{ operation: "write", file, followsLink: true }];
const toMetadataWrite = (file: unknown): WriteArgument[] => [{ operation: "metadata", file, followsLink: true }];
const toLinkMetadataWrite = (file: unknown): WriteArgument[] => [{ operation: "metadata", file }];
const toRemoval = (file: unknown, options: any): WriteArgument[] => [
  { operation: options?.recursive ? "remove-tree" : "remove", file },
];
const toTempDirectory = (prefix: unknown): WriteArgument[] => [
  { operation: "create", file: `${toPath(prefix)}XXXXXX` },
];

/** The paths that each function of `node:fs` changes, from its arguments. Streams go through `open`. */
const WRITE_FUNCTIONS: Readonly<Record<string, (...args: any[]) => WriteArgument[]>> = {
  appendFile: toContentWrite,
  writeFile: toContentWrite,
  truncate: toContentWrite,
  open: (file, flags) => (isWriteMode(flags) ? toContentWrite(file) : []),
  copyFile: (_, destination) => toContentWrite(destination),
  cp: (_, file) => [{ operation: "write-tree", file, followsLink: true, createsParents: true }],
  mkdir: (file, options) => [{ operation: "create", file, createsParents: options?.recursive }],
  mkdtemp: toTempDirectory,
  mkdtempDisposable: toTempDirectory,
  symlink: (_, file) => [{ operation: "create", file }],
  link: (source, file) => [...toMetadataWrite(source), { operation: "create", file }],
  rename: (source, file) => [
    { operation: "remove-tree", file: source },
    { operation: "write-tree", file },
  ],
  rm: toRemoval,
  rmdir: toRemoval,
  unlink: toRemoval,
  chmod: toMetadataWrite,
  chown: toMetadataWrite,
  utimes: toMetadataWrite,
  lchmod: toLinkMetadataWrite,
  lchown: toLinkMetadataWrite,
  lutimes: toLinkMetadataWrite,
};

function isWriteMode(flags: unknown): boolean {
  if (typeof flags === "number") return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0;
  return typeof flags === "string" && /[wa+]/.test(flags);
}

/** Returns the path in an argument of an `fs` function, or `undefined` for an open file or an invalid value. */
export function toPath(argument: any): string | undefined {
  if (typeof argument === "string") return argument;
  if (ArrayBuffer.isView(argument)) return Buffer.from(argument as Uint8Array).toString();
  return argument?.protocol === "file:" ? fileURLToPath(argument.href) : undefined;
}

function resolveFromCwd(name: string, followsLink: boolean): ResolvedTarget {
  // `path.resolve` would remove `..` before symbolic links are followed.
  return resolveTarget(path.isAbsolute(name) ? name : getCwd() + path.sep + name, followsLink);
}

/** Calls `mkdtemp` in any of its three forms, and grants the directory whose name only its result tells. */
function callMkdtemp(guard: WriteGuard, call: (args: any[]) => any, args: any[]): unknown {
  const grant = (result: any): unknown => {
    if (result) guard.grantDirectory(resolveFromCwd(toPath(result.path ?? result)!, false).path);
    return result;
  };
  const callback = args.at(-1);
  if (typeof callback === "function")
    return call(args.with(-1, (error: unknown, name: unknown) => callback(error, grant(name))));
  const result = call(args);
  return result instanceof Promise ? result.then(grant) : grant(result);
}

/** Makes each writing function of `node:fs` fail with `EACCES` where `guard` blocks it. */
export function guardFileSystem(guard: WriteGuard): void {
  const findBlockedPath = ({ operation, file, followsLink = false, createsParents }: WriteArgument): string[] => {
    const name = toPath(file);
    if (!name) return [];
    const target = resolveFromCwd(name, followsLink);
    const action = guard.checkWrite(operation, createsParents ? { ...target, parentExists: true } : target);
    return action === "allow" ? [] : [name];
  };

  for (const [name, getWrites] of Object.entries(WRITE_FUNCTIONS)) {
    const wrap = (holder: any, key: string, fail: (error: Error, args: any[]) => unknown): void => {
      if (typeof holder[key] !== "function") return;
      holder[key] = new Proxy(holder[key], {
        apply(original, receiver, args) {
          const [blockedPath] = getWrites(...args).flatMap(findBlockedPath);
          const call = (given: any[]): unknown => Reflect.apply(original, receiver, given);
          if (blockedPath === undefined)
            return name.startsWith("mkdtemp") ? callMkdtemp(guard, call, args) : call(args);
          const error = new Error(`EACCES: permission denied, ${name} '${blockedPath}'`);
          return fail(Object.assign(error, { code: "EACCES", syscall: name, path: blockedPath }), args);
        },
      });
    };
    wrap(fs, name, (error, args) => nextTick(args.at(-1), error));
    wrap(fs.promises, name, (error) => Promise.reject(error));
    wrap(fs, `${name}Sync`, (error) => {
      throw error;
    });
  }
}
