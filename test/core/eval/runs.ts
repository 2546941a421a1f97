import * as fc from "fast-check";
import type { Run } from "../../../src/core/eval/model/run.ts";
import type { Trial, TrialVerdict } from "../../../src/core/eval/model/trial.ts";

const VERDICTS: Readonly<Record<string, TrialVerdict>> = {
  p: { outcome: "pass", machinery: "ok", reason: null },
  f: { outcome: "fail", machinery: "ok", reason: "verifier_failed" },
  u: { outcome: "unmeasured", machinery: "broken", reason: "setup_failed" },
  b: { outcome: "unmeasured", machinery: "ok", reason: "budget_exhausted" },
};

/**
 * Creates a run from an outcome string for each target and task, with one letter for each repeat: `p` (pass), `f`
 * (fail), `u` (unmeasured), `b` (budget exhausted) or `-` (missing). The tasks are `t0`, `t1` and so on.
 */
export function createRun(
  outcomesByTarget: Readonly<Record<string, ReadonlyArray<string>>>,
  overrides: Partial<Run> = {},
  getTrialOverrides: (
    trial: Trial,
  ) => Partial<Pick<Trial, "metrics" | "observed" | "chargedUsd" | "detail">> = () => ({}),
): Run {
  const tasks = overrides.tasks ?? Object.values(outcomesByTarget)[0]!.map((_, index) => `t${index}`);
  const defaults = { metrics: {}, sources: {}, observed: {}, attempts: 1, chargedUsd: 0 };
  const trials = Object.entries(outcomesByTarget).flatMap(([target, taskOutcomes]) =>
    taskOutcomes.flatMap((outcomes, index) =>
      outcomes.split("").flatMap((letter, position): Trial[] => {
        if (letter === "-") return [];
        const trial = { task: tasks[index]!, target, repeat: position + 1, ...VERDICTS[letter]!, ...defaults };
        return [{ ...trial, ...getTrialOverrides(trial) }];
      }),
    ),
  );
  const repeats = Math.max(
    ...Object.values(outcomesByTarget).flatMap((taskOutcomes) => taskOutcomes.map(({ length }) => length)),
  );
  const header = { id: "run", suite: "suite", startedAt: "2025-01-01T00:00:00.000Z", identity: {}, thresholds: [] };
  return { ...header, tasks, targets: Object.keys(outcomesByTarget), repeats, trials, ...overrides };
}

/** Generates the outcome strings of one target for `tasks` tasks. */
export function createOutcomesArbitrary(tasks: number): fc.Arbitrary<string[]> {
  return fc.array(fc.stringMatching(/^[ppffub-]{1,6}$/), { minLength: tasks, maxLength: tasks });
}

/** Generates the outcome strings of two targets for the same tasks. */
export const outcomePairArbitrary = fc
  .integer({ min: 1, max: 5 })
  .chain((tasks) => fc.tuple(createOutcomesArbitrary(tasks), createOutcomesArbitrary(tasks)));

/** Creates a Lehmer generator of numbers from 0 to 1. */
export function createRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Returns the outcome strings of a target that passes task `i` with `probabilities[i]`. */
export function simulateOutcomes(
  probabilities: ReadonlyArray<number>,
  repeats: number,
  random: () => number,
): string[] {
  return probabilities.map((probability) =>
    Array.from({ length: repeats }, () => (random() < probability ? "p" : "f")).join(""),
  );
}

/** Returns every combination of `size` of `items`. */
export function listCombinations<A>(items: ReadonlyArray<A>, size: number): A[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, position) =>
    listCombinations(items.slice(position + 1), size - 1).map((tail) => [item, ...tail]),
  );
}
