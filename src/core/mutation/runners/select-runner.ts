import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import type { PackageManifest } from "../../project/manifest.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import { type RunnerInvocation, type KnownRunner, RUNNER_NAMES, RUNNERS, type ShellStep } from "./runner.ts";
import { parseScriptSteps, type ScriptStep } from "./parse-script.ts";
import { quoteShellArgument } from "../../posix-shell/words.ts";

/** A directory with a `package.json`. */
export interface RunnerPackage {
  /** The path of the `package.json`, formatted for messages. */
  readonly file: string;
  readonly manifest: PackageManifest;
  /** The names of the directory's entries. */
  readonly entryNames: ReadonlyArray<string>;
  /** The text of each file from `listScriptTsconfigs`, or `undefined` if it does not exist. */
  readonly tsconfigs: ReadonlyMap<string, string | undefined>;
}

/** How a package's tests are run. */
export interface RunnerSelection<P extends RunnerPackage> {
  readonly ownerPackage: P;
  readonly invocation: RunnerInvocation;
  /** The build steps that the test script runs before the runner. */
  readonly build: ReadonlyArray<ShellStep>;
  /** The commands of the test script that probe skips although they may affect a verdict. */
  readonly skippedCommands: ReadonlyArray<string>;
}

const RUNNER_TITLES = RUNNER_NAMES.map((name) => RUNNERS[name].title).join(", ");
const NO_EMIT = /^(?!\s*\/[/*]).*"noEmit"\s*:\s*true/m;

/**
 * Selects the runner from `packages`, the ancestors of the working directory, innermost first. The first package that
 * declares tests decides: by its test script, else by a dependency or configuration file. `requested` (`--runner`)
 * breaks a tie, and is required to select one of several suites in a script.
 */
export function selectRunner<P extends RunnerPackage>(
  packages: ReadonlyArray<P>,
  requested: string | undefined,
): Result.Result<RunnerSelection<P>, ProbeError> {
  const requestedRunner = RUNNER_NAMES.find((name) => name === requested);
  if (requested !== undefined && requestedRunner === undefined) return Result.fail(createUnknownRunnerError(requested));
  for (const candidate of packages) {
    const steps = getRelevantSteps(candidate);
    const testSteps = steps.filter(({ role }) => role === "tests");
    const runnerStep = testSteps.find(
      ({ invocation }) => invocation && (requestedRunner ?? invocation.name) === invocation.name,
    );
    if (requestedRunner === undefined && testSteps.length > 0) {
      if (runnerStep === undefined) return Result.fail(createNoRunnerError(candidate));
      if (testSteps.length > 1) return Result.fail(createMultipleSuitesError(candidate, steps));
    }
    if (runnerStep?.invocation !== undefined)
      return Result.succeed(createSelection(candidate, runnerStep.invocation, runnerStep));
    const [name, ...others] = findDeclaredRunners(candidate, requestedRunner);
    if (name !== undefined && others.length > 0)
      return Result.fail(createMultipleRunnersError(candidate, [name, ...others]));
    if (name !== undefined) return Result.succeed(createSelection(candidate, createDefaultInvocation(name)));
    if (requestedRunner === undefined && steps.some(({ role }) => role === "unknown"))
      return Result.fail(createNoRunnerError(candidate));
  }
  const [candidate] = packages;
  return candidate && requestedRunner
    ? Result.succeed(createSelection(candidate, createDefaultInvocation(requestedRunner)))
    : Result.fail(createNoRunnerError(candidate));
}

/** Returns the configuration files that the test script passes to `tsc`, relative to the package. */
export function listScriptTsconfigs({ scripts }: PackageManifest): string[] {
  return parseScriptSteps(scripts, "test").flatMap(({ line }) => getTsconfigPath(line) ?? []);
}

/** Returns `undefined` for a `line` with any other flag, because that flag could override `noEmit`. */
function getTsconfigPath(line: string): string | undefined {
  const match = /^(?:(?:npx|yarn|pnpm) )?ts(?:c|go)(?: (?:-p|--project) ([\w./-]+))?$/.exec(line);
  if (match === null) return undefined;
  const [, project = "."] = match;
  return project.endsWith(".json") ? project : `${project}/tsconfig.json`;
}

/** Returns the steps of the test script, without checks and without duplicate runner invocations. */
function getRelevantSteps({ manifest, tsconfigs }: RunnerPackage): ScriptStep[] {
  const isTypeCheckOnly = (line: string): boolean => NO_EMIT.test(tsconfigs.get(getTsconfigPath(line) ?? "") ?? "");
  return parseScriptSteps(manifest.scripts, "test")
    .filter(({ role, line }) => role !== "check" && !isTypeCheckOnly(line))
    .filter((step, index, all) => !all.slice(0, index).some((earlier) => isSameInvocation(earlier, step)));
}

function isSameInvocation(a: ScriptStep, b: ScriptStep): boolean {
  return a.invocation !== undefined && JSON.stringify(a.invocation) === JSON.stringify(b.invocation);
}

function createSelection<P extends RunnerPackage>(
  candidate: P,
  invocation: RunnerInvocation,
  runnerStep?: ScriptStep,
): RunnerSelection<P> {
  const steps = getRelevantSteps(candidate);
  const runnerIndex = steps.findIndex((step) =>
    runnerStep ? isSameInvocation(runnerStep, step) : step.role === "tests",
  );
  const build = steps.filter(({ role }, index) => role === "build" && (runnerIndex === -1 || index < runnerIndex));
  const skippedCommands = steps.filter(
    (step) => step.role !== "build" && !(runnerStep && isSameInvocation(runnerStep, step)),
  );
  return {
    ownerPackage: candidate,
    invocation,
    build: build.map(({ line, env }) => ({ line, env })),
    skippedCommands: skippedCommands.map(({ line }) => line),
  };
}

function findDeclaredRunners(
  { manifest, entryNames }: RunnerPackage,
  requestedRunner: KnownRunner | undefined,
): KnownRunner[] {
  const eligible = RUNNER_NAMES.filter((name) => requestedRunner === undefined || name === requestedRunner);
  const fromDependencies = eligible.filter((name) => manifest.dependencies.includes(RUNNERS[name].package ?? ""));
  const fromConfigFiles = eligible.filter((name) => entryNames.some((file) => RUNNERS[name].configFile?.test(file)));
  const fromBoth = fromDependencies.filter((name) => fromConfigFiles.includes(name));
  return [fromBoth, fromDependencies, fromConfigFiles].find((list) => list.length > 0) ?? [];
}

function createDefaultInvocation(name: KnownRunner): RunnerInvocation {
  return { name, words: [], nodeArgs: [], env: {} };
}

/** Returns a `--command` flag that runs `steps` with the environment variables that they inherit. */
function formatCommandFlag(steps: ReadonlyArray<ScriptStep>): string {
  const requiredSteps = steps.slice(0, steps.findLastIndex(({ role }) => role !== "build") + 1);
  const lines = requiredSteps.map(({ line, env }) => {
    const inherited = Object.entries(env).filter(([name]) => !line.includes(`${name}=`));
    const commandLine = [...inherited.map(([name, value]) => `export ${name}=${quoteShellArgument(value)}`), line].join(
      " && ",
    );
    return requiredSteps.length > 1 && /&&|\|\|/.test(commandLine) ? `(${commandLine})` : commandLine;
  });
  return `--command ${lines.length === 0 ? '"…"' : quoteShellArgument(lines.join(" && "))}`;
}

function formatRunnerFlags(names: ReadonlyArray<string>): string {
  return [...new Set(names)].map((name) => `--runner ${name}`).join(" or ");
}

function createUnknownRunnerError(requested: string): ProbeError {
  const closestFlags = findClosestMatches(requested, RUNNER_NAMES).map((name) => `--runner ${name}`);
  return new ProbeError({
    code: "unknown-runner",
    message: `Cannot use the runner "${requested}": --runner takes ${RUNNER_NAMES.join(", ")}`,
    next:
      formatDidYouMean(closestFlags) ??
      `Any other runner works as a command: pass --command ${quoteShellArgument(requested)} instead.`,
  });
}

function createMultipleRunnersError(candidate: RunnerPackage, names: ReadonlyArray<KnownRunner>): ProbeError {
  return new ProbeError({
    code: "several-runners",
    message: `Cannot choose a test runner: ${candidate.file} declares ${names.map((name) => RUNNERS[name].title).join(" and ")}`,
    next: `Pass ${formatRunnerFlags(names)}.`,
  });
}

function createMultipleSuitesError(candidate: RunnerPackage, steps: ReadonlyArray<ScriptStep>): ProbeError {
  const testSteps = steps.filter(({ role }) => role === "tests");
  const names = testSteps.flatMap(({ invocation }) => invocation?.name ?? []);
  const runnerDescription = new Set(names).size < names.length ? "the first invocation of that runner" : "that runner";
  return new ProbeError({
    code: "several-runners",
    message: `Cannot choose a test runner: the test script of ${candidate.file} runs ${testSteps.map(({ line }) => `\`${line}\``).join(" and ")}`,
    next: `Pass ${formatCommandFlag(steps)} to test with all of them, cold, or ${formatRunnerFlags(names)} to test with ${runnerDescription} alone.`,
  });
}

function createNoRunnerError(candidate: RunnerPackage | undefined): ProbeError {
  const script = candidate?.manifest.scripts.test;
  const cause =
    candidate === undefined
      ? "the project has no package.json"
      : script === undefined
        ? `${candidate.file} has no test script and depends on none of ${RUNNER_TITLES}`
        : `the test script of ${candidate.file} (${script}) does not directly start one of ${RUNNER_TITLES}`;
  const installed = candidate === undefined ? [] : findDeclaredRunners(candidate, undefined);
  const runnerHint = installed.length > 0 ? formatRunnerFlags(installed) : "--runner NAME";
  return new ProbeError({
    code: "no-runner",
    message: `Cannot find a test runner: ${cause}`,
    next: `Pass ${formatCommandFlag(candidate === undefined ? [] : getRelevantSteps(candidate))} to run any test command, cold, or ${runnerHint} if ${installed.length > 0 ? "that" : `one of ${RUNNER_NAMES.join(", ")}`} runs the tests.`,
  });
}
