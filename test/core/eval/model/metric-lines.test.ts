import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeCostUsd, INITIAL_AGENT_STATE } from "../../../../src/core/eval/agents/run-state.ts";
import { findLoginSecrets, findProxySecrets } from "../../../../src/core/eval/run/environment.ts";
import {
  createJsonLineSplitter,
  MAX_LINE_LENGTH,
  EMPTY_GRADER_OUTPUT,
  applyGraderLine,
  applyTargetLine,
} from "../../../../src/core/eval/model/metric-lines.ts";

test("createJsonLineSplitter is independent of chunk boundaries", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom("{", "a", "\n", "\r") })), (chunks) => {
      const lines = chunks.join("").split("\n");
      expect([...chunks, "\n"].flatMap(createJsonLineSplitter())).toEqual(lines.filter((line) => line.includes("{")));
    }),
  );
});

test("createJsonLineSplitter skips a line longer than MAX_LINE_LENGTH and returns the next", () => {
  expect(["{", "x".repeat(MAX_LINE_LENGTH), "}\n{}\n"].flatMap(createJsonLineSplitter())).toEqual(["{}"]);
});

test("applyGraderLine keeps finite numbers and booleans under the prefix grader., and ignores usage", () => {
  const lines = [
    '{"schema":"probe.measure.v1","metrics":{"style":0.1,"cost.usd":0,"big":1e999,"word":"a","none":null}}',
    '{"schema":"probe.measure.v1","metrics":{"style":0.9,"ok":false}}\r',
    '{"schema":"probe.measure.v1","metrics":[1]}',
    '{"schema":"probe.measure.v1","metrics":{"cut":',
    '{"schema":"probe.usage.v1","costUsd":1}',
    '{"schema":"probe.observation.v1","model":"m","runtime":7}',
  ];
  expect(lines.reduce(applyGraderLine, EMPTY_GRADER_OUTPUT)).toEqual({
    metrics: { "grader.style": 0.9, "grader.cost.usd": 0, "grader.ok": false },
    observed: { model: "m" },
  });
});

test("applyTargetLine accumulates usage, and ignores invalid amounts and grader metrics", () => {
  const lines = [
    ...Array.from({ length: 3 }, () => '{"schema":"probe.usage.v1","costUsd":0.1,"inputTokens":5}'),
    '{"schema":"probe.usage.v1","costUsd":-5,"outputTokens":"7"}',
    '{"schema":"probe.measure.v1","metrics":{"style":1}}',
  ];
  const state = lines.reduce(applyTargetLine, INITIAL_AGENT_STATE);
  expect(state).toEqual({ usage: { costUsd: expect.closeTo(0.3), inputTokens: 15 }, observed: {} });
  expect(computeCostUsd(state.usage, undefined)).toBe(0.3);
});

test.each([
  [
    '\uFEFF{"oauth":{"accessToken":"abcd","id":"0123456789ab","token_type":"Bearer"},"theme":"dark"}',
    ["abcd", "0123456789ab"],
  ],
  ['[profile]\r\n# a note\r\napi_key = "ab cd"\r\ntheme = "dark"\r\n', ["ab cd"]],
  ["machine a.test login anna password hunter2", ["anna", "hunter2"]],
  ["host:\n  oauth_token: abcd\n", ["abcd"]],
  ["abcd\n", ["abcd"]],
  ["YWJjZGVmZw==\n", ["YWJjZGVmZw"]],
])("findLoginSecrets finds the secrets in %j", (content, expected) =>
  expect(findLoginSecrets(content)).toEqual(expected),
);

test("findProxySecrets returns the password raw and decoded, and not the host", () => {
  const secrets = findProxySecrets({
    https_proxy: "http://anna:p%40ss@proxy.test:80",
    HTTP_PROXY: "http://proxy.test",
  });
  expect(secrets).toEqual(["anna:p%40ss", "anna:p@ss", "p%40ss", "p@ss"]);
});
