import type { TokenUsage } from "../model/metric-lines.ts";
import type { TokenPrices } from "../model/suite.ts";
import type { TrialMetrics, ObservedIdentity } from "../model/trial.ts";

/** The state accumulated from a target's output so far. */
export interface AgentRunState {
  readonly usage: TokenUsage;
  readonly observed: ObservedIdentity;
  readonly toolCalls?: number | undefined;
  readonly deniedToolCalls?: number | undefined;
  /** The last error, unless the agent has recovered from it. */
  readonly error?: AgentError | undefined;
  /** True after the first event. */
  readonly started?: boolean;
  /** The ids of running background tasks. When one ends, the agent may resume after a final event. */
  readonly backgroundTaskIds?: ReadonlyArray<unknown>;
  /** True after the final event. */
  readonly finished?: boolean;
  /** The last message whose tokens were counted, for an agent that emits a message more than once. */
  readonly lastCountedMessage?: { readonly id: unknown; readonly previousUsage: TokenUsage };
}

export interface AgentError {
  /**
   * `transient` and `provider` are provider errors, `budget` is the agent's own cost limit, `start` is an exit before
   * the first event, and `agent` is any other error.
   */
  readonly kind: "login" | "transient" | "provider" | "budget" | "start" | "agent";
  readonly message: string;
}

export const INITIAL_AGENT_STATE: AgentRunState = { usage: {}, observed: {} };

/**
 * Returns `usage.costUsd`, or else the cost of the tokens at `prices`. Rounding keeps 3 x 0.1 within a limit of 0.3.
 */
export function computeCostUsd(usage: TokenUsage, prices: TokenPrices | undefined): number | undefined {
  const cost = usage.costUsd ?? (prices && computeTokenCost(usage, prices));
  return cost === undefined ? undefined : Math.round(cost * 1e12) / 1e12;
}

function computeTokenCost(
  { inputTokens, cachedInputTokens = 0, outputTokens }: TokenUsage,
  prices: TokenPrices,
): number | undefined {
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const cached = Math.min(cachedInputTokens, inputTokens);
  const input = (inputTokens - cached) * prices.input + cached * (prices.cachedInput ?? prices.input);
  return (input + outputTokens * prices.output) / 1e6;
}

/** Returns the metrics of a target's run with their sources. Unreported metrics are omitted. */
export function collectTargetMetrics(
  state: AgentRunState,
  reporter: "target" | "agent",
  prices: TokenPrices | undefined,
  durationMs: number,
): TrialMetrics {
  const { inputTokens, cachedInputTokens, outputTokens, costUsd } = state.usage;
  const totalTokens = inputTokens === undefined || outputTokens === undefined ? undefined : inputTokens + outputTokens;
  const rows = [
    ["duration.ms", durationMs, "probe"],
    ["cost.usd", computeCostUsd(state.usage, prices), costUsd === undefined ? "prices" : reporter],
    ["tokens.input", inputTokens, reporter],
    ["tokens.cachedInput", cachedInputTokens, reporter],
    ["tokens.output", outputTokens, reporter],
    ["tokens.total", totalTokens, reporter],
    ["tools.calls", state.toolCalls, reporter],
    ["tools.denied", state.deniedToolCalls, reporter],
  ] as const;
  const known = rows.flatMap(([name, value, source]) => (value === undefined ? [] : [{ name, value, source }]));
  return {
    metrics: Object.fromEntries(known.map(({ name, value }) => [name, value])),
    sources: Object.fromEntries(known.map(({ name, source }) => [name, source])),
  };
}
