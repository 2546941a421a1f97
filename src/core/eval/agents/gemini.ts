import { toAmount, type JsonFields, toFields, mergeObserved, sumAmounts } from "../model/metric-lines.ts";
import type { AgentRunState } from "./run-state.ts";
import { type AgentAdapter, buildFlagArgs } from "./adapter.ts";
import { classifyAgentError } from "./classify-error.ts";

/** Includes `tool_not_registered`, because a tool that the policy always denies is not registered. */
const DENIAL_ERROR_TYPES: ReadonlyArray<unknown> = ["policy_violation", "tool_not_registered", "path_not_in_workspace"];

/** Parses the `JsonStreamEvent` events of `@google/gemini-cli-core`. */
export const geminiAdapter: AgentAdapter = {
  program: "gemini",
  package: "@google/gemini-cli",
  getVariableNames: () => ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GEMINI_BASE_URL"],
  loginFile: ".gemini/oauth_creds.json, .gemini/settings.json",
  loginExitCode: 41,
  buildInvocation: ({ target, commands }) => ({
    args: [
      // The value of -p is appended to the prompt on stdin.
      "-p",
      "",
      // Gemini splits the list at every comma, even inside a command.
      ...commands.flatMap((command) =>
        command.includes(",") ? [] : ["--allowed-tools", `run_shell_command(${command})`],
      ),
      "--output-format",
      "stream-json",
      ...buildFlagArgs(target, "--approval-mode", "auto_edit", "--yolo", "-y"),
      ...buildFlagArgs(target, "--model", target.model, "-m"),
      ...target.args,
    ],
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  }),
  applyEvent: (state, event) => {
    switch (event.type) {
      case "init":
        return { ...state, observed: mergeObserved(state.observed, { model: event.model }) };
      case "tool_use":
        return { ...state, error: undefined, toolCalls: sumAmounts(state.toolCalls, 1) };
      case "tool_result":
        return {
          ...state,
          deniedToolCalls: sumAmounts(
            state.deniedToolCalls,
            Number(DENIAL_ERROR_TYPES.includes(toFields(event.error).type)),
          ),
        };
      case "error":
        return event.severity === "error" ? { ...state, error: classifyAgentError(event.message) } : state;
      case "result":
        return applyResultEvent(state, event);
      default:
        return state;
    }
  },
};

function applyResultEvent(state: AgentRunState, event: JsonFields): AgentRunState {
  const [stats, error] = [toFields(event.stats), toFields(event.error)];
  const [total, input, output] = [stats.total_tokens, stats.input_tokens, stats.output_tokens].map(toAmount);
  // Thinking tokens are billed as output, but appear only in `total_tokens`.
  const billedOutputTokens = total === undefined || input === undefined ? output : Math.max(total - input, output ?? 0);
  return {
    ...state,
    finished: true,
    usage: { inputTokens: input, cachedInputTokens: toAmount(stats.cached), outputTokens: billedOutputTokens },
    toolCalls: toAmount(stats.tool_calls) ?? state.toolCalls,
    deniedToolCalls: state.deniedToolCalls ?? 0,
    error:
      event.status === "success" ? undefined : classifyAgentError(error.message ?? state.error?.message, error.type),
  };
}
