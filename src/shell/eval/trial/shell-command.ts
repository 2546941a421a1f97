import * as Effect from "effect/Effect";
import { classifyShellExit, SHELL_NAME, type ShellCommandStatus } from "../../../core/eval/grading/outcome-rules.ts";
import type { EvalTarget } from "../../../core/eval/model/suite.ts";
import { createShellCommand } from "../../platform/process-runner.ts";
import { type TrialContext, createProcessEnvironment, getStatePaths } from "./trial-context.ts";
import { type TrialProcessResult, type TrialProcessOptions, runTrialProcess } from "./trial-process.ts";

export interface ShellCommandRun extends TrialProcessResult {
  readonly ending: ShellCommandStatus;
}

/** Runs `commandLine` in a shell, then kills all its descendants. */
export function runShellCommand(
  commandLine: string,
  options: Omit<TrialProcessOptions, "command" | "args">,
): Effect.Effect<ShellCommandRun> {
  const { command, args } = createShellCommand(commandLine);
  return Effect.map(runTrialProcess({ ...options, command, args: [...args, SHELL_NAME] }), (result) => {
    const { cause, status } = classifyShellExit(result);
    return { ...result, cause, ending: status };
  });
}

/**
 * Returns the environment of graders and verify commands. Their `HOME` is separate from the target's, so they get none
 * of its settings or credentials.
 */
export function createGraderEnvironment(
  { target }: { readonly target: EvalTarget },
  context: TrialContext,
  transcriptFile: string,
): Record<string, string> {
  return {
    ...createProcessEnvironment(target, context, getStatePaths(context.stateDirectory).graderHome),
    PROBE_SUITE_DIR: context.loaded.directory,
    PROBE_TRANSCRIPT_FILE: transcriptFile,
  };
}
