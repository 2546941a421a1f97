import { type UntestedPackage, getUntestedReason } from "./untested-packages.ts";

/**
 * Returns why the package at `directory`, which has no runner, counts as untested. One without test files does not if the
 * root has a suite, since that may cover it.
 *
 * @param files The package's files, relative to it.
 */
export function classifyRunnerlessPackage(
  directory: string,
  files: ReadonlyArray<string>,
  hasRootSuite: boolean,
): UntestedPackage[] {
  const why = getUntestedReason(files);
  return why === "no-runner" || !hasRootSuite ? [{ directory, reason: why }] : [];
}

/** Returns the root as untested if it has no suite, although `files`, which lie in no package, include tests. */
export function classifyRunnerlessRoot(files: ReadonlyArray<string>): UntestedPackage[] {
  return classifyRunnerlessPackage(".", files, true);
}
