import {
  addUsage,
  toAmount,
  type JsonFields,
  toFields,
  toArray,
  mergeObserved,
  sumAmounts,
  toNonEmptyString,
  type TokenUsage,
} from "../model/metric-lines.ts";
import type { AgentRunState, AgentError } from "./run-state.ts";
import { type AgentAdapter, buildFlagArgs } from "./adapter.ts";
import { classifyAgentError } from "./classify-error.ts";

/** Parses the `SDKMessage` events of `@anthropic-ai/claude-agent-sdk`. */
export const claudeCodeAdapter: AgentAdapter = {
  program: "claude",
  package: "@anthropic-ai/claude-code",
  getVariableNames: () => [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
  ],
  loginFile: ".claude/.credentials.json",
  buildInvocation: ({ target, commands, maxCostUsd }) => ({
    args: [
      "-p",
      ...commands.flatMap((command) => ["--allowedTools", `Bash(${command})`, `Bash(${command} *)`]),
      "--output-format",
      "stream-json",
      "--verbose",
      ...buildFlagArgs(target, "--permission-mode", "acceptEdits", "--dangerously-skip-permissions"),
      ...buildFlagArgs(target, "--model", target.model),
      ...buildFlagArgs(target, "--max-budget-usd", maxCostUsd),
      ...target.args,
    ],
    env: { DISABLE_AUTOUPDATER: "1" },
  }),
  applyEvent: (state, event) => {
    if (event.type === "system") return applySystemEvent(state, event);
    if (event.type === "assistant") return applyAssistantMessage(state, event);
    return event.type === "result" ? applyResultEvent(state, event) : state;
  },
};

function applySystemEvent(state: AgentRunState, event: JsonFields): AgentRunState {
  const { backgroundTaskIds: background = [] } = state;
  switch (event.subtype) {
    case "init":
      return { ...state, finished: false, observed: mergeObserved(state.observed, { model: event.model }) };
    case "api_retry":
      return { ...state, error: classifyAgentError(event.error, undefined, event.error_status) };
    case "permission_denied":
      return { ...state, deniedToolCalls: sumAmounts(state.deniedToolCalls, 1) };
    case "task_started":
      return { ...state, backgroundTaskIds: [...background, event.task_id] };
    case "task_notification":
      return { ...state, backgroundTaskIds: background.filter((id) => id !== event.task_id) };
    default:
      return state;
  }
}

/** A message is emitted once for each content block, each time with the usage of the whole message. */
function applyAssistantMessage(state: AgentRunState, event: JsonFields): AgentRunState {
  const message = toFields(event.message);
  const blocks = toArray(message.content).map(toFields);
  const previousUsage =
    state.lastCountedMessage && state.lastCountedMessage.id === message.id
      ? state.lastCountedMessage.previousUsage
      : state.usage;
  return {
    ...state,
    finished: false,
    usage: addUsage(previousUsage, parseApiUsage(toFields(message.usage))),
    lastCountedMessage: { id: message.id, previousUsage },
    toolCalls: sumAmounts(state.toolCalls, blocks.filter(({ type }) => type === "tool_use").length),
    error: toNonEmptyString(event.error) === undefined ? undefined : classifyAgentError(blocks[0]?.text, event.error),
  };
}

/** `event.modelUsage` includes the tokens of subagents, which `event.usage` omits. Both are cumulative. */
function applyResultEvent(state: AgentRunState, event: JsonFields): AgentRunState {
  const models = Object.values(toFields(event.modelUsage)).map((model) => parseModelUsage(toFields(model)));
  const tokens = models.length > 0 ? models.reduce(addUsage) : parseApiUsage(toFields(event.usage));
  return {
    ...state,
    finished: true,
    usage: { ...tokens, costUsd: toAmount(event.total_cost_usd) },
    toolCalls: state.toolCalls ?? 0,
    deniedToolCalls: Math.max(state.deniedToolCalls ?? 0, toArray(event.permission_denials).length),
    error: event.is_error === true || event.subtype !== "success" ? classifyResultError(state, event) : undefined,
  };
}

function classifyResultError({ error: previousError }: AgentRunState, event: JsonFields): AgentError {
  const message =
    toNonEmptyString(event.result) ??
    toNonEmptyString(toArray(event.errors).map(toNonEmptyString).join(" ")) ??
    toNonEmptyString(event.subtype);
  const resultError = classifyAgentError(message, undefined, event.api_error_status);
  if (event.subtype === "error_max_budget_usd") return { ...resultError, kind: "budget" };
  // Only the assistant message that precedes the result carries the vendor's error name.
  return {
    ...resultError,
    kind: previousError && previousError.kind !== "agent" ? previousError.kind : resultError.kind,
  };
}

function parseApiUsage(usage: JsonFields): TokenUsage {
  return {
    inputTokens: sumAmounts(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    cachedInputTokens: toAmount(usage.cache_read_input_tokens),
    outputTokens: toAmount(usage.output_tokens),
  };
}

function parseModelUsage(usage: JsonFields): TokenUsage {
  return {
    inputTokens: sumAmounts(usage.inputTokens, usage.cacheReadInputTokens, usage.cacheCreationInputTokens),
    cachedInputTokens: toAmount(usage.cacheReadInputTokens),
    outputTokens: toAmount(usage.outputTokens),
  };
}
