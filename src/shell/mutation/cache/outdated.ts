import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { isOutdatedCacheFile } from "../../../core/mutation/cache/format.ts";
import { listAncestors, isInside } from "../../platform/paths.ts";
import type { Project } from "../../project/project.ts";

const HEAD_BYTES = 32;

/**
 * Deletes the cache files of earlier formats in `cwd`, in the directories up to the project's root, and in the
 * packages below `cwd`. A file that cannot be deleted is skipped, and is never read either.
 */
export function deleteOutdatedCaches({ root, cwd, files }: Project): Effect.Effect<void> {
  const packageDirectories = files
    .filter((file) => file.endsWith("/package.json"))
    .map((file) => path.dirname(path.join(cwd, file)));
  const directories = [...listAncestors(cwd).filter((directory) => isInside(root, directory)), ...packageDirectories];
  return Effect.sync(() => {
    for (const directory of directories) {
      const cacheDirectory = path.join(directory, ".probe", "local", "cache");
      if (fs.existsSync(cacheDirectory)) ignoreErrors(() => deleteOutdatedFiles(cacheDirectory));
    }
  });
}

function deleteOutdatedFiles(cacheDirectory: string): void {
  for (const entry of fs.readdirSync(cacheDirectory, { withFileTypes: true })) {
    const file = path.join(cacheDirectory, entry.name);
    ignoreErrors(() => {
      if (entry.isFile() && isOutdatedCacheFile(entry.name, readHead(file))) fs.rmSync(file);
    });
  }
}

function readHead(file: string): string {
  const buffer = Buffer.alloc(HEAD_BYTES);
  const descriptor = fs.openSync(file, "r");
  try {
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer));
  } finally {
    fs.closeSync(descriptor);
  }
}

function ignoreErrors(action: () => void): void {
  try {
    action();
  } catch {
    // The directory is read-only, or a concurrent run has removed the file.
  }
}
