import * as path from "node:path";
import { buildTrialEnvironment } from "../../../core/eval/run/environment.ts";
import type { LoadedSuite, EvalTarget, EvalTask } from "../../../core/eval/model/suite.ts";
import type { GuardEvent } from "../../../core/sandbox/protocol.ts";
import type { Confinement } from "../../platform/confinement.ts";

/** The task, directories and secrets of one trial. Paths are absolute. */
export interface TrialContext {
  readonly loaded: LoadedSuite;
  readonly task: EvalTask;
  readonly repeat: number;
  readonly workspace: string;
  readonly stateDirectory: string;
  /** The secrets of all targets in the run. */
  readonly secrets: ReadonlyArray<string>;
  readonly maxCostUsd?: number | undefined;
  /** Puts the graders and commands of the task under the write guard. */
  readonly graderGuard?: GraderGuard;
}

export interface GraderGuard {
  readonly confine: (writablePaths: ReadonlyArray<string>) => Confinement;
  readonly onEvents: (events: ReadonlyArray<GuardEvent>) => void;
}

/**
 * Returns the paths in `stateDirectory`. Only `targetState` is exposed as `PROBE_STATE_DIR`, so a target that clears
 * that directory does not delete the transcript.
 */
export function getStatePaths(
  stateDirectory: string,
): Record<"targetState" | "home" | "graderHome" | "tmp" | "prompt" | "transcript", string> {
  return {
    targetState: path.join(stateDirectory, "target"),
    home: path.join(stateDirectory, "target", "home"),
    graderHome: path.join(stateDirectory, "grader"),
    tmp: path.join(stateDirectory, "tmp"),
    prompt: path.join(stateDirectory, "prompt.txt"),
    transcript: path.join(stateDirectory, "transcript.txt"),
  };
}

/** Returns the environment of every process of a trial after set-up. No variable reveals the suite's location. */
export function createProcessEnvironment(
  target: EvalTarget,
  context: TrialContext,
  home: string,
): Record<string, string> {
  const { targetState, tmp, prompt } = getStatePaths(context.stateDirectory);
  return {
    ...buildTrialEnvironment(process.env, home, tmp),
    PWD: context.workspace,
    PROBE_PROMPT_FILE: prompt,
    PROBE_STATE_DIR: targetState,
    PROBE_TASK: context.task.id,
    PROBE_TARGET: target.id,
    PROBE_MODEL: target.model ?? "",
    PROBE_REPEAT: String(context.repeat),
  };
}
