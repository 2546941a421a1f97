import { getParentPaths } from "./parent-paths.ts";

const SCRIPT = /\.([cm]?[jt]s|[jt]sx)$/;
const COMPONENT = /\.(vue|svelte|astro)$/;
const DECLARATION = /\.d(\.\w+)?\.[cm]?ts$/;

/** Returns true if `file` is JavaScript or TypeScript that probe can mutate. */
export function isScript(file: string): boolean {
  return SCRIPT.test(file) && !DECLARATION.test(file);
}

/** Returns true if `file` is a single-file component, which probe cannot mutate. */
export function isComponent(file: string): boolean {
  return COMPONENT.test(file);
}

const TEST_CODE_DIRECTORY =
  /(^|\/)(tests?|__(tests?|mocks|fixtures|snapshots|testfixtures)__|test[-_]?(utils?|helpers?|support|data))\//i;
const TEST_CODE_FILE =
  /[._](test|spec)(-d)?\.\w+$|\.(e2e|e2e-spec|cy|bench|stories|mock|fixture)\.\w+$|(^|\/)(tests?|test[-_.]?(utils?|helpers?|setup)|setup[-_.]?(tests?|vitest|jest)|(vitest|jest)[-_.]setup)\.\w+$/i;

/** Returns true if `file` is a test or supports tests: a helper, mock, fixture, story or benchmark. */
export function isTestCode(file: string): boolean {
  return TEST_CODE_DIRECTORY.test(file) || TEST_CODE_FILE.test(file);
}

/** Returns true if the name of `file` marks it as a test that a runner executes. Helpers and fixtures do not match. */
export function isTestFile(file: string): boolean {
  return /[._-](test|spec)\.[cm]?[jt]sx?$/.test(file);
}

/**
 * Returns true if a package with these `files` has tests for any runner. Unlike `isTestCode`, it accepts layouts such as
 * Jasmine's `spec/`, and does not count stories, mocks or benchmarks.
 */
export function containsTests(files: ReadonlyArray<string>): boolean {
  return files.some((file) => /(^|[/._-])(tests?|specs?|__tests__)[/.]/.test(file) && isScript(file));
}

/** Directories that contain no product code if they are next to a `package.json`. Deeper ones are not excluded. */
const NON_PRODUCT_DIRECTORY =
  /^(specs?|e2e|evals|cypress|mocks?|fixtures?|bench|benchmarks?|examples?|demos?|docs?|scripts|vendor)\//;
const CONFIGURATION = /^([^/]+\.(config|conf|setup|workspace)(\.[\w-]+)?|gulpfile|gruntfile)\.\w+$/i;
const GENERATED =
  /[.-](min|bundle)\.\w+$|\.(gen|generated)\.\w+$|(^|\/)(__generated__|lcov-report)\/|(^|\/)coverage\/(prettify|sorter|block-navigation)\.js$/;

/** The source and output directories of a package. */
export interface PackageSourceLayout {
  /** Relative to the working directory: empty, or ending in `/`. */
  readonly directory: string;
  /** The build output directories, relative to the package, each ending in `/`. */
  readonly outputDirectories: ReadonlyArray<string>;
}

/** Returns a predicate that is true for product code, and false for tests, configuration, tooling and build output. */
export function createProductCodeMatcher(packages: ReadonlyArray<PackageSourceLayout>): (file: string) => boolean {
  const outputsByPackage = new Map(packages.map(({ directory, outputDirectories }) => [directory, outputDirectories]));
  return (file) => {
    if (isTestCode(file) || GENERATED.test(file) || /(^|\/)(\.|node_modules\/)/.test(file)) return false;
    return ["", ...getParentPaths(file).map((directory) => `${directory}/`)].every((directory) => {
      const [output, path] = [outputsByPackage.get(directory), file.slice(directory.length)];
      if (output === undefined) return true;
      return (
        !NON_PRODUCT_DIRECTORY.test(path) &&
        !CONFIGURATION.test(path) &&
        !output.some((outputDirectory) => path.startsWith(outputDirectory))
      );
    });
  };
}

const OUT_DIR = /^(?!\s*\/\/).*"outDir"\s*:\s*"(?:\.\/)?([^".][^"]*?)\/?"/m;
const BUILD_SCRIPT = /"(build|compile|prepare|prepack|prepublish\w*)(:[^"]*)?"\s*:/;
const OUTPUT_PATH = /"(?:\.\/)?(build|out|lib|esm?|cjs|umd)(?:\/[^"]*"|"(?!\s*:))/g;

/**
 * Infers the layout of the package in `directory` from the text of its `package.json` and `tsconfig.json`. The output
 * directories are `outDir` and, if `hasSrc` is true, `dist` and any built and published directory such as `lib`.
 */
export function inferSourceLayout(
  directory: string,
  manifest: string,
  tsconfig: string,
  hasSrc: boolean,
): PackageSourceLayout {
  const published = BUILD_SCRIPT.test(manifest) ? [...manifest.matchAll(OUTPUT_PATH)].map((match) => match[1]!) : [];
  const names = [...(OUT_DIR.exec(tsconfig)?.slice(1) ?? []), ...(hasSrc ? ["dist", ...published] : [])];
  return {
    directory,
    outputDirectories: [...new Set(names)].filter((name) => name !== "src").map((name) => `${name}/`),
  };
}

const LEADING_COMMENTS = /^(?:\s|#!.*|\/\/.*|\/\*[^]*?\*\/)*/;
const GENERATED_MARKER =
  /@generated\b|\bDO NOT EDIT\b|\b(file|code) (is|was|has been) (auto-?|automatically )generated\b/;

/** Returns true if the leading comments of `text` mark it as generated, or if it appears to be minified. */
export function isGeneratedSource(text: string): boolean {
  if (GENERATED_MARKER.test(LEADING_COMMENTS.exec(text)![0])) return true;
  const lineCount = text.split("\n").length;
  return text.length / lineCount > 500 && text.split(/[;{]/).length > 20 * lineCount;
}
