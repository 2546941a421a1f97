import { expect, test } from "vitest";
import {
  classifyLaunchFailure,
  classifyShellExit,
  confirmsWarmKills,
  getMutationMetrics,
  mergeAttemptMetrics,
} from "../../../../src/core/eval/grading/outcome-rules.ts";

const MISSING_PROGRAM = "probe-sh: 1: tool: not found\n";
const MISSING_SCRIPT = "probe-sh: 1: ./bin/tool: not found\n";

test.each([
  ["exit", 0, "", "exit", "ok"],
  ["exit", 1, MISSING_PROGRAM, "exit", "failed"],
  ["exit", 126, MISSING_PROGRAM, "not_started", "not_started"],
  ["exit", 127, MISSING_PROGRAM, "not_started", "not_started"],
  ["exit", 127, "sh: 1: tool: not found\n", "exit", "failed"],
  ["timeout", 0, "", "timeout", "timeout"],
  ["timeout", 127, MISSING_PROGRAM, "timeout", "timeout"],
  ["stop", null, "", "stop", "failed"],
  ["not_started", null, "", "not_started", "not_started"],
] as const)("classifyShellExit maps %s with code %s and stderr %j", (cause, code, stderr, expectedCause, status) => {
  expect(classifyShellExit({ cause, code, stderr })).toEqual({ cause: expectedCause, status });
});

test.each([
  ["command", MISSING_SCRIPT, undefined, "failed"],
  ["grader", MISSING_SCRIPT, undefined, undefined],
  ["command", MISSING_PROGRAM, undefined, undefined],
  ["grader", MISSING_PROGRAM, true, "failed"],
  ["command", MISSING_PROGRAM, false, "not_started"],
] as const)(
  "classifyLaunchFailure maps a %s with stderr %j and startsInFreshCopy %s",
  (role, stderr, starts, status) => {
    expect(classifyLaunchFailure(role, stderr, starts)).toBe(status);
  },
);

test("mergeAttemptMetrics prefers probe to the target, and the target to the grader", () => {
  const target = { metrics: { b: 2, c: 2 }, sources: { b: "target", c: "target" } } as const;
  expect(mergeAttemptMetrics({ a: 1, b: 1, c: 1 }, target, { c: 3 }, false)).toEqual({
    metrics: { a: 1, b: 2, c: 3, "task.solved": false },
    sources: { a: "grader", b: "target", c: "probe", "task.solved": "probe" },
  });
  expect(mergeAttemptMetrics({}, target, {}, undefined)).toStrictEqual(target);
});

test("getMutationMetrics keeps a score of 0 and omits a missing one", () => {
  expect([0, undefined].map((score) => Object.values(getMutationMetrics(score)))).toEqual([[0], []]);
});

test("confirmsWarmKills requires a failed trial without a blocked write", () => {
  const samples = [{ outcome: "fail" }, { outcome: "fail", blockedPath: "/a" }, { outcome: "pass" }, undefined];
  expect(samples.map(confirmsWarmKills)).toEqual([true, false, false, false]);
});
