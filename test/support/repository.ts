import { existsSync } from "node:fs";
import * as path from "node:path";

/** The root of this checkout, from a source file or from a bundle of it. */
export const REPOSITORY_ROOT = findPackageRoot(import.meta.dirname);

/** The built CLI. */
export const CLI_PATH = path.resolve(REPOSITORY_ROOT, process.env.PROBE_DIST ?? "dist", "cli.js");

function findPackageRoot(directory: string): string {
  return existsSync(path.join(directory, "package.json")) ? directory : findPackageRoot(path.dirname(directory));
}
