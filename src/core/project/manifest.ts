import * as Predicate from "effect/Predicate";

/** The fields of a `package.json` that probe uses. */
export interface PackageManifest {
  readonly name: string;
  readonly version: string;
  readonly scripts: Readonly<Record<string, string>>;
  /** Names of dependencies and development dependencies. */
  readonly dependencies: ReadonlyArray<string>;
  /** Paths of the package's executables, by command name. */
  readonly bin: Readonly<Record<string, string>>;
  readonly hasWorkspaces: boolean;
  /** Globs that match the directories of the workspace's packages. */
  readonly workspaces: ReadonlyArray<string>;
  /** Dependencies of every kind, each with its version range or protocol. */
  readonly dependencyRanges: ReadonlyArray<readonly [name: string, range: string]>;
}

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/** Reads a parsed `package.json` as leniently as npm does: a field of the wrong type counts as missing. */
export function parsePackageManifest(json: unknown): PackageManifest {
  const fields = Predicate.isObject(json) ? json : {};
  const { name, version, bin } = fields;
  return {
    name: typeof name === "string" ? name : "",
    version: typeof version === "string" ? version : "",
    scripts: pickStringFields(fields.scripts),
    dependencies: Object.keys({
      ...pickStringFields(fields.dependencies),
      ...pickStringFields(fields.devDependencies),
    }),
    bin: pickStringFields(typeof bin === "string" && typeof name === "string" ? { [name]: bin } : bin),
    hasWorkspaces: fields.workspaces !== undefined,
    workspaces: getWorkspaceGlobs(fields.workspaces),
    dependencyRanges: DEPENDENCY_FIELDS.flatMap((field) => Object.entries(pickStringFields(fields[field]))),
  };
}

/**
 * Returns the globs of a `workspaces` field or a parsed `pnpm-workspace.yaml`: an array, or an array under `packages`.
 */
export function getWorkspaceGlobs(value: unknown): string[] {
  return filterStrings(Predicate.isObject(value) ? value.packages : value);
}

/** Returns each injected dependency in pnpm's parsed `.modules.yaml`, with the directory that it was copied from. */
export function listInjectedDirectories(modules: unknown): Array<readonly [copy: string, source: string]> {
  const injected = Predicate.isObject(modules) && Predicate.isObject(modules.injectedDeps) ? modules.injectedDeps : {};
  return Object.entries(injected).flatMap(([source, copies]) =>
    filterStrings(copies).map((copy) => [copy, source] as const),
  );
}

function filterStrings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter(Predicate.isString) : [];
}

function pickStringFields(value: unknown): Record<string, string> {
  const entries = Predicate.isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}
