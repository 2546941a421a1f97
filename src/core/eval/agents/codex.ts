import { toAmount, type JsonFields, toFields, sumAmounts } from "../model/metric-lines.ts";
import type { AgentRunState } from "./run-state.ts";
import { type AgentAdapter, buildFlagArgs } from "./adapter.ts";
import { classifyAgentError } from "./classify-error.ts";

const TOOL_ITEM_TYPES: ReadonlyArray<unknown> = ["command_execution", "file_change", "mcp_tool_call", "web_search"];
const SANDBOX_FLAGS = ["-s", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"];

/** Parses the `ThreadEvent` events of `@openai/codex-sdk`. Its sandbox allows any command, so it needs no allowlist. */
export const codexAdapter: AgentAdapter = {
  program: "codex",
  package: "@openai/codex",
  getVariableNames: () => ["CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
  loginFile: ".codex/auth.json",
  buildInvocation: ({ target }) => ({
    args: [
      "exec",
      "--json",
      ...(target.args.includes("--skip-git-repo-check") ? [] : ["--skip-git-repo-check"]),
      ...buildFlagArgs(target, "--sandbox", "workspace-write", ...SANDBOX_FLAGS),
      ...buildFlagArgs(target, "--model", target.model, "-m"),
      ...target.args,
    ],
    env: {},
  }),
  applyEvent: (state, event) => {
    switch (event.type) {
      case "item.started":
        return { ...state, error: undefined };
      case "item.completed":
        return applyCompletedItem(state, toFields(event.item));
      case "error":
        // The error may only announce a reconnect, in which case the next item clears it.
        return { ...state, error: classifyAgentError(event.message) };
      case "turn.failed":
        return { ...state, finished: true, error: classifyAgentError(toFields(event.error).message) };
      case "turn.completed":
        return applyCompletedTurn(state, toFields(event.usage));
      default:
        return state;
    }
  },
};

function applyCompletedItem(state: AgentRunState, item: JsonFields): AgentRunState {
  if (item.type === "error") return state;
  return {
    ...state,
    error: undefined,
    toolCalls: sumAmounts(state.toolCalls, Number(TOOL_ITEM_TYPES.includes(item.type))),
    deniedToolCalls: item.status === "declined" ? sumAmounts(state.deniedToolCalls, 1) : state.deniedToolCalls,
  };
}

function applyCompletedTurn(state: AgentRunState, usage: JsonFields): AgentRunState {
  return {
    ...state,
    finished: true,
    error: undefined,
    toolCalls: state.toolCalls ?? 0,
    usage: {
      inputTokens: toAmount(usage.input_tokens),
      cachedInputTokens: toAmount(usage.cached_input_tokens),
      outputTokens: toAmount(usage.output_tokens),
    },
  };
}
