import { isConfigurationFile, canAffectTests } from "../project/test-inputs.ts";
import { createAnyDepthMatcher, isPackagePath, createPathOrGlobMatcher } from "../project/path-globs.ts";
import { isComponent, isScript, isTestCode } from "../project/source-files.ts";
import { getParentPaths } from "../project/parent-paths.ts";
import { memoize } from "../collections/memoize.ts";

/** Any part of a `data` file may be a secret. Of a `generated` file, only a string literal that resembles a key. */
export type PrivateFileKind = "data" | "generated";

/** What is known of a project's version control. Paths are relative to the project's root, with `/`. */
export interface VersionControlFacts {
  /** The files and whole directories that git ignores, or `undefined` outside a checkout. */
  readonly ignoredPaths: ReadonlySet<string> | undefined;
  /** Returns true if `directory` is a submodule or another nested checkout. */
  readonly isNestedCheckout: (directory: string) => boolean;
  /** Returns the text of the `.gitignore` in `directory`, or an empty string. */
  readonly readGitignore: (directory: string) => string;
}

const OUTPUT_DIRECTORY =
  /(^|\/)(dist([-_.]\w+)?|build|out|lib|esm?|cjs|umd|generated|__generated__|\.(next|nuxt|output|svelte-kit|turbo))$/;
const OUTPUT_FILE = /\.([cm]?[jt]sx?|map|css|html|svg)$|(^|\/)package\.json$/;
const TOOL_STATE = /(^|\/)(coverage|\.nyc_output)\/|(^|\/)(\.DS_Store|\.eslintcache)$|\.tsbuildinfo$/;
const CREDENTIAL_FILE =
  /(^|[/._-])(secrets?|credentials?)([/._-]|$)|(^|\/)\.(env[^/]*|npmrc|netrc)$|\.local\.\w+$|\.(pem|key)$/i;
const TEMPLATE_FILE = /\.(example|sample|template)$/;

/**
 * Returns a function that classifies a file, or returns `undefined` for one that is public. Where git lists nothing
 * (outside a checkout, and inside a nested one), it decides by `.gitignore` patterns and by the file's name.
 */
export function createFileClassifier(facts: VersionControlFacts): (file: string) => PrivateFileKind | undefined {
  const { ignoredPaths } = facts;
  const isNestedCheckout = memoize(facts.isNestedCheckout);
  const getPatterns = memoize((directory) => parseGitignore(facts.readGitignore(directory)));
  const matchesGitignore = memoize((entry) =>
    ["", ...getParentPaths(entry)].some((directory) =>
      getPatterns(directory).some((matches) => matches(entry.slice(directory === "" ? 0 : directory.length + 1))),
    ),
  );

  return (file) => {
    if (isPackagePath(file) || /(^|\/)\.git(\/|$)/.test(file)) return undefined;
    const directories = getParentPaths(file);
    const entries = [...directories, file];
    let ignoredEntry = entries.find((entry) => ignoredPaths?.has(entry));
    if (ignoredEntry === undefined) {
      if (ignoredPaths !== undefined && !directories.some(isNestedCheckout)) return undefined;
      ignoredEntry = entries.find(matchesGitignore);
    }
    if (CREDENTIAL_FILE.test(file) && !TEMPLATE_FILE.test(file) && (ignoredEntry !== undefined || !isTestScript(file)))
      return isScript(file) && isInOutputDirectory(file, ignoredEntry) ? "generated" : "data";
    if (ignoredEntry === undefined) return isProjectCode(file) ? undefined : "data";
    const isOutput = isInOutputDirectory(file, ignoredEntry) && OUTPUT_FILE.test(file);
    return isOutput || TOOL_STATE.test(file) ? "generated" : "data";
  };
}

function isInOutputDirectory(file: string, ignoredEntry: string | undefined): boolean {
  return ignoredEntry !== undefined && ignoredEntry !== file && OUTPUT_DIRECTORY.test(ignoredEntry);
}

function isTestScript(file: string): boolean {
  return isScript(file) && isTestCode(file);
}

/** Returns true for source, tests, fixtures, tool configuration and documentation, which a checkout would track. */
function isProjectCode(file: string): boolean {
  const isSource = /\.([cm]?[jt]sx?|s?css|html|svg|snap|snapshot)$/.test(file) || isComponent(file);
  const name = file.slice(file.lastIndexOf("/") + 1);
  return isSource || isTestCode(file) || isConfigurationFile(name) || TEMPLATE_FILE.test(file) || !canAffectTests(file);
}

/** Negated patterns are dropped, which can only make more files private. */
function parseGitignore(text: string): Array<(entry: string) => boolean> {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/\/$/, ""))
    .filter((pattern) => /^\/?[^#!/]/.test(pattern))
    .map((pattern) =>
      pattern.startsWith("/") ? createPathOrGlobMatcher(pattern.slice(1)) : createAnyDepthMatcher(pattern),
    );
}
