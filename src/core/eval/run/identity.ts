import { formatTruncatedList } from "../../text/format.ts";
import type { RunIdentity, Run } from "../model/run.ts";
import type { ObservedIdentity, Trial } from "../model/trial.ts";

const MAX_LISTED_FIELDS = 8;

/** Returns the fields whose values differ or that only one of `a` and `b` has, in the order of `a`. */
export function findDeclaredDifferences(a: RunIdentity, b: RunIdentity): string[] {
  return Object.keys({ ...a, ...b }).filter((field) => a[field] !== b[field]);
}

/**
 * Returns the identity fields in which `a` and `b` differ: declared fields, then `targets.ID.observed.model` and
 * `targets.ID.observed.runtime`. A field that only one run observed is not a difference.
 */
export function findIdentityDifferences(a: Run, b: Run): string[] {
  const observed = a.targets.flatMap((target) => {
    const getTargetTrials = (run: Run): Trial[] => run.trials.filter((trial) => trial.target === target);
    return (["model", "runtime"] as const)
      .filter((key) => hasObservedDifference(getTargetTrials(a), getTargetTrials(b), key))
      .map((key) => `targets.${target}.observed.${key}`);
  });
  return [...findDeclaredDifferences(a.identity, b.identity), ...observed];
}

/**
 * Observed values may vary by task, so `a` and `b` are compared on their common tasks. Shards may have no common task;
 * they then differ if they have no model in common.
 */
function hasObservedDifference(a: Trial[], b: Trial[], key: keyof ObservedIdentity): boolean {
  const filterReporting = (trials: Trial[]): Trial[] => trials.filter((trial) => trial.observed[key] !== undefined);
  const collectValues = (trials: Trial[]) => new Set(trials.map((trial) => trial.observed[key]));
  const collectSharedTaskValues = (trials: Trial[], others: Trial[]) => {
    const tasks = new Set(others.map((trial) => trial.task));
    return collectValues(trials.filter((trial) => tasks.has(trial.task)));
  };
  const [left, right] = [filterReporting(a), filterReporting(b)];
  if (left.length === 0 || right.length === 0) return false;
  const [leftValues, rightValues] = [collectSharedTaskValues(left, right), collectSharedTaskValues(right, left)];
  if (leftValues.size > 0) return leftValues.symmetricDifference(rightValues).size > 0;
  return key === "model" && collectValues(left).isDisjointFrom(collectValues(right));
}

export function formatFieldList(fields: ReadonlyArray<string>): string {
  return formatTruncatedList(fields, MAX_LISTED_FIELDS);
}
