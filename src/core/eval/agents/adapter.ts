import { splitCommands } from "../../posix-shell/words.ts";
import type { JsonFields } from "../model/metric-lines.ts";
import type { EvalTarget } from "../model/suite.ts";
import type { AgentRunState } from "./run-state.ts";

/** Options for launching an agent. The prompt is written to stdin. */
export interface AgentLaunchOptions {
  readonly target: EvalTarget;
  /** The commands that the agent may run, with any additional arguments. */
  readonly commands: ReadonlyArray<string>;
  readonly maxCostUsd?: number | undefined;
}

/** Launches one vendor's agent and parses its event stream. */
export interface AgentAdapter {
  readonly program: string;
  /** The npm package that installs `program`. */
  readonly package: string;
  /** Returns the user's environment variables to forward: API keys, the most common first, and base URLs. */
  readonly getVariableNames: (target: EvalTarget) => ReadonlyArray<string>;
  /** The agent's credentials file, relative to the home directory. */
  readonly loginFile: string;
  /** The exit code that indicates an authentication failure. */
  readonly loginExitCode?: number;
  readonly buildInvocation: (options: AgentLaunchOptions) => {
    readonly args: string[];
    readonly env: Record<string, string>;
  };
  /** Returns `state` updated with `event`. Unknown events are ignored. */
  readonly applyEvent: (state: AgentRunState, event: JsonFields) => AgentRunState;
}

/**
 * Splits the shell `lines` into simple commands, because agents request permission for each one separately. Omits
 * commands that refer to `suiteDirectory`.
 */
export function listAllowedCommands(lines: ReadonlyArray<string>, suiteDirectory: string): string[] {
  const commands = lines
    .flatMap((line) => line.split("\n").flatMap(splitCommands))
    .flatMap(({ source }) => (/["']/.test(source) ? [source] : source.split(/\s*\|+\s*/)))
    .filter(
      (command) => /\w/.test(command) && !command.includes("PROBE_SUITE_DIR") && !command.includes(suiteDirectory),
    );
  return [...new Set(commands)];
}

/**
 * Returns `[name, value]`, or `[]` if `value` is undefined or the target's `args` already contain `name` or one of
 * `conflictingFlags`.
 */
export function buildFlagArgs(
  { args }: EvalTarget,
  name: string,
  value: string | number | undefined,
  ...conflictingFlags: string[]
): string[] {
  const isOverridden = args.some((arg) => [name, ...conflictingFlags].includes(arg.split("=")[0]!));
  return value === undefined || isOverridden ? [] : [name, String(value)];
}
