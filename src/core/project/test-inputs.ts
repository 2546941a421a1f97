import type { TestFileDependencies } from "../mutation/model/result.ts";

const CONFIGURATION = new RegExp(
  String.raw`^(package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|` +
    String.raw`[tj]sconfig(\..+)?\.json|\.(babelrc|mocharc|swcrc|browserslistrc)(\.\w+)?|jest-preset\.\w+|` +
    String.raw`(vite|vitest|jest|babel|postcss|ava)(\..+)?\.(config|workspace)(\..+)?\.\w+|node\.config\.json)$`,
);

/** Returns true if a file called `name` can change how the tests in its directory and subdirectories run. */
export function isConfigurationFile(name: string): boolean {
  return CONFIGURATION.test(name);
}

/** Returns true if `file` may affect tests with unknown dependencies. Documentation and probe's own files cannot. */
export function canAffectTests(file: string): boolean {
  return !/(^|\/)(\.probe\/|\.github\/|probe\.config\.json$|\.git\w+$|LICEN[CS]E[^/]*$)|\.md$/i.test(file);
}

/** Returns `tests` with their snapshots and the files that they load or read, or `undefined` if those are unknown. */
export function collectTestInputs(
  tests: ReadonlyArray<string>,
  dependencies: TestFileDependencies,
): string[] | undefined {
  const inputFiles = new Set<string>();
  for (const test of tests) {
    const files = dependencies.has(test) ? dependencies.get(test) : dependencies.get("");
    if (files === undefined) return undefined;
    for (const file of [test, test.replace(/[^/]*$/, "__snapshots__/$&.snap"), `${test}.snapshot`, ...files])
      inputFiles.add(file);
  }
  return dependencies.size === 0 ? undefined : [...inputFiles];
}

/** Returns true if a `file` that a configuration file references is itself configuration, a setup file or a preset. */
export function isSetupFile(file: string): boolean {
  return /(config|setup|preset)[^/]*$/i.test(file) && canAffectTests(file);
}

const RESOLUTION_SUFFIXES = ["", ".js", ".ts", ".mjs", ".mts", ".cjs", ".json", "/index.js", "/index.ts"];

/**
 * Returns the existing files that the configuration `file` references, such as imports and setup files. Skips
 * lockfiles, and the entry points and source lists of `package.json` and `tsconfig.json`.
 */
export function findReferencedFiles(file: string, text: string, exists: (file: string) => boolean): string[] {
  if (/lock|shrinkwrap/.test(file.replace(/^.*\//, "")) && isConfigurationFile(file.replace(/^.*\//, ""))) return [];
  const skippedFields =
    /"(main|module|types|typings|bin|browser|import|require|default|\.[^"]*)":\s*"[^"]*"|"(files|include)":\s*\[[^\]]*\]/g;
  const words = (/(package|[tj]sconfig[^/]*)\.json$/.test(file) ? text.replaceAll(skippedFields, "") : text).matchAll(
    /[\w@./-]*[./][\w@./-]+/g,
  );
  const directorySegments = file.split("/").slice(0, -1);
  return [...new Set(Array.from(words, ([word]) => word))].flatMap((word) => {
    const path = word.split("/").reduce(appendSegment, directorySegments).join("/");
    return [...RESOLUTION_SUFFIXES.map((suffix) => path + suffix), path.replace(/js(x?)$/, "ts$1")].find(exists) ?? [];
  });
}

function appendSegment(path: ReadonlyArray<string>, segment: string): string[] {
  if (segment === "" || segment === ".") return [...path];
  return segment === ".." && path.length > 0 && path.at(-1) !== ".." ? path.slice(0, -1) : [...path, segment];
}
