import { createRequire } from "node:module";
import path from "node:path";

/** Resolves and loads the packages of the project's Jest installation. */
export interface JestPackage {
  resolve(name: string): string;
  load(name: string): any;
  /** Returns true if the package `name` lists `dependency` in its `dependencies`. */
  hasDependency(name: string, dependency: string): boolean;
}

/** For each package, the dependent to resolve it from. All other packages resolve from `@jest/core`. */
const DEPENDENTS: Readonly<Record<string, string>> = {
  "@jest/core": "jest",
  "jest-cli": "jest",
  "jest-circus/runner": "jest-config",
  "@jest/source-map": "jest-runner",
  "jest-docblock": "jest-runner",
  "source-map-support": "jest-runner",
};

export function locateJest(packageDir: string): JestPackage {
  const manifest = path.join(packageDir, "package.json");
  const resolve = (name: string): string =>
    name === "jest" ? manifest : createRequire(resolve(DEPENDENTS[name] ?? "@jest/core")).resolve(name);
  const load = (name: string): any => createRequire(manifest)(resolve(name));
  return {
    resolve,
    load,
    hasDependency: (name, dependency) => dependency in load(`${name}/package.json`).dependencies,
  };
}

/** The `setup` of a Jest `WorkerGroup`. */
export interface JestSetup {
  readonly address: string;
  readonly project: number;
  readonly globalConfig: any;
  readonly config: any;
  readonly moduleMap: unknown;
  /** The path of the test environment. `environmentOptions` includes the options from the docblock. */
  readonly environment: string;
  readonly environmentOptions: object;
}

/** A module's source after the host has transformed it. */
export interface JestTransformResult {
  readonly code: string;
  readonly sourceMapPath?: string;
}

export interface JestTestFileSpec {
  readonly path: string;
  /** The pragmas in the file's docblock. */
  readonly pragmas: object;
}

/** Throws unless `object` has every member in the space-separated list `names`. */
export function assertMembers(objectName: string, object: any, names: string): void {
  const missing = names.split(" ").find((name) => object?.[name] === undefined);
  if (missing !== undefined) throw new Error(`Jest's ${objectName} has no member ${missing}`);
}

/** Replaces `owner[name]` with `wrapper`, which receives the bound original method followed by the call's arguments. */
export function wrapMethod(owner: any, name: string, wrapper: (original: any, ...args: any[]) => unknown): void {
  const original = owner[name];
  owner[name] = function (this: unknown, ...args: unknown[]): unknown {
    return wrapper(original.bind(this), ...args);
  };
}
