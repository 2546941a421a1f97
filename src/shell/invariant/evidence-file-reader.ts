import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import {
  isConfigurationFile,
  isSetupFile,
  canAffectTests,
  findReferencedFiles,
} from "../../core/project/test-inputs.ts";
import { memoize } from "../../core/collections/memoize.ts";
import { readTextIfExists } from "../platform/file-operations.ts";
import { computeSha256 } from "../platform/hash.ts";
import { listAncestors, isInside, getRelativePath } from "../platform/paths.ts";
import { locateProject, type Project } from "../project/project.ts";

/** Reads the files that verdicts depend on, each at most once. Paths are relative to `cwd`. */
export interface EvidenceFileReader {
  /** Hashes `file`, ignoring line endings and a byte order mark. Returns `undefined` if it is not a regular file. */
  readonly getDigest: (file: string) => string | undefined;
  /**
   * Returns the configuration files in the ancestor directories of `files`, and the setup files that those reference.
   */
  readonly findConfigurationFiles: (files: ReadonlyArray<string>) => string[];
  readonly isIgnored: (file: string) => boolean;
  /** Lists every project file that git does not ignore and that can affect a test. */
  readonly listAllInputs: Effect.Effect<string[], ProbeError>;
}

export function createEvidenceFileReader(project: Project): EvidenceFileReader {
  const { root, cwd, ignored } = project;
  const toAbsolutePath = (file: string): string => path.resolve(cwd, file);
  const isFile = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isFile();
  const getProjectAncestors = (file: string): string[] =>
    listAncestors(file).filter((ancestor) => isInside(root, ancestor));
  const isIgnored = (file: string): boolean =>
    getProjectAncestors(toAbsolutePath(file)).some((ancestor) => ignored?.has(getRelativePath(root, ancestor)));

  const getDigest = memoize((file) => {
    if (!isFile(toAbsolutePath(file))) return undefined;
    const bytes = fs.readFileSync(toAbsolutePath(file), "latin1");
    return computeSha256(bytes.replace(/^\xEF\xBB\xBF/, "").replaceAll("\r\n", "\n")).slice(0, 32);
  });

  const listConfigurationFiles = memoize((directory): string[] => {
    const names = fs.existsSync(directory) ? fs.readdirSync(directory).filter(isConfigurationFile) : [];
    const isProjectFile = (file: string): boolean =>
      isInside(root, toAbsolutePath(file)) && isFile(toAbsolutePath(file)) && !isIgnored(file);
    const configurationFiles = new Set(
      names.map((name) => getRelativePath(cwd, path.join(directory, name))).filter(isProjectFile),
    );
    for (const file of configurationFiles) {
      // A referenced source file, such as the target of an alias, is an input only if a test uses it.
      const referencedFiles = findReferencedFiles(file, readTextIfExists(toAbsolutePath(file))!, isProjectFile);
      for (const setupFile of referencedFiles.filter(isSetupFile)) configurationFiles.add(setupFile);
    }
    return [...configurationFiles];
  });
  const findAncestorConfiguration = memoize((file) =>
    getProjectAncestors(path.dirname(toAbsolutePath(file))).flatMap(listConfigurationFiles),
  );

  return {
    getDigest,
    findConfigurationFiles: (files) => [...new Set(files.flatMap(findAncestorConfiguration))],
    isIgnored,
    listAllInputs: Effect.map(cwd === root ? Effect.succeed(project) : locateProject(root), ({ files }) =>
      files.filter(canAffectTests).map((file) => getRelativePath(cwd, path.join(root, file))),
    ),
  };
}
