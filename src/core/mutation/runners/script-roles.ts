/**
 * The purpose of a script's command. `check` cannot affect a verdict, `tests` runs tests, and `unknown` is
 * unclassified.
 */
export type ScriptCommandRole = "build" | "check" | "tests" | "unknown";

const CHECK_PROGRAMS =
  /^(eslint(_d)?|oxlint|oxfmt|biome|prettier|dprint|(semi|ts-)?standard|xo|[jt]s[hl]int|jscs|stylelint|markdownlint(-cli2?)?|remark|cspell|tsd|tstyche|dtslint|attw|publint|knip|depcheck|flow|vue-tsc|svelte-check|size-limit|lockfile-lint|license-checker|eclint|editorconfig-checker|codecov|coveralls|c8|nyc|echo|printf|true|exit|clear|set)$/;
const BUILD_PROGRAMS =
  /^(tsc|tsgo|tspc|tshy|babel|swc|sucrase|esbuild|rollup|rolldown|webpack|rspack|browserify|parcel|tsup|tsdown|unbuild|pkgroll|microbundle|bunchee|ncc|buble|coffee|peggy|pegjs|tsc-alias|rm|rimraf|del(-cli)?|premove|mkdir|mkdirp|cp|cpy|ncp|copyfiles|mv|shx|touch|chmod)$/;
const TEST_PROGRAMS =
  /^(ava|tap|tape|uvu|borp|lab|jasmine|karma|qunit|cypress|wtr|web-test-runner|ts-mocha|electron-mocha|cucumber-js|testem|poku|bats)$/;
/** Commands that modify state shared between the copy and the project: installed packages and system services. */
const INSTALL_COMMANDS =
  /^(docker(-compose)?|podman|prisma|patch-package|husky)( |$)|^(npm|pnpm|yarn|bun|playwright|cypress) (i|install|ci|add|link|rebuild)( |$)|^yarn$/;

const CHECK_KEYWORD = /(^|[\W_])(pre|post)?(lint|format|fmt|prettier|style|type-?check|check|audit)s?($|[\W_])/i;
const BUILD_KEYWORD = /(^|[\W_])(pre|post|re)?(build|compile|transpile|bundle|clean|generate|codegen)($|[\W_])/i;
const TEST_KEYWORD = /(^|[\W_])(tests?|specs?|vitest|jest|mocha)($|[\W_])/i;

/** A command in a package script. `callers` are the names of the scripts that lead to it, outermost first. */
export interface ScriptCommand {
  readonly program: string;
  readonly args: ReadonlyArray<string>;
  /** True if its output is redirected to a file. */
  readonly writesFile: boolean;
  readonly callers: ReadonlyArray<string>;
}

/** Returns true if the name `program` alone determines a command's role. */
export function isKnownProgram(program: string): boolean {
  return (
    program !== "true" && [CHECK_PROGRAMS, BUILD_PROGRAMS, TEST_PROGRAMS].some((programs) => programs.test(program))
  );
}

/** Classifies a command by its program if that is known, otherwise by its arguments and the names of its `callers`. */
export function classifyCommand({ program, args, writesFile, callers }: ScriptCommand): ScriptCommandRole {
  const line = [program, ...args].join(" ");
  if (INSTALL_COMMANDS.test(line)) return "unknown";
  if (/^(echo|printf)$/.test(program) && writesFile) return "build";
  if (CHECK_PROGRAMS.test(program) || /^ts(c|go) (.* )?--(noEmit|emitDeclarationOnly)(?! false)( |$)/i.test(line))
    return "check";
  if (BUILD_PROGRAMS.test(program)) return "build";
  if (TEST_PROGRAMS.test(program)) return "tests";
  const script = callers.findLast((name) => BUILD_KEYWORD.test(name) || CHECK_KEYWORD.test(name)) ?? "";
  const words = [program, ...args.filter((arg) => !arg.startsWith("-"))].join(" ");
  if (BUILD_KEYWORD.test(script)) return CHECK_KEYWORD.test(words) ? "check" : "build";
  if (/lint|format/.test(script)) return "check";
  const isPretest = callers[0] === "pretest";
  if (TEST_KEYWORD.test(words) && !isPretest) return "tests";
  if (script !== "" || CHECK_KEYWORD.test(words)) return "check";
  return BUILD_KEYWORD.test(words) || (isPretest && /^(node|tsx|ts-node|sh|bash|make|cat)$/.test(program))
    ? "build"
    : "unknown";
}
