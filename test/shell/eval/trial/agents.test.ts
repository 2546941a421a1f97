import * as fs from "node:fs";
import * as path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { AGENT_ADAPTERS } from "../../../../src/core/eval/agents/adapters.ts";
import { AGENT_NAMES } from "../../../../src/core/eval/model/suite.ts";
import { createTempDirectory } from "../../../support/temp-directories.ts";
import { PROMPT, runTestTarget } from "./run-test-target.ts";

type Agent = (typeof AGENT_NAMES)[number];

afterEach(() => void vi.unstubAllEnvs());

/**
 * Prepends to the PATH a fake `agent` that records its invocation, prints `events` and runs `finalCommand`. Vendor keys
 * are fake. Returns a function that reads the recording.
 */
function installFakeAgent(
  agent: Agent,
  events: ReadonlyArray<object>,
  finalCommand = "",
): (name: "args" | "env" | "stdin") => string {
  const { program } = AGENT_ADAPTERS[agent];
  const binDirectory = createTempDirectory({
    events: events.map((event) => `${JSON.stringify(event)}\n`).join(""),
    [program]: `#!/bin/sh
      [ "$1" = --version ] && echo "${program} 1.2.3 (stand-in)" && exit
      here=\${0%/*}; printf '%s|' "$@" > "$here/args"; env > "$here/env"; cat > "$here/stdin"
      echo 'a {notice}'; cat "$here/events"; ${finalCommand}`,
  });
  fs.chmodSync(path.join(binDirectory, program), 0o755);
  vi.stubEnv("PATH", `${binDirectory}:/usr/bin:/bin`);
  for (const agentName of AGENT_NAMES) {
    const names = AGENT_ADAPTERS[agentName].getVariableNames({ id: "", args: [], env: [], home: [] });
    for (const name of names) vi.stubEnv(name, name.endsWith("_KEY") ? `made-up-${name}` : undefined);
  }
  return (name) => fs.readFileSync(path.join(binDirectory, name), "utf8");
}

const PRICES = { input: 1000, cachedInput: 100, output: 2000 };

const createClaudeMessage = (id: string, type: string) => ({
  type: "assistant",
  message: { id, content: [{ type }], usage: { input_tokens: 100, output_tokens: 10 } },
});
const CLAUDE_RESULT = { type: "result", subtype: "success", is_error: false, total_cost_usd: 0.25 };
const createClaudeError = (error: string, text: string) => [
  { type: "assistant", error, message: { content: [{ type: "text", text }] } },
  { ...CLAUDE_RESULT, is_error: true, result: text },
];
const createCodexError = (message: string) => [{ type: "turn.failed", error: { message } }];
const createGeminiError = (message: string) => [{ type: "result", status: "error", error: { type: "Error", message } }];
const createOpencodeError = (name: string, data: object) => [{ type: "error", error: { name, data } }];
const createOpencodeStep = (cost: number) => ({
  type: "step_finish",
  part: { cost, tokens: { input: 15, output: 6, reasoning: 4, cache: { read: 30, write: 5 } } },
});

/** Each has used 100 tokens of input, 60 of them cached, and 20 of output, in two tool calls of which one was denied. */
const SESSIONS: Record<Agent, ReadonlyArray<object>> = {
  "claude-code": [
    { type: "system", subtype: "init", model: "real" },
    { type: "system", subtype: "api_retry", error: "overloaded", error_status: 529 },
    createClaudeMessage("1", "tool_use"),
    createClaudeMessage("1", "tool_use"),
    {
      ...CLAUDE_RESULT,
      usage: { input_tokens: 1, output_tokens: 1 },
      modelUsage: {
        real: { inputTokens: 20, cacheReadInputTokens: 60, cacheCreationInputTokens: 10, outputTokens: 15 },
        nested: { inputTokens: 10, cacheReadInputTokens: 0, cacheCreationInputTokens: 0, outputTokens: 5 },
      },
      permission_denials: [{ tool_name: "Bash" }],
    },
  ],
  codex: [
    { type: "error", message: "Reconnecting... 1/5" },
    { type: "item.started", item: { type: "command_execution", status: "in_progress" } },
    { type: "item.completed", item: { type: "command_execution", status: "declined" } },
    { type: "item.completed", item: { type: "file_change", status: "completed" } },
    { type: "item.completed", item: { type: "agent_message", text: "The rate limit is 401 Unauthorized." } },
    { type: "turn.completed", usage: { input_tokens: 50, cached_input_tokens: 0, output_tokens: 5 } },
    { type: "turn.completed", usage: { input_tokens: 100, cached_input_tokens: 60, output_tokens: 20 } },
  ],
  gemini: [
    { type: "init", model: "real" },
    { type: "tool_result", status: "error", error: { type: "policy_violation" } },
    { type: "tool_result", status: "error", error: { type: "file_not_found" } },
    { type: "error", severity: "warning", message: "Loop detected" },
    {
      type: "result",
      status: "success",
      stats: { total_tokens: 120, input_tokens: 100, cached: 60, output_tokens: 12, tool_calls: 2 },
    },
  ],
  opencode: [
    { type: "tool_use", part: { state: { status: "completed" } } },
    createOpencodeStep(0),
    {
      type: "tool_use",
      part: { state: { status: "error", error: "The user has specified a rule which prevents you" } },
    },
    createOpencodeStep(0),
  ],
};

const EXPECTED_LAUNCHES: Record<Agent, { args: string; variables: string[] }> = {
  "claude-code": {
    args: "-p|--allowedTools|Bash(npm test)|Bash(npm test *)|--output-format|stream-json|--verbose|--permission-mode|acceptEdits|--model|openai/m|--max-budget-usd|0.5|--more|",
    variables: ["ANTHROPIC_API_KEY=made-up"],
  },
  codex: {
    args: "exec|--json|--skip-git-repo-check|--sandbox|workspace-write|--model|openai/m|--more|",
    variables: ["CODEX_API_KEY=made-up"],
  },
  gemini: {
    args: "-p||--allowed-tools|run_shell_command(npm test)|--output-format|stream-json|--approval-mode|auto_edit|--model|openai/m|--more|",
    variables: ["GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true"],
  },
  opencode: {
    args: "run|--format|json|--model|openai/m|--more|",
    variables: [
      "OPENAI_API_KEY=made-up",
      '"external_directory":"deny","bash":{"*":"deny","npm test":"allow","npm test *":"allow"}',
    ],
  },
};

describe.each(AGENT_NAMES)("runTarget with %s", (agent) => {
  test("passes the prompt, the vendor's keys and restricted permissions, but not the suite's path", async () => {
    const readRecorded = installFakeAgent(agent, []);
    const { preparedTarget, context } = await runTestTarget(
      { agent, model: "openai/m", args: ["--more"] },
      { maxCostUsd: 0.5 },
    );
    expect([preparedTarget.version, readRecorded("args"), readRecorded("stdin")]).toEqual([
      "1.2.3",
      EXPECTED_LAUNCHES[agent].args,
      PROMPT,
    ]);
    for (const variable of EXPECTED_LAUNCHES[agent].variables) expect(readRecorded("env")).toContain(variable);
    expect(readRecorded("env")).not.toContain(agent === "claude-code" ? "OPENAI" : "ANTHROPIC");
    expect(readRecorded("env")).not.toContain(context.loaded.directory);
    expect(preparedTarget.secrets).toEqual(expect.arrayContaining(readRecorded("env").match(/made-up-\w+/g)!));
    expect(fs.readdirSync(context.workspace)).toEqual([]);
  });

  test("reports tokens, cost, tool calls, denials and model", async () => {
    installFakeAgent(agent, SESSIONS[agent]);
    const { targetStatus, metrics, sources, observed } = await runTestTarget({ agent, prices: PRICES });
    expect(targetStatus).toBe("ok");
    expect(metrics).toMatchObject({
      "tokens.input": 100,
      "tokens.cachedInput": 60,
      "tokens.output": 20,
      "tools.calls": 2,
      "tools.denied": 1,
    });
    expect([metrics["cost.usd"], sources["cost.usd"]]).toEqual(
      agent === "claude-code" ? [0.25, "agent"] : [0.086, "prices"],
    );
    expect(observed.model).toBe(agent === "claude-code" || agent === "gemini" ? "real" : undefined);
  });

  test("fails if the program is not installed", async () => {
    vi.stubEnv("PATH", createTempDirectory());
    await expect(runTestTarget({ agent })).rejects.toThrow(`${AGENT_ADAPTERS[agent].program} is not on the PATH`);
  });
});

test.each(["codex", "gemini", "opencode"] as const)(
  "runTarget reports no cost for %s without prices",
  async (agent) => {
    installFakeAgent(agent, SESSIONS[agent]);
    expect(Object.keys((await runTestTarget({ agent })).metrics)).not.toContain("cost.usd");
  },
);

test.each<[Agent, string, boolean | undefined, ReadonlyArray<object>, string]>([
  ["claude-code", "provider_error", true, createClaudeError("rate_limit", "Try later"), ""],
  ["claude-code", "provider_error", false, createClaudeError("billing_error", "No funds"), "exit 1"],
  ["claude-code", "failed", undefined, createClaudeError("invalid_request", "Prompt is too long"), ""],
  ["claude-code", "failed", undefined, [{ ...CLAUDE_RESULT, subtype: "error_max_turns" }], ""],
  ["claude-code", "cost_limit", undefined, [{ ...CLAUDE_RESULT, subtype: "error_max_budget_usd" }], "exit 1"],
  ["claude-code", "failed", undefined, [createClaudeMessage("1", "tool_use")], "echo 401 Unauthorized >&2; exit 1"],
  ["claude-code", "not_started", undefined, [], "echo unknown option >&2; exit 1"],
  ["codex", "provider_error", true, createCodexError("last status: 429 Too Many Requests"), "exit 1"],
  ["codex", "provider_error", false, createCodexError("You've hit your usage limit."), "exit 1"],
  ["gemini", "provider_error", true, createGeminiError("[API Error: The model is overloaded.]"), "exit 1"],
  ["gemini", "failed", undefined, createGeminiError("Reached max session turns"), "exit 53"],
  ["opencode", "provider_error", true, createOpencodeError("APIError", { message: "Later", isRetryable: true }), ""],
  ["opencode", "provider_error", false, createOpencodeError("APIError", { message: "Pay", statusCode: 402 }), ""],
  ["opencode", "failed", undefined, createOpencodeError("ContextOverflowError", { message: "Too much" }), ""],
])("runTarget classifies %s as %s (%#)", async (agent, ending, transient, events, finalCommand) => {
  installFakeAgent(agent, events, finalCommand);
  const result = await runTestTarget({ agent });
  expect([result.targetStatus, result.transient]).toEqual([ending, transient]);
});

test.each<[Agent, ReadonlyArray<object>, string]>([
  ["claude-code", createClaudeError("authentication_failed", "Refused made-up-ANTHROPIC_API_KEY"), ""],
  ["codex", createCodexError("unexpected status 401: Refused made-up-CODEX_API_KEY"), "exit 1"],
  ["gemini", [], "echo Refused $GEMINI_API_KEY >&2; exit 41"],
  ["opencode", createOpencodeError("ProviderAuthError", { message: "Refused made-up-OPENAI_API_KEY" }), ""],
])("runTarget fails with a masked key if %s cannot log in", async (agent, events, finalCommand) => {
  installFakeAgent(agent, events, finalCommand);
  await expect(runTestTarget({ agent })).rejects.toThrow(/^Cannot log \w+ in for target it: .*Refused \*\*\*/s);
});

test.each<[Agent, ReadonlyArray<object>]>([
  ["claude-code", ["1", "1", "1", "2"].map((id) => createClaudeMessage(id, "text"))],
  ["opencode", [createOpencodeStep(0.12), createOpencodeStep(0.12)]],
])("runTarget stops %s when it exceeds the cost limit", async (agent, events) => {
  installFakeAgent(agent, events, "sleep 600");
  const result = await runTestTarget({ agent, prices: PRICES }, { maxCostUsd: 0.2 });
  expect(result).toMatchObject({ targetStatus: "cost_limit", metrics: { "cost.usd": 0.24 } });
});

test("runTarget succeeds if only the final event exceeds the cost limit", async () => {
  installFakeAgent("gemini", SESSIONS.gemini);
  expect((await runTestTarget({ agent: "gemini", prices: PRICES }, { maxCostUsd: 0.01 })).targetStatus).toBe("ok");
});

test("runTarget stops an agent that hangs after its final event, and succeeds", async () => {
  installFakeAgent("claude-code", [CLAUDE_RESULT], "sleep 9000");
  const result = await runTestTarget({ agent: "claude-code" }, { timeoutMs: 9_000_000 });
  expect(result).toMatchObject({ targetStatus: "ok", metrics: { "cost.usd": 0.25 } });
});
