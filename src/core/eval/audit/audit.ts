import type { Mutant } from "../../mutation/model/mutant.ts";
import type { EvalTask } from "../model/suite.ts";
import type { DetailedTrialVerdict } from "../grading/verdict.ts";

/** The number of trials of the solution, unless `matrix.repeats` is larger. */
export const MIN_SOLUTION_TRIALS = 3;

const MUTANT_TIMEOUT_FACTOR = 10;
const MUTANT_TIMEOUT_MARGIN_MS = 10_000;

/** The verdict of one audit trial. */
export interface AuditTrial {
  readonly outcome: DetailedTrialVerdict["outcome"];
  readonly reason: DetailedTrialVerdict["reason"];
  readonly detail?: string | undefined;
}

/** A mutant of the solution, with its diff. */
export interface SolutionMutant extends Pick<Mutant, "id" | "file" | "operator" | "location"> {
  readonly diff: string;
}

/** The results for the mutants of a solution. Each mutant is ignored, killed by the warm engine, or has a trial. */
export interface MutantsAudit {
  readonly ignored: number;
  readonly killedWarm: number;
  readonly trials: ReadonlyArray<AuditTrial & { readonly mutant: SolutionMutant }>;
}

/** The audit of one task. A check that does not apply is absent, and `notes` gives the reason. */
export interface TaskAudit {
  readonly task: string;
  readonly nothing: AuditTrial;
  readonly solution?: ReadonlyArray<AuditTrial>;
  readonly mutants?: MutantsAudit;
  readonly notes: ReadonlyArray<string>;
}

export interface SuiteAudit {
  readonly suite: string;
  readonly tasks: ReadonlyArray<TaskAudit>;
}

export type AuditFinding = { readonly task: string } & (
  | { readonly kind: "nothing_passes" }
  | ({ readonly kind: "solution_fails" | "solution_flaky" | "unmeasured" } & Omit<AuditTrial, "outcome">)
  | ({ readonly kind: "mutant_accepted" } & SolutionMutant)
);

/** Returns the defects in a task's grading. Unmeasured trials are inconclusive, and only the first is reported. */
export function listAuditFindings({ task, nothing, solution = [], mutants }: TaskAudit): AuditFinding[] {
  const { trials = [] } = mutants ?? {};
  const createFindings = (
    kind: "solution_fails" | "solution_flaky" | "unmeasured",
    trial: AuditTrial | undefined,
  ): AuditFinding[] => (trial === undefined ? [] : [{ task, kind, reason: trial.reason, detail: trial.detail }]);
  const failure = solution.find(({ outcome }) => outcome === "fail");
  const unmeasured = [nothing, ...solution, ...trials].find(({ outcome }) => outcome === "unmeasured");
  return [
    ...(isPassingTrial(nothing) ? [{ task, kind: "nothing_passes" } as const] : []),
    ...createFindings(solution.some(isPassingTrial) ? "solution_flaky" : "solution_fails", failure),
    ...trials.filter(isPassingTrial).map(({ mutant }): AuditFinding => ({ task, kind: "mutant_accepted", ...mutant })),
    ...createFindings("unmeasured", unmeasured),
  ];
}

export function isPassingTrial({ outcome }: AuditTrial): boolean {
  return outcome === "pass";
}

/** Returns 1 for a grading defect, otherwise 2 if a trial is unmeasured, otherwise 0. */
export function getAuditExitCode({ tasks }: SuiteAudit): 0 | 1 | 2 {
  const findings = tasks.flatMap(listAuditFindings);
  if (findings.some(({ kind }) => kind !== "unmeasured")) return 1;
  return findings.length > 0 ? 2 : 0;
}

/** Returns `task` without its assertions on cost, tokens and duration, which a copied solution does not report. */
export function withoutUsageAssertions(task: EvalTask): EvalTask {
  const assertions = task.verify.assertions.filter(({ metric }) => /^(grader|patch|mutation|task)\./.test(metric));
  return { ...task, verify: { ...task.verify, assertions } };
}

/**
 * Returns `task` with a timeout derived from `solutionMs`, so that a non-terminating mutant does not use the full
 * timeout of an agent.
 */
export function withMutantTimeout(task: EvalTask, solutionMs: number): EvalTask {
  return {
    ...task,
    timeoutMs: Math.min(task.timeoutMs, Math.ceil(MUTANT_TIMEOUT_FACTOR * solutionMs) + MUTANT_TIMEOUT_MARGIN_MS),
  };
}
