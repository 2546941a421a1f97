import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  type ColdRun,
  findErrorSummary,
  getColdVerdict,
  getTestKey,
} from "../../../../src/core/mutation/cold/cold-run.ts";
import { createBaselineError } from "../../../../src/core/mutation/cold/failing-baseline.ts";

const anyFailure = fc.record({
  file: fc.constantFrom("", "a.test.js", "b.test.js"),
  name: fc.constantFrom("", "one", "two"),
  message: fc.constantFrom("expected 1 to be 2", "Transform failed with 1 error:"),
});

const anyRun: fc.Arbitrary<ColdRun> = fc
  .tuple(
    fc.constantFrom("passed", "failed", "timed-out", "crashed", "unbuilt"),
    fc.array(anyFailure, { minLength: 1, maxLength: 3 }),
    fc.nat(2),
  )
  .map(([outcome, failures, ran]) => ({
    outcome,
    failures: outcome === "failed" ? failures : [],
    ran,
    skipped: 0,
    files: [],
    serial: false,
    errorSummary: "Error: gone",
    durationMs: 1,
  }));

test("getColdVerdict gives each status only on the evidence that it needs", async () => {
  await fc.assert(
    fc.property(anyRun, fc.array(anyFailure), (coldRun, flaky) => {
      const ignoredKeys = new Set(flaky.map(getTestKey));
      const counted = coldRun.failures.filter((each) => !ignoredKeys.has(getTestKey(each)));
      const reported = coldRun.outcome === "passed" || coldRun.outcome === "failed";
      const unbuilt = counted.some(({ name, message }) => name === "" && message.startsWith("Transform"));
      const { status, killedBy, reason } = getColdVerdict(coldRun, ignoredKeys);
      expect(status === "Timeout").toBe(coldRun.outcome === "timed-out");
      expect(status === "Survived").toBe(reported && coldRun.ran > 0 && counted.length === 0);
      expect(status === "CompileError").toBe(unbuilt || coldRun.outcome === "unbuilt");
      expect(status === "Killed").toBe(counted.length > 0 && !unbuilt);
      if (status === "Killed") expect(counted).toContainEqual({ ...killedBy, message: reason });
    }),
    { numRuns: 500 },
  );
});

test("createBaselineError names every failure and what was withheld", async () => {
  await fc.assert(
    fc.property(anyRun, (coldRun) => {
      const { code, message, next } = createBaselineError(coldRun, () => ({
        env: ["TOKEN"],
        otherEnv: 3,
        files: [".env"],
      }));
      expect(code).toBe(coldRun.outcome === "passed" ? "no-tests" : "baseline-red");
      for (const each of coldRun.failures) expect(message).toContain(`${each.name}: ${each.message}`);
      expect(/TOKEN, or 3 environment variables.*--env.*--copy.*\.env/.test(next)).toBe(code !== "no-tests");
    }),
  );
});

test.each([
  ["-- Startup Error --\nTypeError: x is no function\n  at y\n", "TypeError: x is no function"],
  ["first\nlast\n\n", "last"],
  ["", undefined],
])("findErrorSummary finds in %j the line %j", (output, summary) => expect(findErrorSummary(output)).toBe(summary));
