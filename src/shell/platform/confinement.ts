import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { addPreload } from "../../core/sandbox/node-options.ts";
import { CONFIG_VARIABLE, ENV_PREFIX, type GuardConfig, type GuardEvent } from "../../core/sandbox/protocol.ts";
import { getAssetPath } from "./assets.ts";
import { tryFileOperation } from "./file-operations.ts";
import { tailJsonLines } from "./json-lines.ts";
import { removeTree } from "./file-tree.ts";

/** The limits under which the process runner starts a command. */
export interface Confinement extends Pick<
  GuardConfig,
  "guard" | "policy" | "mounts" | "modulesDirectories" | "isWorker" | "linkedProject"
> {
  /** A directory outside `policy.writablePaths`, shared by all commands whose grants are shared. */
  readonly directory: string;
  /** Whether the command may run mutated code from its start. */
  readonly mutated: boolean;
}

export interface ProcessLaunch {
  readonly command: string;
  readonly args: ReadonlyArray<string>;
  readonly cwd: string;
  /** The complete environment. Nothing is inherited. */
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface GuardHandle {
  /** Returns the events since the last call. */
  readonly takeEvents: () => GuardEvent[];
  /** From now on the command gains no grants, and may write only where unmutated code has. */
  readonly markMutated: () => void;
}

/** Returns what to start so that `launch` runs under `confinement`. The guard's files are removed with the scope. */
export function confineLaunch(
  launch: ProcessLaunch,
  confinement: Confinement,
): Effect.Effect<{ readonly launch: ProcessLaunch; readonly handle: GuardHandle }, ProbeError, Scope.Scope> {
  return Effect.gen(function* () {
    const { directory: sharedDirectory, mutated, ...limits } = confinement;
    const action = `prepare the write guard in ${sharedDirectory}`;
    const directory = yield* Effect.acquireRelease(
      tryFileOperation(action, () => fs.mkdtempSync(path.join(sharedDirectory, "process-"))),
      (created) => Effect.ignore(tryFileOperation(action, () => removeTree(created))),
    );
    const configFile = path.join(directory, "config.json");
    const config: GuardConfig = {
      ...limits,
      grantsFile: path.join(sharedDirectory, "grants.jsonl"),
      eventsFile: path.join(directory, "events.jsonl"),
      mutatedFlagFile: path.join(directory, "mutated"),
      mountDirectory: directory,
    };
    let isMarked = false;
    const markMutated = (): void => {
      if (!isMarked) fs.writeFileSync(config.mutatedFlagFile, "");
      isMarked = true;
    };
    yield* tryFileOperation(action, () => {
      fs.writeFileSync(configFile, JSON.stringify(config));
      if (mutated) markMutated();
    });
    const needsPreload = config.guard === "in-process" || config.linkedProject !== undefined;
    const preloaded = needsPreload ? addGuardPreload(launch, configFile) : launch;
    return {
      launch: config.guard === "kernel" ? wrapInSupervisor(preloaded, config, configFile) : preloaded,
      handle: { takeEvents: tailJsonLines(config.eventsFile), markMutated },
    };
  });
}

function addGuardPreload(launch: ProcessLaunch, configFile: string): ProcessLaunch {
  const NODE_OPTIONS = addPreload(launch.env.NODE_OPTIONS, getAssetPath("worker/guard.cjs"));
  return { ...launch, env: { ...launch.env, NODE_OPTIONS, [CONFIG_VARIABLE]: configFile } };
}

function wrapInSupervisor(
  { command, args, cwd, env }: ProcessLaunch,
  config: GuardConfig,
  configFile: string,
): ProcessLaunch {
  const supervisor = [process.execPath, "--no-warnings", getAssetPath("worker/supervisor.cjs"), configFile, cwd];
  // Node is multi-threaded and so cannot enter a user namespace by itself.
  const asUser = process.geteuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const namespace = config.mounts.length > 0 ? ["unshare", "--mount", ...asUser] : [];
  const [program, ...programArgs] = [...namespace, ...supervisor, command, ...args];
  const prefixed = Object.entries(env).map(([name, value]) => [ENV_PREFIX + name, value]);
  return {
    command: program!,
    args: programArgs,
    cwd: "/",
    env: { ...Object.fromEntries(prefixed), PATH: "/usr/bin:/bin" },
  };
}
