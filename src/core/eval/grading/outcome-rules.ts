// Rules that turn what the shell observed in a trial into statuses and metrics.
import { type TrialMetrics, MUTATION_SCORE_METRIC } from "../model/trial.ts";
import { isRelativeProgramError } from "./command-check.ts";

/** The shell's `$0`. It prefixes the shell's own errors, which distinguishes them from those of a script it started. */
export const SHELL_NAME = "probe-sh";
const SHELL_ERROR_PATTERN = new RegExp(`(^|\\n)${SHELL_NAME}: .*\\s*$`);

interface ShellExit {
  readonly cause: "exit" | "timeout" | "stop" | "not_started";
  readonly code: number | null;
  readonly stderr: string;
}

/** `not_started` means that the shell did not start, or could not find or execute a program in the command. */
export type ShellCommandStatus = "ok" | "failed" | "timeout" | "not_started";

/** Classifies the exit of a shell started as `SHELL_NAME`. A timeout takes precedence over the exit code. */
export function classifyShellExit({ cause, code, stderr }: ShellExit): {
  readonly cause: ShellExit["cause"];
  readonly status: ShellCommandStatus;
} {
  if (cause === "exit" && (code === 126 || code === 127) && SHELL_ERROR_PATTERN.test(stderr)) {
    return { cause: "not_started", status: "not_started" };
  }
  if (cause === "timeout" || cause === "not_started") return { cause, status: cause };
  return { cause, status: code === 0 ? "ok" : "failed" };
}

/**
 * Returns the status of a grader or command that could not be launched: `failed` if the target is responsible, and
 * `not_started` otherwise. Returns `undefined` if that depends on `startsInFreshCopy` and it is not known yet.
 */
export function classifyLaunchFailure(
  role: "grader" | "command",
  stderr: string,
  startsInFreshCopy?: boolean,
): "failed" | "not_started" | undefined {
  if (startsInFreshCopy || (role === "command" && isRelativeProgramError(stderr))) return "failed";
  return startsInFreshCopy === undefined ? undefined : "not_started";
}

/** Returns the metric for `score`, or no metric if the tests were not scored. */
export function getMutationMetrics(score: number | undefined): TrialMetrics["metrics"] {
  return score === undefined ? {} : { [MUTATION_SCORE_METRIC]: score };
}

/**
 * Merges the metrics of one attempt. If names collide, probe's value overrides the target's, which overrides the
 * grader's. `task.solved` is omitted if `solved` is `undefined`.
 */
export function mergeAttemptMetrics(
  graderMetrics: TrialMetrics["metrics"],
  target: TrialMetrics,
  probeMetrics: TrialMetrics["metrics"],
  solved: boolean | undefined,
): TrialMetrics {
  const ownMetrics = { ...probeMetrics, ...(solved !== undefined && { "task.solved": solved }) };
  return {
    metrics: { ...graderMetrics, ...target.metrics, ...ownMetrics },
    sources: { ...mapToSource(graderMetrics, "grader"), ...target.sources, ...mapToSource(ownMetrics, "probe") },
  };
}

function mapToSource(metrics: TrialMetrics["metrics"], source: "grader" | "probe"): TrialMetrics["sources"] {
  return Object.fromEntries(Object.keys(metrics).map((name) => [name, source]));
}

/** Returns true if `sample`, the full trial of a mutant that the warm engine killed, failed without a blocked write. */
export function confirmsWarmKills(
  sample: { readonly outcome: string; readonly blockedPath?: string } | undefined,
): boolean {
  return sample?.outcome === "fail" && sample.blockedPath === undefined;
}
