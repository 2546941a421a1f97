import { parseJsonFields } from "../model/metric-lines.ts";
import type { AGENT_NAMES } from "../model/suite.ts";
import type { AgentRunState } from "./run-state.ts";
import type { AgentAdapter } from "./adapter.ts";
import { claudeCodeAdapter } from "./claude-code.ts";
import { codexAdapter } from "./codex.ts";
import type { TargetExit } from "./exit-status.ts";
import { classifyAgentError } from "./classify-error.ts";
import { geminiAdapter } from "./gemini.ts";
import { opencodeAdapter } from "./opencode.ts";

export const AGENT_ADAPTERS: Readonly<Record<(typeof AGENT_NAMES)[number], AgentAdapter>> = {
  "claude-code": claudeCodeAdapter,
  codex: codexAdapter,
  gemini: geminiAdapter,
  opencode: opencodeAdapter,
};

/** Returns `state` updated with one output `line` of an agent. A line that is not a JSON event is ignored. */
export function applyAgentLine(adapter: AgentAdapter, state: AgentRunState, line: string): AgentRunState {
  const event = parseJsonFields(line);
  return typeof event.type === "string" ? { ...adapter.applyEvent(state, event), started: true } : state;
}

/**
 * Returns the final state of an agent that has exited. If it failed before its first tool call and reported no error
 * event, the error is classified from `exit.output`. After a tool call the output is not searched, because it may come
 * from the tool.
 */
export function finalizeAgentState(
  adapter: AgentAdapter,
  state: AgentRunState,
  exit: TargetExit & { readonly output: string },
): AgentRunState {
  if (exit.cause !== "exit" || exit.code === 0) return state;
  const error = state.error ?? classifyAgentError(exit.output.trim());
  if (exit.code === adapter.loginExitCode) return { ...state, error: { ...error, kind: "login" } };
  if (state.error || state.toolCalls !== undefined) return state;
  if (error.kind !== "agent") return { ...state, error };
  return state.started ? state : { ...state, error: { ...error, kind: "start" } };
}
