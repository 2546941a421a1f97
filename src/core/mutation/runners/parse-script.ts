import {
  type RunnerInvocation,
  filterRunnerArgs,
  type KnownRunner,
  RUNNER_NAMES,
  RUNNERS,
  type ShellStep,
} from "./runner.ts";
import { isKnownProgram, type ScriptCommandRole, classifyCommand } from "./script-roles.ts";
import {
  expandVariables,
  unescapeWord,
  quoteShellArgument,
  hasCommandSubstitution,
  type ShellCommand,
  splitCommands,
  type ShellWord,
} from "../../posix-shell/words.ts";

const PACKAGE_MANAGERS = new Set(["npm", "pnpm", "yarn", "bun"]);
const SCRIPT_RUNNERS = new Set(["run-s", "run-p", "npm-run-all", "npm-run-all2"]);
/** Programs that run the command which follows their own flags. */
const WRAPPERS = new Set(["npx", "pnpx", "bunx", "c8", "nyc", "cross-env", "env", "dotenv", "exec", "time"]);
/** Arguments that make a package manager run a script in other packages. */
const OTHER_PACKAGE_ARGUMENT = /^(-w|-ws|-r|-F|-C|--(workspaces?|recursive|filter|prefix|dir|cwd)(=.*)?|workspaces?)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=([^]*)$/;

/** Linux's size limit for one environment variable. It bounds the exponential growth of repeated `A=$A$A`. */
const MAX_VARIABLE_LENGTH = 2 ** 17;

type StringRecord = Readonly<Record<string, string>>;

/** A command that a script runs, directly or through other scripts, with its role. */
export interface ScriptStep extends ShellStep {
  readonly role: ScriptCommandRole;
  /** Set if the command starts a supported runner. `role` is then `tests`. */
  readonly invocation?: RunnerInvocation;
}

interface ParseContext {
  readonly scripts: StringRecord;
  readonly env: StringRecord;
  /** The stack of scripts being parsed, used to stop recursion. */
  readonly callers: ReadonlyArray<string>;
  /** The `cd` commands in effect, each followed by `&&`. */
  readonly cdPrefix: string;
  readonly source: string;
}

/** Returns the commands that `npm run <name>` runs, in order, including `pre`, `post` and nested scripts. */
export function parseScriptSteps(scripts: StringRecord, name: string): ScriptStep[] {
  return parseScriptWithHooks(name, [], { scripts, env: {}, callers: [], cdPrefix: "", source: "" });
}

/** Returns the invocations of supported runners among the steps of the script `name`. */
export function findRunnerInvocations(scripts: StringRecord, name: string): RunnerInvocation[] {
  return parseScriptSteps(scripts, name).flatMap(({ invocation }) => invocation ?? []);
}

function parseScriptWithHooks(name: string, extraArgs: ReadonlyArray<ShellWord>, context: ParseContext): ScriptStep[] {
  if (!Object.hasOwn(context.scripts, name) || context.callers.includes(name)) return [];
  return [`pre${name}`, name, `post${name}`].flatMap((scriptName) =>
    parseScript(scriptName, scriptName === name ? extraArgs : [], context),
  );
}

function parseScript(name: string, extraArgs: ReadonlyArray<ShellWord>, parentContext: ParseContext): ScriptStep[] {
  if (!Object.hasOwn(parentContext.scripts, name) || parentContext.callers.includes(name)) return [];
  let context: ParseContext = { ...parentContext, callers: [...parentContext.callers, name] };
  const subshells: ParseContext[] = [];
  return splitCommands(parentContext.scripts[name]!).flatMap((command, index, commands) => {
    const { words, source, mayFail } = index === commands.length - 1 ? appendArguments(command, extraArgs) : command;
    if (words[0] === "(") subshells.push(context);
    else if (words[0] === ")") context = subshells.pop() ?? context;
    else if (words[0] === "cd") context = { ...context, cdPrefix: `${context.cdPrefix}${source} && ` };
    else if (words[0] === "export") context = { ...context, env: words.reduce(applyAssignment, context.env) };
    else return parseCommand(words, { ...context, source: mayFail ? `${source} || true` : source });
    return [];
  });
}

function appendArguments(command: ShellCommand, extraArgs: ReadonlyArray<ShellWord>): ShellCommand {
  const source = [command.source, ...extraArgs.map((word) => quoteShellArgument(unescapeWord(word)))].join(" ");
  return { ...command, words: [...command.words, ...extraArgs], source };
}

function parseCommand([first, ...rest]: ReadonlyArray<ShellWord>, context: ParseContext): ScriptStep[] {
  if (first === undefined) return [];
  if (ASSIGNMENT.test(first)) return parseCommand(rest, { ...context, env: applyAssignment(context.env, first) });
  const program = getProgramName(first);
  const runner = findRunnerByProgram(first);
  if (runner !== undefined) return [createRunnerStep(runner, rest, [], context)];
  if (program === "node") return parseNodeCommand(program, rest, [], context);
  if (program === "tsx") return parseTsxCommand(rest, context);
  if (PACKAGE_MANAGERS.has(program)) return parsePackageManagerCommand(program, rest, context);
  if (WRAPPERS.has(program)) return parseWrappedCommand(program, rest, context);
  if (!SCRIPT_RUNNERS.has(program) || context.cdPrefix !== "") return [createGenericStep(program, rest, context)];
  return rest
    .flatMap((pattern) => findMatchingScripts(unescapeWord(pattern), context.scripts))
    .flatMap((name) => parseScriptWithHooks(name, [], context));
}

function parseTsxCommand(words: ReadonlyArray<ShellWord>, context: ParseContext): ScriptStep[] {
  const matchIndex = words.indexOf("--tsconfig");
  const env =
    matchIndex === -1 ? context.env : applyAssignment(context.env, `TSX_TSCONFIG_PATH=${words[matchIndex + 1] ?? ""}`);
  return parseNodeCommand("tsx", matchIndex === -1 ? words : words.toSpliced(matchIndex, 2), ["--import", "tsx"], {
    ...context,
    env,
  });
}

function parseNodeCommand(
  program: string,
  words: ReadonlyArray<ShellWord>,
  nodeArgs: ReadonlyArray<ShellWord>,
  context: ParseContext,
): ScriptStep[] {
  if (words[0] === "--run") return parsePackageManagerCommand(program, words.slice(1), context);
  const matchIndex = words.findIndex(
    (word) => word.includes("node_modules") && findRunnerByProgram(word) !== undefined,
  );
  if (matchIndex !== -1) {
    return [
      createRunnerStep(
        findRunnerByProgram(words[matchIndex]!)!,
        words.slice(matchIndex + 1),
        [...nodeArgs, ...words.slice(0, matchIndex)],
        context,
      ),
    ];
  }
  const fileIndex = words.findIndex((word, index) => !word.startsWith("-") && !/^-[^=]*$/.test(words[index - 1] ?? ""));
  if (words.slice(0, fileIndex === -1 ? undefined : fileIndex).includes("--test")) {
    return [createRunnerStep("node", words, nodeArgs, context)];
  }
  return words[0]?.includes("node_modules")
    ? parseCommand(words, context)
    : [createGenericStep(program, words, context)];
}

function parsePackageManagerCommand(
  program: string,
  words: ReadonlyArray<ShellWord>,
  context: ParseContext,
): ScriptStep[] {
  const matchIndex = words.findIndex((word) => !word.startsWith("-") && word !== "run" && word !== "run-script");
  const name = words[matchIndex] === "t" ? "test" : words[matchIndex];
  const rest = words.slice(matchIndex + 1);
  // Only npm parses its own flags after the script name.
  const managerArgs = words.slice(0, program === "npm" ? [...words, "--"].indexOf("--") : matchIndex + 1);
  const runsInOtherPackage = context.cdPrefix !== "" || managerArgs.some((word) => OTHER_PACKAGE_ARGUMENT.test(word));
  if (name === undefined || runsInOtherPackage || (program === "bun" && words[0] === "test")) {
    return [createGenericStep(program, words, context)];
  }
  if (Object.hasOwn(context.scripts, name)) {
    // Flags before `--` belong to the package manager.
    const extraArgs = rest.slice(rest.indexOf("--") + 1).filter((word) => !/^(-s|--if-present|--silent)$/.test(word));
    return parseScriptWithHooks(name, extraArgs, context);
  }
  if (words.includes("--if-present")) return [];
  if (["exec", "dlx", "x"].includes(name)) return parseWrappedCommand(program, rest, context);
  return isRecognizedWord(name) ? parseCommand([name, ...rest], context) : [createGenericStep(program, words, context)];
}

/** A wrapper's flags may or may not take values, so the wrapped command starts at the first recognized word. */
function parseWrappedCommand(wrapper: string, words: ReadonlyArray<ShellWord>, context: ParseContext): ScriptStep[] {
  const isPositional = (word: ShellWord, index: number): boolean =>
    !word.startsWith("-") && words[index - 1] !== "-p" && words[index - 1] !== "--package";
  const matchIndex = words.findIndex((word, index) => isPositional(word, index) && isRecognizedWord(word));
  if (matchIndex !== -1) return parseCommand(words.slice(matchIndex), context);
  const [first, ...rest] = words.filter(isPositional);
  const isReportCommand = first === undefined || /^(report|check-coverage|merge)$/.test(first);
  return [
    isReportCommand
      ? createGenericStep(wrapper, words, context)
      : createGenericStep(getProgramName(first), rest, context),
  ];
}

function isRecognizedWord(word: ShellWord): boolean {
  const program = getProgramName(word);
  return (
    ASSIGNMENT.test(word) ||
    findRunnerByProgram(word) !== undefined ||
    program === "node" ||
    program === "tsx" ||
    [WRAPPERS, PACKAGE_MANAGERS, SCRIPT_RUNNERS].some((programs) => programs.has(program)) ||
    isKnownProgram(program)
  );
}

function findMatchingScripts(pattern: string, scripts: StringRecord): string[] {
  const source = pattern.replace(/\*\*|\*|[^*]+/g, (part) =>
    part === "**" ? ".*" : part === "*" ? "[^:]*" : RegExp.escape(part),
  );
  return Object.keys(scripts).filter((name) => new RegExp(`^${source}$`).test(name));
}

function createRunnerStep(
  name: KnownRunner,
  args: ReadonlyArray<ShellWord>,
  nodeArgs: ReadonlyArray<ShellWord>,
  context: ParseContext,
): ScriptStep {
  const { env, cdPrefix, source } = context;
  const step = { role: "tests", line: cdPrefix + source, env } as const;
  if (cdPrefix !== "" || [...nodeArgs, ...args].some(hasCommandSubstitution)) return step;
  const expandWords = (words: ReadonlyArray<ShellWord>): ShellWord[] =>
    words.map((word) => expandVariables(word, env)).filter((word, index) => word !== "" || words[index] === "");
  const words = filterRunnerArgs(name, expandWords(args));
  return { ...step, invocation: { name, words, nodeArgs: expandWords(nodeArgs).map(unescapeWord), env } };
}

function createGenericStep(
  program: string,
  args: ReadonlyArray<ShellWord>,
  { env, cdPrefix, source, callers }: ParseContext,
): ScriptStep {
  const writesFile = /[^\d&]>+(?!\s*(&|\/dev\/))/.test(source);
  return {
    role: classifyCommand({ program, args: args.map(unescapeWord), writesFile, callers }),
    line: cdPrefix + source,
    env,
  };
}

/**
 * Applies the assignment `word` to `env`. Skips `PATH`, because the inherited value that it extends is unknown here.
 */
function applyAssignment(env: StringRecord, word: ShellWord): StringRecord {
  const [, name, value] = ASSIGNMENT.exec(word) ?? [];
  return name === undefined || name === "PATH"
    ? env
    : { ...env, [name]: unescapeWord(expandVariables(value!, env)).slice(0, MAX_VARIABLE_LENGTH) };
}

function findRunnerByProgram(word: ShellWord): KnownRunner | undefined {
  const program = getProgramName(word).replace(/^_/, "");
  return RUNNER_NAMES.find((name) => RUNNERS[name].package === program);
}

/** Returns `vitest` for `./node_modules/vitest/vitest.mjs` and for `vitest@3`. */
function getProgramName(word: ShellWord): string {
  return word.replace(/^.*[\\/]/, "").replace(/(\.[cm]?js|\.cmd|\.exe|@.*)$/, "");
}
