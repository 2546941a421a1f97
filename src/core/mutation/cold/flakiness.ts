import type { Notice, TestName } from "../model/result.ts";
import { type ColdRun, formatTestName, getTestKey } from "./cold-run.ts";

/** What the cold runs of one suite have shown about its tests. The maps of tests are by `getTestKey`. */
export interface FlakinessState {
  /** Tests that have failed with no mutant. They kill nothing. */
  readonly flakyTests: Map<string, TestName>;
  /** Tests that failed with a mutant and then passed with it. Each of their kills needs a control. */
  readonly inconsistentTests: Map<string, TestName>;
  /** Tests that passed unmutated in a warm worker. */
  readonly knownPassingKeys: Set<string>;
  /** How many controls each selection of test files has passed, by `getSelectionKey`. */
  readonly passedControlCounts: Map<string, number>;
}

export function createFlakinessState(): FlakinessState {
  return {
    flakyTests: new Map(),
    inconsistentTests: new Map(),
    knownPassingKeys: new Set(),
    passedControlCounts: new Map(),
  };
}

/** If only tests that are known to pass failed in the baseline `run`, marks them as flaky and returns the run as passed. */
export function excuseKnownPassingTests(state: FlakinessState, run: ColdRun): ColdRun {
  if (run.outcome !== "failed" || !run.failures.every((failure) => state.knownPassingKeys.has(getTestKey(failure))))
    return run;
  for (const failure of run.failures) state.flakyTests.set(getTestKey(failure), failure);
  return { ...run, outcome: "passed", failures: [] };
}

export function getColdFlakinessNotices({ flakyTests, inconsistentTests }: FlakinessState): Notice[] {
  const messages = [
    ...[...flakyTests.values()].map((test) => `${formatTestName(test)} fails by chance, so its failures kill nothing.`),
    ...[...inconsistentTests]
      .filter(([key]) => !flakyTests.has(key))
      .map(([, test]) => `${formatTestName(test)} failed with a mutant and then passed with it, which is no kill.`),
  ];
  return messages.map((message) => ({ kind: "flaky-test", message }));
}
