import * as fc from "fast-check";
import { expect, test } from "vitest";
import { INITIAL_AGENT_STATE, collectTargetMetrics } from "../../../../src/core/eval/agents/run-state.ts";
import { listAllowedCommands } from "../../../../src/core/eval/agents/adapter.ts";
import { AGENT_ADAPTERS } from "../../../../src/core/eval/agents/adapters.ts";
import { isAgentDone } from "../../../../src/core/eval/agents/exit-status.ts";
import { classifyAgentError } from "../../../../src/core/eval/agents/classify-error.ts";
import { AGENT_NAMES } from "../../../../src/core/eval/model/suite.ts";

test.each([
  ["Invalid API key · Please run /login", "login"],
  ["Reconnecting... 1/5 (unexpected status 401 Unauthorized)", "login"],
  ['[API Error: {"error":{"code":400,"message":"API key not valid."}}]', "login"],
  ["API Error: 529", "transient"],
  ["exceeded retry limit, last status: 429 Too Many Requests", "transient"],
  ["stream disconnected before completion", "transient"],
  ["Credit balance is too low", "provider"],
  ["You've hit your usage limit.", "provider"],
  ["unexpected status 403 Forbidden", "provider"],
  ["Prompt is too long", "agent"],
  ["Reached the limit of 500 turns", "agent"],
])("classifyAgentError classifies %j as %s", (message, kind) => expect(classifyAgentError(message).kind).toBe(kind));

test("listAllowedCommands lists each simple command, except those that refer to the suite directory", () => {
  const lines = ["cd app && (npm test | tee log)", "grep 'a|b' x", 'node "$PROBE_SUITE_DIR/g.mjs"', "sh /suite/g.sh"];
  expect(listAllowedCommands(lines, "/suite")).toEqual(["cd app", "npm test", "tee log", "grep 'a|b' x"]);
});

test.each([
  ["claude-code", "--dangerously-skip-permissions", "acceptEdits"],
  ["codex", "--sandbox=danger-full-access", "workspace-write"],
  ["gemini", "--yolo", "auto_edit"],
  ["opencode", "--auto", "deny"],
] as const)("buildInvocation restricts %s unless its args contain %s", (agent, bypassFlag, restriction) => {
  const serializeInvocation = (...args: string[]) =>
    JSON.stringify(
      AGENT_ADAPTERS[agent].buildInvocation({ target: { id: "a", agent, args, env: [], home: [] }, commands: [] }),
    );
  expect(serializeInvocation("--other")).toContain(restriction);
  expect(serializeInvocation(bypassFlag)).not.toContain(restriction);
  expect(serializeInvocation(bypassFlag)).toContain(bypassFlag);
});

test("isAgentDone is false while Claude Code has a background task", () => {
  const { applyEvent } = AGENT_ADAPTERS["claude-code"];
  const events = [
    { type: "system", subtype: "task_started", task_id: "1" },
    { type: "result", subtype: "success" },
  ];
  const pendingState = events.reduce(applyEvent, INITIAL_AGENT_STATE);
  const notifiedState = applyEvent(pendingState, { type: "system", subtype: "task_notification", task_id: "1" });
  expect([pendingState, notifiedState].map(isAgentDone)).toEqual([false, true]);
});

test.each(AGENT_NAMES)(
  "applyEvent of %s never produces a negative or non-finite metric from malformed events",
  async (agent) => {
    const types =
      "assistant result system item.completed turn.completed turn.failed tool_use tool_result step_finish error";
    const key = fc.constantFrom(..."usage input_tokens tokens input cost cache content state total_tokens".split(" "));
    const anyValue = fc.anything({ key, maxDepth: 2, maxKeys: 3 });
    const fieldNames = "message usage modelUsage total_cost_usd errors item stats part error".split(" ");
    const event = fc.record({
      type: fc.constantFrom(...types.split(" ")),
      ...Object.fromEntries(fieldNames.map((name) => [name, anyValue])),
    });
    await fc.assert(
      fc.property(fc.array(event, { maxLength: 4 }), (events) => {
        const { metrics } = collectTargetMetrics(
          events.reduce(AGENT_ADAPTERS[agent].applyEvent, INITIAL_AGENT_STATE),
          "agent",
          { input: 1, output: 1 },
          0,
        );
        expect(Object.values(metrics).filter((value) => !Number.isFinite(value) || Number(value) < 0)).toEqual([]);
      }),
      { numRuns: 50 },
    );
  },
);
