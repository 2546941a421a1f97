/** How a mutant's value compares with the original's in one evaluation. A test's result is the maximum of these. */
export const ValueComparison = {
  /** The mutant produces the original value and skips no side effect. */
  same: 1,
  /** The original has not been evaluated yet. If its value equals the mutant's, only side effects can differ. */
  pending: 2,
  unknown: 3,
  changed: 4,
} as const;

export type ValueComparison = (typeof ValueComparison)[keyof typeof ValueComparison];
