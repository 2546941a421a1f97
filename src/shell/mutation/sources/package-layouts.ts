import { join } from "node:path";
import * as Result from "effect/Result";
import { type PackageSourceLayout, inferSourceLayout } from "../../../core/project/source-files.ts";
import { getParentPaths } from "../../../core/project/parent-paths.ts";
import { readTextIfExists } from "../../platform/file-operations.ts";

/** Returns the source and output directories of each package among `files`. */
export function readPackageLayouts(cwd: string, files: ReadonlyArray<string>): PackageSourceLayout[] {
  const readOrEmpty = (file: string): string =>
    Result.getOrUndefined(Result.try(() => readTextIfExists(join(cwd, file)))) ?? "";
  const nestedPackages = files
    .filter((file) => file.endsWith("/package.json"))
    .map((file) => file.slice(0, -"package.json".length));
  const directories = new Set(files.flatMap(getParentPaths));
  return ["", ...nestedPackages].map((directory) => {
    const hasSrc = directories.has(`${directory}src`);
    return inferSourceLayout(
      directory,
      readOrEmpty(`${directory}package.json`),
      readOrEmpty(`${directory}tsconfig.json`),
      hasSrc,
    );
  });
}
