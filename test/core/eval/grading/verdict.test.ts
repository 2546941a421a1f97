import * as fc from "fast-check";
import { expect, it } from "vitest";
import { findForbiddenPaths, computePatchMetrics } from "../../../../src/core/eval/grading/patch.ts";
import { isRelativeProgramError, appendOutputTail } from "../../../../src/core/eval/grading/command-check.ts";
import { type TrialEvidence, isSolved, decideTrialVerdict } from "../../../../src/core/eval/grading/verdict.ts";

const checksArbitrary = fc.array(fc.record({ status: fc.constantFrom("passed", "passed", "failed", "not_started") }), {
  maxLength: 2,
});
const evidenceArbitrary: fc.Arbitrary<Required<Omit<TrialEvidence, "detail">>> = fc.record({
  targetStatus: fc.constantFrom(
    "ok",
    "ok",
    "failed",
    "timeout",
    "cost_limit",
    "not_started",
    "provider_error",
    "setup_failed",
  ),
  gradingResults: fc.record({
    tampered: fc.constantFrom(undefined, undefined, "It changed a test."),
    graders: checksArbitrary,
    commands: checksArbitrary,
    forbidden: fc.subarray(["a.orig"]),
    mutation: fc.option(fc.record({ status: fc.constantFrom("passed", "failed") }), { nil: undefined }),
  }),
  metrics: fc.constantFrom<TrialEvidence["metrics"]>({}, { "grader.style": 0 }, { "grader.style": 1 }),
  assertions: fc.subarray([{ metric: "grader.style", op: "gte", value: 1 } as const]),
});

it("decideTrialVerdict passes exactly if the target succeeded and every check passed", async () => {
  const property = fc.property(evidenceArbitrary, (evidence) => {
    const { targetStatus, gradingResults, metrics, assertions } = evidence;
    const isCorrect =
      [...gradingResults.graders, ...gradingResults.commands].every(({ status }) => status === "passed") &&
      gradingResults.forbidden.length === 0 &&
      gradingResults.tampered === undefined &&
      gradingResults.mutation?.status !== "failed" &&
      (assertions.length === 0 || metrics["grader.style"] === 1);
    expect(isSolved(gradingResults, metrics, assertions) === true).toBe(isCorrect);
    expect(decideTrialVerdict(evidence).outcome === "pass").toBe(isCorrect && targetStatus === "ok");
  });
  await fc.assert(property, { numRuns: 2000 });
});

it("decideTrialVerdict returns unmeasured only for an infrastructure error", async () => {
  const property = fc.property(evidenceArbitrary, (evidence) => {
    const { outcome, machinery } = decideTrialVerdict(evidence);
    const checks = [...evidence.gradingResults.graders, ...evidence.gradingResults.commands];
    const firstFailure = checks.find(({ status }) => status !== "passed")?.status;
    const isInfrastructureError =
      ["setup_failed", "not_started", "provider_error"].includes(evidence.targetStatus) ||
      (evidence.targetStatus === "ok" &&
        evidence.gradingResults.tampered === undefined &&
        firstFailure === "not_started");
    expect([outcome === "unmeasured", machinery === "broken"]).toEqual([isInfrastructureError, isInfrastructureError]);
  });
  await fc.assert(property, { numRuns: 2000 });
});

it("decideTrialVerdict orders tampering before graders, and the mutation score between forbidden paths and assertions", () => {
  const assertions = [{ metric: "mutation.score", op: "gte", value: 90 } as const];
  const clean = { graders: [], commands: [], forbidden: [] };
  const mutation = { status: "failed" } as const;
  const reasons = [{ tampered: "x", graders: [mutation] }, { forbidden: ["a"], mutation }, { mutation }, {}].map(
    (overrides) =>
      decideTrialVerdict({ targetStatus: "ok", gradingResults: { ...clean, ...overrides }, metrics: {}, assertions })
        .reason,
  );
  expect(reasons).toEqual(["tampered", "forbidden_path", "mutation_score", "assertion_failed"]);
  expect(isSolved(clean, { "mutation.score": 80 }, assertions)).toBe(false);
});

it("findForbiddenPaths matches by glob, by directory and by literal name", () => {
  const patch = { bytes: 1, files: ["a.orig", "ci/x/y", "app/[id].ts", "city"], ignored: [".x/b.orig"] };
  expect(findForbiddenPaths(patch, ["**/*.orig", "./ci/", "app/[id].ts"])).toEqual([
    ".x/b.orig",
    "a.orig",
    "app/[id].ts",
    "ci/x/y",
  ]);
});

it("computePatchMetrics counts the test files of several languages", () => {
  const files = ["a.test.ts", "test_a.py", "a_test.go", "ATest.kt", "src/ShopTest.java", "latest.py", "Contest.java"];
  expect(computePatchMetrics({ bytes: 1, files, ignored: ["b.test.ts"] })["patch.testFilesModified"]).toBe(5);
});

it("isRelativeProgramError distinguishes a missing workspace file from a missing tool", () => {
  const shellErrors = [
    "1: ./a: not found",
    "line 1: bin/a: Permission denied",
    "1: npm: not found",
    "1: /a/b: not found",
  ];
  expect(shellErrors.map((text) => isRelativeProgramError(`sh: ${text}\n`))).toEqual([true, true, false, false]);
});

it("appendOutputTail leaves no part of a secret at the truncation point", () => {
  expect(appendOutputTail("It failed.", `qqqqqqqq${"x".repeat(1996)}`, ["qqqqqqqq"])).not.toContain("q");
});
