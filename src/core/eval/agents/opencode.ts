import { addUsage, toAmount, type JsonFields, toFields, sumAmounts, toNonEmptyString } from "../model/metric-lines.ts";
import type { AgentRunState, AgentError } from "./run-state.ts";
import { type AgentAdapter, buildFlagArgs } from "./adapter.ts";
import { classifyAgentError } from "./classify-error.ts";

/** Keyed by the provider prefix of the model name. */
const VARIABLES_BY_PROVIDER = new Map([
  ["anthropic", ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]],
  ["openai", ["OPENAI_API_KEY", "OPENAI_BASE_URL"]],
  ["google", ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"]],
  ["openrouter", ["OPENROUTER_API_KEY"]],
  ["opencode", ["OPENCODE_API_KEY"]],
]);

const PERMISSION_BYPASS_FLAGS = ["--auto", "--dangerously-skip-permissions"];
const DENIAL_PATTERN = /rejected permission|rule which prevents you|^permission denied:/i;

/** Parses events that carry the `Part` and session error types of `@opencode-ai/sdk`. */
export const opencodeAdapter: AgentAdapter = {
  program: "opencode",
  package: "opencode-ai",
  getVariableNames: ({ model }) =>
    model === undefined
      ? [...VARIABLES_BY_PROVIDER.values()].flat()
      : (VARIABLES_BY_PROVIDER.get(model.split("/")[0]!) ?? []),
  loginFile: ".local/share/opencode/auth.json",
  buildInvocation: ({ target, commands }) => ({
    args: ["run", "--format", "json", ...buildFlagArgs(target, "--model", target.model, "-m"), ...target.args],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "true",
      ...(!target.args.some((arg) => PERMISSION_BYPASS_FLAGS.includes(arg)) && {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: buildPermissions(commands) }),
      }),
    },
  }),
  applyEvent: (state, event) => {
    switch (event.type) {
      case "step_start":
        return { ...state, error: undefined };
      case "tool_use":
        return applyToolUse(state, toFields(toFields(event.part).state));
      case "step_finish":
        return applyFinishedStep(state, toFields(event.part));
      case "error":
        return { ...state, error: parseErrorEvent(toFields(event.error)) };
      default:
        return state;
    }
  },
};

/** opencode applies the last rule that matches, so the `*` rule comes first. */
function buildPermissions(commands: ReadonlyArray<string>): JsonFields {
  const allowed = commands.flatMap((command) => [command, `${command} *`]).map((pattern) => [pattern, "allow"]);
  return { edit: "allow", external_directory: "deny", bash: { "*": "deny", ...Object.fromEntries(allowed) } };
}

function applyToolUse(state: AgentRunState, toolState: JsonFields): AgentRunState {
  const isDenied = toolState.status === "error" && DENIAL_PATTERN.test(toNonEmptyString(toolState.error) ?? "");
  return {
    ...state,
    toolCalls: sumAmounts(state.toolCalls, 1),
    deniedToolCalls: sumAmounts(state.deniedToolCalls, Number(isDenied)),
  };
}

function applyFinishedStep(state: AgentRunState, part: JsonFields): AgentRunState {
  const tokens = toFields(part.tokens);
  const cache = toFields(tokens.cache);
  const usage = addUsage(state.usage, {
    // opencode reports a cost of 0 for a model whose price it does not know.
    costUsd: toAmount(part.cost) || undefined,
    inputTokens: sumAmounts(tokens.input, cache.read, cache.write),
    cachedInputTokens: toAmount(cache.read),
    outputTokens: sumAmounts(tokens.output, tokens.reasoning),
  });
  return { ...state, usage, toolCalls: state.toolCalls ?? 0, deniedToolCalls: state.deniedToolCalls ?? 0 };
}

function parseErrorEvent(error: JsonFields): AgentError {
  const data = toFields(error.data);
  const classified = classifyAgentError(
    data.message ?? error.message,
    error.name ?? error.type,
    data.statusCode ?? error.status,
  );
  return classified.kind === "agent" && data.isRetryable === true ? { ...classified, kind: "transient" } : classified;
}
