import * as AST from "effect/SchemaAST";
import type { Issue } from "effect/SchemaIssue";
import { findClosestMatches } from "../../text/suggestions.ts";
import { findRuleViolations } from "./rules.ts";
import { EXPECTED_ANNOTATION, type KeyPath, type SuiteIssue, getValueAtPath } from "./values.ts";

/**
 * Returns the decoding issues under `issue`, if any, and the rule violations in `data`. A misspelled key is not also
 * reported as a missing key.
 */
export function collectSuiteIssues(issue: Issue | undefined, data: unknown): SuiteIssue[] {
  const issues: IssueWithSuggestion[] = [...(issue ? flattenIssue(issue, [], data) : []), ...findRuleViolations(data)];
  const suggestedPaths = new Set(
    issues.flatMap((entry) => (entry.suggestedPath ? [formatKeyPath(entry.suggestedPath)] : [])),
  );
  return issues.filter(({ path, message }) => message !== "is missing" || !suggestedPaths.has(formatKeyPath(path)));
}

/** Formats `path` in the form `tasks[0].verify.hidden`. */
export function formatKeyPath(path: KeyPath): string {
  const segments = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return segments.join("").slice(1) || "the suite";
}

interface IssueWithSuggestion extends SuiteIssue {
  /** For an unknown key, the path of the most similar valid key. */
  readonly suggestedPath?: KeyPath;
}

/** Flattens the `issue` tree. A node with an expectation yields one issue, however many of its checks failed. */
function flattenIssue(issue: Issue, path: KeyPath, data: unknown): IssueWithSuggestion[] {
  const expected = "ast" in issue ? getExpectation(issue.ast) : undefined;
  if (expected !== undefined)
    return [{ path, message: describeInvalidValue(issue, expected, getValueAtPath(data, ...path)) }];
  switch (issue._tag) {
    case "Pointer":
      return flattenIssue(issue.issue, path.concat(issue.path), data);
    case "Composite":
      return issue.issues.flatMap((inner) => flattenIssue(inner, path, data));
    case "MissingKey":
      return [{ path, message: "is missing" }];
    case "UnexpectedKey":
      return [
        createUnknownKeyIssue(
          path,
          AST.isObjects(issue.ast) ? issue.ast.propertySignatures.map(({ name }) => String(name)) : [],
        ),
      ];
    default:
      return [{ path, message: `must be ${"ast" in issue && AST.isArrays(issue.ast) ? "a list" : "an object"}` }];
  }
}

/** Returns the description of the valid values of `ast`, from its last check or else from the node itself. */
function getExpectation(ast: AST.AST): string | undefined {
  const annotation = ast.checks?.at(-1)?.annotations?.[EXPECTED_ANNOTATION] ?? ast.annotations?.[EXPECTED_ANNOTATION];
  return typeof annotation === "string" ? annotation : undefined;
}

function describeInvalidValue(issue: Issue, expected: string, actual: unknown): string {
  const first = issue._tag === "Composite" ? issue.issues[0] : issue;
  const inner = first._tag === "Filter" ? first.issue : first;
  if (inner._tag === "InvalidValue" && inner.annotations?.message !== undefined) return inner.annotations.message;
  // YAML parses unquoted text such as `true`, `1` or `{ a }` as another type.
  const needsQuotes =
    inner._tag === "InvalidType" && AST.isString(inner.ast) && actual !== null && !Array.isArray(actual);
  return needsQuotes ? "must be text: put it in quotes" : `must be ${expected}`;
}

function createUnknownKeyIssue(path: KeyPath, validKeys: ReadonlyArray<string>): IssueWithSuggestion {
  const [suggestion] = findClosestMatches(String(path.at(-1)), validKeys);
  if (suggestion === undefined)
    return { path, message: `is an unknown key: the valid keys are ${validKeys.join(", ")}` };
  return {
    path,
    message: `is an unknown key: did you mean "${suggestion}"?`,
    suggestedPath: path.with(-1, suggestion),
  };
}
