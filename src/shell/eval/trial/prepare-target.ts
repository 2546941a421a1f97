import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { pickVariables } from "../../../core/project/environment.ts";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { AgentAdapter } from "../../../core/eval/agents/adapter.ts";
import { AGENT_ADAPTERS } from "../../../core/eval/agents/adapters.ts";
import { findLoginSecrets, findProxySecrets, buildTrialEnvironment } from "../../../core/eval/run/environment.ts";
import type { EvalTarget } from "../../../core/eval/model/suite.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { isInside } from "../../platform/paths.ts";
import { scopedTempDirectory } from "../../platform/temp-directory.ts";
import { runTrialProcess } from "./trial-process.ts";

const VERSION_TIMEOUT_MS = 60_000;

export interface PreparedTarget {
  readonly target: EvalTarget;
  /** The version that the agent reports. */
  readonly version?: string;
  /** The values to mask: passed variables, vendor keys, logins in `home` files and proxy credentials. */
  readonly secrets: ReadonlyArray<string>;
  /** The `home` files by path. They are read once, so that every trial gets the same credentials that are masked. */
  readonly homeFiles: ReadonlyMap<string, Buffer>;
}

/** Collects what all trials of `target` share. Fails if its agent or one of its `home` files is missing. */
export function prepareTarget(target: EvalTarget): Effect.Effect<PreparedTarget, ProbeError> {
  return Effect.gen(function* () {
    const homeFiles = new Map(yield* Effect.forEach(target.home, (name) => readHomeFile(target, name)));
    const secrets = [
      ...Object.values(getPassedVariables(target)),
      ...findProxySecrets(process.env),
      ...[...homeFiles.values()].flatMap((content) => findLoginSecrets(content.toString())),
    ];
    const preparedTarget = { target, secrets, homeFiles };
    return target.agent
      ? { ...preparedTarget, version: yield* queryAgentVersion(preparedTarget, AGENT_ADAPTERS[target.agent]) }
      : preparedTarget;
  });
}

/** Returns the environment variables listed in `target.env` and those of the agent's vendor. */
export function getPassedVariables(target: EvalTarget): Record<string, string> {
  const names = [...target.env, ...(target.agent ? AGENT_ADAPTERS[target.agent].getVariableNames(target) : [])];
  return pickVariables(process.env, (name) => names.includes(name));
}

function readHomeFile({ id }: EvalTarget, name: string): Effect.Effect<[string, Buffer], ProbeError> {
  return Effect.try({
    try: (): [string, Buffer] => {
      const file = path.resolve(os.homedir(), name.replace(/^~\//, ""));
      if (!isInside(os.homedir(), file)) throw new Error("it is outside the home directory");
      return [path.relative(os.homedir(), file), fs.readFileSync(file)];
    },
    catch: (cause) =>
      new ProbeError({
        code: "home-file",
        message: `Cannot copy ${name} for target ${id}: ${cause instanceof Error ? cause.message : String(cause)}`,
        next: "List files in `home` by their path relative to your home directory. If this one is a login, log in first.",
      }),
  });
}

/**
 * Uses an empty `HOME`, as trials do, so that a launcher that needs the user's `HOME` fails before any cost is
 * incurred.
 */
function queryAgentVersion(
  { target, secrets }: PreparedTarget,
  adapter: AgentAdapter,
): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const home = yield* scopedTempDirectory;
    let stdout = "";
    const { cause, code, output } = yield* runTrialProcess({
      command: adapter.program,
      args: ["--version"],
      cwd: home,
      env: { ...buildTrialEnvironment(process.env, home, home), ...getPassedVariables(target) },
      timeoutMs: VERSION_TIMEOUT_MS,
      onStdout: (chunk) => (stdout ||= chunk),
    });
    if (code === 0) return /\d+\.\d+[\w.+-]*/.exec(maskSecrets(stdout, secrets))?.[0] ?? "unknown";
    const reason =
      cause === "not_started" ? `${adapter.program} is not on the PATH` : `\`${adapter.program} --version\` failed`;
    return yield* new ProbeError({
      code: "agent-missing",
      message:
        `Cannot run target ${target.id}: ${reason}\n${cause === "not_started" ? "" : maskSecrets(output, secrets)}`.trim(),
      next: `Install it with \`npm install --global ${adapter.package}\`, or choose other targets with --target.`,
    });
  }).pipe(Effect.scoped);
}
