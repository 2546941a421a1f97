import type { TokenPrices } from "../model/suite.ts";
import { describeExit } from "../grading/command-check.ts";
import { type AgentRunState, computeCostUsd } from "./run-state.ts";

/** The exit status of a target's process. */
export interface TargetExit {
  readonly cause: "exit" | "timeout" | "stop" | "not_started";
  readonly code: number | null;
  readonly signal: string | null;
}

export interface TargetResult {
  readonly targetStatus: "ok" | "failed" | "timeout" | "cost_limit" | "not_started" | "provider_error";
  /** For `provider_error`, true if a retry may succeed. */
  readonly transient?: boolean;
  /** The cause of any status other than `ok`. */
  readonly detail?: string;
}

export interface TargetLimits {
  readonly timeoutMs: number;
  readonly maxCostUsd?: number | undefined;
  readonly prices?: TokenPrices | undefined;
}

/**
 * Returns true if a running target has exceeded `maxCostUsd`. A cost first reported in the final event does not count:
 * it is a budget overshoot.
 */
export function isOverCostLimit(
  { usage, finished }: AgentRunState,
  { maxCostUsd = Infinity, prices }: TargetLimits,
): boolean {
  return !finished && (computeCostUsd(usage, prices) ?? 0) > maxCostUsd;
}

/** Returns true if the agent has sent its final event and has no background task. */
export function isAgentDone({ finished = false, backgroundTaskIds = [] }: AgentRunState): boolean {
  return finished && backgroundTaskIds.length === 0;
}

/**
 * Classifies a target's run. Exceeding `limits.maxCostUsd` counts even if the target exited before it could be stopped.
 * An agent that hangs after its final event is classified by that event.
 */
export function classifyTargetExit(exit: TargetExit, state: AgentRunState, limits: TargetLimits): TargetResult {
  const { error, finished } = state;
  if (error?.kind === "start")
    return { targetStatus: "not_started", detail: "The agent exited before its first event." };
  if (exit.cause === "not_started") return { targetStatus: "not_started", detail: "The target could not start." };
  if (isOverCostLimit(state, limits)) {
    const costUsd = computeCostUsd(state.usage, limits.prices);
    return {
      targetStatus: "cost_limit",
      detail: `The target spent $${costUsd}, over its cost limit of $${limits.maxCostUsd}.`,
    };
  }
  if (error?.kind === "budget")
    return { targetStatus: "cost_limit", detail: `The agent reached its cost limit: ${error.message}` };
  if (error?.kind === "transient" || error?.kind === "provider") {
    const transient = error.kind === "transient";
    return { targetStatus: "provider_error", transient, detail: `The provider failed: ${error.message}` };
  }
  if (exit.cause === "timeout" && !finished) {
    return { targetStatus: "timeout", detail: `The target timed out after ${limits.timeoutMs} ms.` };
  }
  if (error) return { targetStatus: "failed", detail: `The agent failed: ${error.message}` };
  if (exit.code === 0 || (finished && exit.cause !== "exit")) return { targetStatus: "ok" };
  return { targetStatus: "failed", detail: `The target ${describeExit(exit)}.` };
}
