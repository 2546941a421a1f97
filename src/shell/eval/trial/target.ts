import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { type AgentRunState, INITIAL_AGENT_STATE, collectTargetMetrics } from "../../../core/eval/agents/run-state.ts";
import { type AgentAdapter, listAllowedCommands } from "../../../core/eval/agents/adapter.ts";
import { AGENT_ADAPTERS, finalizeAgentState, applyAgentLine } from "../../../core/eval/agents/adapters.ts";
import {
  classifyTargetExit,
  isAgentDone,
  isOverCostLimit,
  type TargetLimits,
  type TargetResult,
} from "../../../core/eval/agents/exit-status.ts";
import { applyTargetLine } from "../../../core/eval/model/metric-lines.ts";
import type { EvalTarget } from "../../../core/eval/model/suite.ts";
import type { TrialMetrics, ObservedIdentity } from "../../../core/eval/model/trial.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { truncateText } from "../../../core/text/format.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { runShellCommand } from "./shell-command.ts";
import { type TrialContext, createProcessEnvironment, getStatePaths } from "./trial-context.ts";
import { getPassedVariables, type PreparedTarget } from "./prepare-target.ts";
import { openFile } from "../files/masked-files.ts";
import { type TrialProcessResult, type TrialProcessOptions, runTrialProcess } from "./trial-process.ts";

/** How long an agent has to exit after its final event. */
const EXIT_GRACE_MS = 3000;

/** The maximum length of each text from a target that a trial stores. */
const MAX_TEXT_LENGTH = 2000;

/** All text fields are masked. The transcript file is not, because graders read it. */
export interface TargetRun extends TrialMetrics, TargetResult {
  readonly observed: ObservedIdentity;
  readonly transcriptFile: string;
  readonly stderr: string;
}

/**
 * Runs a target with the prompt on stdin, streams its stdout to `transcriptFile`, then kills all its descendants. Fails
 * only if the whole run must stop: the agent cannot log in, or the disk cannot be written.
 */
export function runTarget(preparedTarget: PreparedTarget, context: TrialContext): Effect.Effect<TargetRun, ProbeError> {
  const { target } = preparedTarget;
  const adapter = target.agent && AGENT_ADAPTERS[target.agent];
  const limits = { timeoutMs: context.task.timeoutMs, maxCostUsd: context.maxCostUsd, prices: target.prices };
  const transcriptFile = getStatePaths(context.stateDirectory).transcript;
  const secrets = [...context.secrets, ...preparedTarget.secrets];
  const maskAndTruncate = (text: string) => truncateText(maskSecrets(text, secrets), MAX_TEXT_LENGTH);
  return Effect.gen(function* () {
    yield* tryFileOperation("prepare the target's home", () => populateHomeDirectory(preparedTarget, context));
    const startMs = performance.now();
    const { exit, runState } = yield* runAndRecordTarget(target, context, limits, transcriptFile);
    const durationMs = Math.round(performance.now() - startMs);
    if (adapter && runState.error?.kind === "login")
      return yield* createLoginError(target, adapter, maskAndTruncate(runState.error.message));
    const { detail, ...targetResult } = classifyTargetExit(exit, runState, limits);
    return {
      ...collectTargetMetrics(runState, adapter ? "agent" : "target", target.prices, durationMs),
      ...targetResult,
      ...(detail && { detail: maskAndTruncate(detail) }),
      observed: Object.fromEntries(
        Object.entries(runState.observed).map(([name, value]) => [name, maskAndTruncate(value)]),
      ),
      transcriptFile,
      stderr: maskSecrets(exit.stderr, secrets),
    };
  });
}

function populateHomeDirectory({ homeFiles }: PreparedTarget, { stateDirectory, task }: TrialContext): void {
  const { home, graderHome, tmp: tempDirectory, prompt } = getStatePaths(stateDirectory);
  for (const directory of [home, graderHome, tempDirectory]) fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  fs.writeFileSync(prompt, task.prompt);
  for (const [name, content] of homeFiles) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), content, { mode: 0o600 });
  }
}

/**
 * Records and parses the target's stdout. Stops it if it exceeds its cost limit or does not exit after its final event.
 */
function runAndRecordTarget(
  target: EvalTarget,
  context: TrialContext,
  limits: TargetLimits,
  transcriptFile: string,
): Effect.Effect<{ exit: TrialProcessResult; runState: AgentRunState }, ProbeError> {
  const adapter = target.agent && AGENT_ADAPTERS[target.agent];
  const action = "write the transcript";
  return Effect.gen(function* () {
    const transcript = yield* openFile(action, transcriptFile, "w");
    let runState = INITIAL_AGENT_STATE;
    let writeError: unknown;
    let exitGraceTimer: NodeJS.Timeout | undefined;
    const { promise: stop, resolve: requestStop } = Promise.withResolvers<void>();
    const exit = yield* launchTarget(target, context, {
      stop,
      onStdout: (chunk) => {
        try {
          fs.writeFileSync(transcript, chunk);
        } catch (cause) {
          writeError = cause;
          requestStop();
        }
      },
      onLine: (line) => {
        runState = adapter ? applyAgentLine(adapter, runState, line) : applyTargetLine(runState, line);
        if (isOverCostLimit(runState, limits)) requestStop();
        clearTimeout(exitGraceTimer);
        if (isAgentDone(runState)) exitGraceTimer = setTimeout(requestStop, EXIT_GRACE_MS).unref();
      },
    });
    yield* tryFileOperation(action, () => {
      if (writeError) throw writeError;
    });
    return { exit, runState: adapter ? finalizeAgentState(adapter, runState, exit) : runState };
  }).pipe(Effect.scoped);
}

function launchTarget(
  target: EvalTarget,
  context: TrialContext,
  hooks: Pick<TrialProcessOptions, "stop" | "onStdout" | "onLine">,
): Effect.Effect<TrialProcessResult> {
  const { loaded, task, workspace, stateDirectory, maxCostUsd } = context;
  const sharedOptions = { ...hooks, cwd: workspace, input: task.prompt, timeoutMs: task.timeoutMs };
  const env = {
    ...createProcessEnvironment(target, context, getStatePaths(stateDirectory).home),
    ...getPassedVariables(target),
  };
  if (!target.agent)
    return runShellCommand(target.command ?? "", {
      ...sharedOptions,
      env: { ...env, PROBE_SUITE_DIR: loaded.directory },
    });
  const adapter = AGENT_ADAPTERS[target.agent];
  const agent = adapter.buildInvocation({
    target,
    commands: listAllowedCommands(task.verify.commands, loaded.directory),
    maxCostUsd,
  });
  return runTrialProcess({
    ...sharedOptions,
    command: adapter.program,
    args: agent.args,
    env: { ...agent.env, ...env },
  });
}

function createLoginError(target: EvalTarget, adapter: AgentAdapter, reason: string): ProbeError {
  const [key = "the provider's key and name it in the target's `env`"] = adapter.getVariableNames(target);
  return new ProbeError({
    code: "agent-login",
    message: `Cannot log ${adapter.program} in for target ${target.id}: ${reason}`,
    next: `Set ${key}, or give the target a saved login with \`home: [${adapter.loginFile}]\`.`,
  });
}
