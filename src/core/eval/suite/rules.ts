import { isObject } from "effect/Predicate";
import { MAX_TRIALS } from "../model/suite.ts";
import { type KeyPath, getArrayAtPath, type SuiteIssue, getValueAtPath } from "./values.ts";

/**
 * Checks the cross-field rules. `suite` is unvalidated data, so that these violations are reported together with the
 * schema's issues, even if decoding fails.
 */
export function findRuleViolations(suite: unknown): SuiteIssue[] {
  const applyRule = (
    rule: (value: unknown) => SuiteIssue[],
    hasType: (value: unknown) => boolean,
    ...path: KeyPath
  ): SuiteIssue[] => {
    const value = getValueAtPath(suite, ...path);
    // The schema reports a value of the wrong type.
    return hasType(value) ? rule(value).map((issue) => ({ ...issue, path: [...path, ...issue.path] })) : [];
  };
  return [
    ...getArrayAtPath(suite, "matrix", "targets").flatMap((_, index) =>
      applyRule(checkAgentOrCommand, isObject, "matrix", "targets", index),
    ),
    ...applyRule(checkUniqueEntries, Array.isArray, "matrix", "targets"),
    ...applyRule(checkBudgetHasReservation, isObject, "matrix"),
    ...getArrayAtPath(suite, "tasks").flatMap((_, index) => [
      ...applyRule(checkWorkspaceKeys, isObject, "tasks", index, "workspace"),
      ...applyRule(checkNonEmpty, Array.isArray, "tasks", index, "verify", "mutation", "targets"),
    ]),
    ...applyRule(checkUniqueEntries, Array.isArray, "tasks"),
    ...applyRule(checkTrialCount, isObject),
  ];
}

function hasKey(data: unknown, key: string): boolean {
  return getValueAtPath(data, key) !== undefined;
}

function reportIf(isViolated: boolean, key: string | undefined, message: string): SuiteIssue[] {
  return isViolated ? [{ path: key === undefined ? [] : [key], message }] : [];
}

function checkNonEmpty(list: unknown): SuiteIssue[] {
  return reportIf(getArrayAtPath(list).length === 0, undefined, "must have at least one entry");
}

/** Requires a non-empty `list` whose ids are unique, even on a file system that ignores case and Unicode form. */
function checkUniqueEntries(list: unknown): SuiteIssue[] {
  const idsByNormalizedId = new Map<string, string>();
  const duplicates = getArrayAtPath(list).flatMap((entry, index) => {
    const id = getValueAtPath(entry, "id");
    if (typeof id !== "string") return [];
    const normalizedId = id.normalize().toLowerCase();
    const originalId = idsByNormalizedId.get(normalizedId);
    if (originalId === undefined) idsByNormalizedId.set(normalizedId, id);
    return originalId === undefined
      ? []
      : [{ path: [index, "id"], message: `is a duplicate of the id "${originalId}"` }];
  });
  return [...checkNonEmpty(list), ...duplicates];
}

function checkAgentOrCommand(target: unknown): SuiteIssue[] {
  const [hasAgent, hasCommand] = [hasKey(target, "agent"), hasKey(target, "command")];
  return [
    ...reportIf(!hasAgent && !hasCommand, undefined, 'needs either "agent" or "command"'),
    ...reportIf(hasAgent && hasCommand, "command", 'cannot be combined with "agent": keep one of them'),
    ...reportIf(
      hasCommand && !hasAgent && hasKey(target, "args"),
      "args",
      'is for an agent: put arguments in "command"',
    ),
  ];
}

function checkBudgetHasReservation(matrix: unknown): SuiteIssue[] {
  const lacksReservation = hasKey(matrix, "maxCostUsd") && !hasKey(matrix, "maxTrialCostUsd");
  return reportIf(lacksReservation, "maxCostUsd", 'needs "maxTrialCostUsd", the amount to reserve before each trial');
}

/** Requires the keys of the workspace's `kind`, and rejects those of other kinds. */
function checkWorkspaceKeys(workspace: unknown): SuiteIssue[] {
  const kind = getValueAtPath(workspace, "kind") ?? "temp-copy";
  if (kind !== "git" && kind !== "local" && kind !== "temp-copy") return [];
  const requiredKeys = kind === "git" ? ["url", "commit"] : ["path"];
  return ["path", "url", "commit"].flatMap((key) =>
    requiredKeys.includes(key)
      ? reportIf(!hasKey(workspace, key), key, "is missing")
      : reportIf(hasKey(workspace, key), key, `is not allowed with the kind "${kind}"`),
  );
}

function checkTrialCount(suite: unknown): SuiteIssue[] {
  const repeats = getValueAtPath(suite, "matrix", "repeats");
  const trialsPerRepeat = getArrayAtPath(suite, "tasks").length * getArrayAtPath(suite, "matrix", "targets").length;
  const trialCount = trialsPerRepeat * (typeof repeats === "number" && repeats <= MAX_TRIALS ? repeats : 1);
  const message = `has ${trialCount} trials, and the limit is ${MAX_TRIALS}: lower "repeats", or split the suite`;
  return reportIf(trialCount > MAX_TRIALS, "matrix", message);
}
