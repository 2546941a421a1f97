import { fileURLToPath } from "node:url";

/** Returns the absolute path of `name`, a file that the build emits next to the bundle, such as `worker/vitest.cjs`. */
export function getAssetPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}
