import { formatPathList } from "./patch.ts";
import { type MetricAssertion, satisfiesAssertion } from "../model/suite.ts";
import {
  type INFRASTRUCTURE_ERROR_REASONS,
  type FAILURE_REASONS,
  type TrialMetrics,
  MUTATION_SCORE_METRIC,
  type TrialVerdict,
} from "../model/trial.ts";

/** The result of a setup command, grader or verify command. `not_started` is never the target's failure. */
export interface GradingCheck {
  readonly status: "passed" | "failed" | "not_started";
  readonly detail?: string;
}

/** The results of grading the workspace after the target exited. */
export interface GradingResults {
  /** A description of the target's changes to protected files, if any. */
  readonly tampered?: string | undefined;
  readonly graders: ReadonlyArray<GradingCheck>;
  readonly commands: ReadonlyArray<GradingCheck>;
  readonly forbidden: ReadonlyArray<string>;
  /** The grade of the target's tests, if the task has `verify.mutation`. */
  readonly mutation?: GradingCheck | undefined;
}

export interface TrialEvidence {
  readonly targetStatus: "ok" | "failed" | "timeout" | "cost_limit" | "not_started" | "provider_error" | "setup_failed";
  /** The cause of any status other than `ok`. */
  readonly detail?: string | undefined;
  /** Absent if the workspace was not graded. */
  readonly gradingResults?: GradingResults;
  readonly metrics: TrialMetrics["metrics"];
  readonly assertions: ReadonlyArray<MetricAssertion>;
}

export type DetailedTrialVerdict = TrialVerdict & { readonly detail?: string };

/** Returns true if a target with `targetStatus` ran, so that its workspace can be graded. */
export function shouldGradeWorkspace(targetStatus: TrialEvidence["targetStatus"]): boolean {
  return targetStatus !== "setup_failed" && targetStatus !== "not_started" && targetStatus !== "provider_error";
}

/** Returns the verdict of a trial: its first failure in execution order, or a pass. */
export function decideTrialVerdict({
  targetStatus,
  detail,
  gradingResults,
  metrics,
  assertions,
}: TrialEvidence): DetailedTrialVerdict {
  if (targetStatus === "setup_failed" || targetStatus === "provider_error")
    return createUnmeasuredVerdict(targetStatus, detail);
  if (targetStatus === "not_started") return createUnmeasuredVerdict("command_error", detail);
  if (targetStatus === "timeout" || targetStatus === "cost_limit") return createFailedVerdict(targetStatus, detail);
  if (targetStatus === "failed" || gradingResults === undefined) return createFailedVerdict("runner_failed", detail);
  return findGradingFailure(gradingResults, metrics, assertions) ?? { outcome: "pass", machinery: "ok", reason: null };
}

/**
 * Computes `task.solved`: true if the workspace is correct, regardless of the target's exit status and cost. Only
 * `assertions` on grader metrics and the mutation score count. Returns undefined if a check could not start.
 */
export function isSolved(
  gradingResults: GradingResults,
  metrics: TrialMetrics["metrics"],
  assertions: ReadonlyArray<MetricAssertion>,
): boolean | undefined {
  const qualityAssertions = assertions.filter(
    ({ metric }) => metric.startsWith("grader.") || metric === MUTATION_SCORE_METRIC,
  );
  const failure = findGradingFailure(gradingResults, metrics, qualityAssertions);
  return failure?.outcome === "unmeasured" ? undefined : failure === undefined;
}

function findGradingFailure(
  { tampered, graders, commands, forbidden, mutation }: GradingResults,
  metrics: TrialMetrics["metrics"],
  assertions: ReadonlyArray<MetricAssertion>,
): DetailedTrialVerdict | undefined {
  if (tampered !== undefined) return createFailedVerdict("tampered", tampered);
  for (const [checks, reason] of [
    [graders, "grader_failed"],
    [commands, "verifier_failed"],
  ] as const) {
    const check = checks.find(({ status }) => status !== "passed");
    if (check)
      return check.status === "failed"
        ? createFailedVerdict(reason, check.detail)
        : createUnmeasuredVerdict("command_error", check.detail);
  }
  if (forbidden.length > 0) {
    return createFailedVerdict("forbidden_path", `The target changed forbidden paths: ${formatPathList(forbidden)}.`);
  }
  if (mutation !== undefined && mutation.status !== "passed")
    return createFailedVerdict("mutation_score", mutation.detail);
  const violations = assertions.flatMap((assertion) => {
    const { metric, op, value } = assertion;
    const measured = Object.hasOwn(metrics, metric) ? metrics[metric] : undefined;
    if (satisfiesAssertion(measured, assertion)) return [];
    return [`${metric} ${measured === undefined ? "was not measured" : `is ${measured}`}, and must be ${op} ${value}.`];
  });
  return violations.length > 0 ? createFailedVerdict("assertion_failed", violations.join(" ")) : undefined;
}

function createFailedVerdict(
  reason: (typeof FAILURE_REASONS)[number],
  detail: string | undefined,
): DetailedTrialVerdict {
  return { outcome: "fail", machinery: "ok", reason, ...(detail === undefined ? {} : { detail }) };
}

function createUnmeasuredVerdict(
  reason: (typeof INFRASTRUCTURE_ERROR_REASONS)[number],
  detail: string | undefined,
): DetailedTrialVerdict {
  return { outcome: "unmeasured", machinery: "broken", reason, ...(detail === undefined ? {} : { detail }) };
}
