// Every time limit of a mutation run. A limit that follows from a baseline is a multiple of it plus a fixed margin.

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

/** An unmutated cold run or build. */
export const BASELINE_TIMEOUT_MS = 60 * MINUTE_MS;
/** An unmutated cold run of test files that did not terminate in a warm worker. */
export const HANGING_BASELINE_TIMEOUT_MS = 30 * SECOND_MS;
/** A runner's host reading its configuration and running the project's global set-up. */
export const HOST_SETUP_TIMEOUT_MS = 10 * MINUTE_MS;
export const HOST_TEARDOWN_TIMEOUT_MS = 10 * SECOND_MS;
export const WORKER_STARTUP_TIMEOUT_MS = 2 * MINUTE_MS;
/** The silence of a worker while it runs a test file that has no baseline yet. */
export const FIRST_RUN_TIMEOUT_MS = 2 * MINUTE_MS;

const COLD_MULTIPLIER = 4;
/** Longer than the default test timeout of every runner, so that the runner reports a hanging test first. */
const COLD_MARGIN_MS = 10 * SECOND_MS;
const WARM_MULTIPLIER = 5;
const WARM_MARGIN_MS = 1500;

/** Returns the limit for a mutated cold run whose unmutated run took `baselineMs`. */
export function getColdTimeoutMs(baselineMs: number): number {
  return Math.ceil(COLD_MULTIPLIER * baselineMs) + COLD_MARGIN_MS;
}

/** Returns how long a warm worker may stay silent. `maxTestTimeoutMs` is the runner's own limit for the file's tests. */
export function getWarmTimeoutMs(baselineMs: number, maxTestTimeoutMs: number): number {
  return maxTestTimeoutMs + WARM_MULTIPLIER * baselineMs + WARM_MARGIN_MS;
}
