import { expect, test } from "vitest";
import { computeChargeUsd } from "../../../../src/core/eval/run/budget.ts";
import { getRetryDelayMs } from "../../../../src/core/eval/run/retry.ts";
import type { TrialAttempt } from "../../../../src/core/eval/model/trial.ts";

const unmeasured = { outcome: "unmeasured", machinery: "broken", metrics: {}, sources: {}, observed: {} } as const;
const providerError: TrialAttempt = { ...unmeasured, reason: "provider_error" };

test("getRetryDelayMs retries only a transient error, twice, with increasing delays", () => {
  expect([1, 2, 3].map((attemptCount) => getRetryDelayMs({ ...providerError, transient: true }, attemptCount))).toEqual(
    [1000, 4000, undefined],
  );
  expect(getRetryDelayMs(providerError, 1)).toBeUndefined();
});

test("computeChargeUsd returns the cost, else the reservation, and 0 if setup failed", () => {
  const createAttemptWithCost = (usd: number): TrialAttempt => ({ ...providerError, metrics: { "cost.usd": usd } });
  const attempts: TrialAttempt[] = [
    createAttemptWithCost(3),
    createAttemptWithCost(0),
    providerError,
    { ...unmeasured, reason: "setup_failed" },
  ];
  expect(attempts.map((attempt) => computeChargeUsd(attempt, 0.5))).toEqual([3, 0, 0.5, 0]);
});
