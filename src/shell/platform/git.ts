import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { type ProcessResult, type RunProcessOptions, runProcess } from "./process-runner.ts";

/** Variables that git sets for hooks. They would redirect a command away from the checkout that contains `cwd`. */
const REPOSITORY_VARIABLE_PATTERN = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

/** Returns `process.env` without git's repository variables, for a program that may run git in another directory. */
export function getUserEnvironment(): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE_PATTERN.test(name)));
}

/** One invocation of git. `env` defaults to the user's environment without `GIT_DIR` and related variables. */
export interface GitCommand extends Pick<RunProcessOptions, "args" | "cwd" | "input" | "encoding" | "timeoutMs"> {
  readonly env?: RunProcessOptions["env"];
}

/** Runs every git command that a job needs. */
export interface Git {
  /** Runs git until it exits. Any exit code is a success. */
  readonly run: (command: GitCommand) => Effect.Effect<ProcessResult, ProbeError>;
}

/** The `Git` service. Its default starts the `git` on the `PATH`, and a layer can replace or wrap it. */
export const Git = Context.Reference<Git>("probe/Git", {
  defaultValue: () => ({
    // Without optional locks, a query writes nothing.
    run: ({ env = getUserEnvironment(), ...command }) =>
      runProcess({ ...command, command: "git", env: { ...env, GIT_OPTIONAL_LOCKS: "0" } }),
  }),
});

/** Runs `command` through the current `Git`. */
export function runGit(command: GitCommand): Effect.Effect<ProcessResult, ProbeError> {
  return Git.use((service) => service.run(command));
}

/** Runs git with `args` in `cwd` and returns its stdout. Fails with `git-failed` unless the exit code is 0. */
export function readGitOutput(cwd: string, args: ReadonlyArray<string>): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const { code, stdout, output } = yield* runGit({ args, cwd });
    if (code === 0) return stdout;
    return yield* new ProbeError({
      code: "git-failed",
      message: `Cannot run git ${args[0]} in ${cwd}: ${output.trim().split("\n")[0]}`,
      next: "Run `git status` there and fix what it reports.",
    });
  });
}

/**
 * Lists the checkout's paths relative to `root`. `listed` has the tracked files and the untracked ones that are not
 * ignored. `ignored` has one entry for a fully ignored directory, and includes any untracked `node_modules`. A
 * submodule is one entry.
 */
export function listCheckout(root: string): Effect.Effect<{ listed: string[]; ignored: string[] }, ProbeError> {
  const listPaths = (...flags: string[]) =>
    Effect.map(
      readGitOutput(root, ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules", ...flags]),
      (stdout) => [...new Set(stdout.split("\0").slice(0, -1))].map((entry) => entry.replace(/\/$/, "")),
    );
  return Effect.all(
    { listed: listPaths("--cached"), ignored: listPaths("--ignored", "--directory") },
    { concurrency: 2 },
  );
}
