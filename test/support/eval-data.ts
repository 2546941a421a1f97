import * as fc from "fast-check";
import type { RunHeader } from "../../src/core/eval/model/run.ts";
import type { Cell, Trial } from "../../src/core/eval/model/trial.ts";

/** Creates the header of a run with one trial, with `overrides` applied. */
export function createRunHeader(overrides: Partial<RunHeader> = {}): RunHeader {
  const matrix = { tasks: ["task"], targets: ["target"], repeats: 1 };
  return {
    id: "run",
    suite: "suite",
    startedAt: "2000-01-01T00:00:00.000Z",
    identity: {},
    thresholds: [],
    ...matrix,
    ...overrides,
  };
}

const idsArbitrary = fc.uniqueArray(
  fc.string({ unit: fc.constantFrom("a", "B", ".", '"'), minLength: 1, maxLength: 3 }),
  {
    minLength: 1,
    maxLength: 4,
  },
);

/** Generates headers of small matrices. */
export const runHeaderArbitrary: fc.Arbitrary<RunHeader> = fc
  .record({ tasks: idsArbitrary, targets: idsArbitrary, repeats: fc.integer({ min: 1, max: 4 }) })
  .map(createRunHeader);

/** Creates a passing trial of `cell` with no cost. */
export function createPassingTrial(cell: Cell): Trial {
  const verdict = { outcome: "pass", machinery: "ok", reason: null } as const;
  return { ...cell, ...verdict, metrics: {}, sources: {}, observed: {}, attempts: 1, chargedUsd: 0 };
}
