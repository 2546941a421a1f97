import { getRawPointer } from "node:ffi";
import fs from "node:fs";
import path from "node:path";
import type { GuardConfig } from "../../../core/sandbox/protocol.ts";
import { callKernel, libc, requireSuccess, setProcessOption } from "./libc.ts";

const AT_FDCWD = -100n;
const PR_CAP_AMBIENT_CLEAR_ALL = 4n;

/**
 * Mounts each `node_modules` of `config.mounts` as an overlay file system, and drops the capabilities that this needed.
 * The process must be in a mount namespace of its own.
 */
export function mountPackages({ mounts, mountDirectory, isWorker }: GuardConfig): void {
  mounts.forEach(({ source, destination, hiddenNames }, index) => {
    const createLayer = (name: string): string => {
      const directory = path.join(mountDirectory, `${name}-${index}`);
      fs.mkdirSync(directory);
      return directory;
    };
    const lowerLayers = [
      ...(isWorker ? [destination] : []),
      ...(hiddenNames.length > 0 ? [addWhiteouts(createLayer("hidden"), hiddenNames)] : []),
      source,
    ];
    const descriptors: number[] = [];
    // A descriptor's path needs no escaping in the option string.
    const openLayer = (directory: string): string => {
      descriptors.push(fs.openSync(directory, "r"));
      return `/proc/self/fd/${descriptors.at(-1)}`;
    };
    const options = [
      `lowerdir=${lowerLayers.map(openLayer).join(":")}`,
      `upperdir=${openLayer(isWorker ? createLayer("upper") : destination)}`,
      `workdir=${openLayer(createLayer("work"))}`,
      // `volatile` keeps the unmount from flushing the whole disk. `index=off` lets several mounts share a layer.
      "userxattr,volatile,index=off",
    ];
    requireSuccess(`mount(${destination})`, libc.mount("overlay", destination, "overlay", 0n, options.join(",")));
    for (const descriptor of descriptors) fs.closeSync(descriptor);
  });
  if (mounts.length > 0) setProcessOption("ambientCapabilities", PR_CAP_AMBIENT_CLEAR_ALL);
}

/** A character device with the number 0 hides its name in the layers below. */
function addWhiteouts(directory: string, names: ReadonlyArray<string>): string {
  for (const name of names) {
    const file = Buffer.from(`${path.join(directory, name)}\0`);
    requireSuccess(
      `mknod(${name})`,
      callKernel("mknodat", AT_FDCWD, getRawPointer(file), BigInt(fs.constants.S_IFCHR)),
    );
  }
  return directory;
}
