import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findChangedLines, findRunnerScript } from "../../../../src/core/eval/audit/mutants.ts";
import { getAuditExitCode, type AuditTrial } from "../../../../src/core/eval/audit/audit.ts";

test("getAuditExitCode returns 0 only if the no-op fails, the solution always passes and every mutant fails", async () => {
  const trialArbitrary = fc.constantFrom<AuditTrial>(
    { outcome: "pass", reason: null },
    { outcome: "fail", reason: "grader_failed" },
    { outcome: "unmeasured", reason: "setup_failed" },
  );
  const position = { line: 1, column: 1 };
  const mutant = { id: "m", file: "a.js", operator: "o", location: { start: position, end: position }, diff: "" };
  const trialsArbitrary = fc.array(trialArbitrary, { maxLength: 3 });
  const property = fc.property(trialArbitrary, trialsArbitrary, trialsArbitrary, (nothing, solution, mutantTrials) => {
    const mutants = { ignored: 0, killedWarm: 0, trials: mutantTrials.map((trial) => ({ ...trial, mutant })) };
    const code = getAuditExitCode({ suite: "s", tasks: [{ task: "t", nothing, solution, mutants, notes: [] }] });
    const [mustFail, mustPass] = [[nothing, ...mutantTrials], solution].map((list) =>
      list.map(({ outcome }) => outcome),
    );
    expect(code === 0).toBe(
      mustFail!.every((outcome) => outcome === "fail") && mustPass!.every((outcome) => outcome === "pass"),
    );
    expect(code === 1).toBe(mustFail!.includes("pass") || mustPass!.includes("fail"));
  });
  await fc.assert(property, { numRuns: 500 });
});

test.each([
  ["", "a\nb\n", [{ first: 1, last: 2 }]],
  ["a\nb\nc\n", "a\nx\nc\n", [{ first: 2, last: 2 }]],
  ["a\nb\nc\n", "a\nc\n", []],
  ["a\r\nb", "a\nb\n", []],
])("findChangedLines from %j to %j returns %j", (before, after, lines) => {
  expect(findChangedLines(before, after)).toEqual(lines);
});

test.each([
  ["npm test", "vitest run", "vitest run"],
  ["npx jest a.test.js", "vitest run", "npx jest a.test.js"],
  ["node --test", undefined, "node --test"],
  ["npm test", undefined, undefined],
  ["npm test", "node check.js", undefined],
  ["npm test", "vitest run || true", undefined],
  ["mocha; true", undefined, undefined],
  ["pytest", "vitest run", undefined],
])("findRunnerScript for the command %j and the test script %j returns %j", (line, script, expected) => {
  expect(findRunnerScript({ measure: [], commands: [line] }, script === undefined ? {} : { test: script })).toBe(
    expected,
  );
});
