import { matchTargets, narrowRunToTarget, type ComparisonSide, listSideTargets } from "./compare-sides.ts";
import { runPairedTest, type PairedTestResult, pairTasks, type TaskPair } from "./compare-target.ts";
import { findIdentityDifferences } from "../run/identity.ts";
import type { Run } from "../model/run.ts";

/** The maximum probability that two runs of the same targets are reported as different. */
const SIGNIFICANCE_LEVEL = 0.05;

/** An identity field whose value differs between the sides. The value is null on a side that lacks the field. */
export interface IdentityDifference {
  readonly field: string;
  readonly baseline: string | null;
  readonly candidate: string | null;
  /** True if the difference is intended. */
  readonly varied: boolean;
}

export interface TargetComparison extends PairedTestResult {
  /** The ids of the two targets. */
  readonly baseline: string;
  readonly candidate: string;
  readonly tasks: ReadonlyArray<TaskPair>;
  /** The tasks excluded from the test, because at least one side has no measured trial of them. */
  readonly unpaired: ReadonlyArray<string>;
}

export interface Comparison {
  /** `worse` if any target is worse, otherwise `better` if any target is better. */
  readonly verdict: PairedTestResult["verdict"] | "incomparable";
  /** The ids of the two runs. */
  readonly baseline: string;
  readonly candidate: string;
  readonly differences: ReadonlyArray<IdentityDifference>;
  /** The largest significant p-value: 5% divided by the number of targets (Bonferroni correction). */
  readonly level: number;
  /** Empty if the sides are incomparable. */
  readonly targets: ReadonlyArray<TargetComparison>;
}

/**
 * Compares the matching targets of two runs with a test that is paired by task.
 *
 * @param baseline The reference run, and optionally one of its targets.
 * @param candidate The run under test, and optionally one of its targets.
 * @param vary The identity fields that may differ. If the sides name different targets, all target fields may.
 * @returns The verdict, which is `incomparable` if no targets match or a field outside `vary` differs.
 */
export function compareRuns(
  baseline: ComparisonSide,
  candidate: ComparisonSide,
  vary: ReadonlyArray<string>,
): Comparison {
  const matches = matchTargets(baseline, candidate);
  const hasDistinctNamedTargets =
    baseline.target !== undefined && candidate.target !== undefined && baseline.target !== candidate.target;
  const hasNamedTarget = [baseline, candidate].some((side) => side.target !== undefined);
  const isSinglePair = hasNamedTarget || [baseline, candidate].every((side) => listSideTargets(side).length === 1);
  const [singlePair] = isSinglePair ? matches : [];
  const [baselineRun, candidateRun] = singlePair
    ? [
        narrowRunToTarget(baseline.run, singlePair[0], singlePair[0]),
        narrowRunToTarget(candidate.run, singlePair[1], singlePair[0]),
      ]
    : [baseline.run, candidate.run];
  const fieldDifferences = findIdentityDifferences(baselineRun, candidateRun).map((field) => ({
    field,
    baseline: getIdentityValue(baselineRun, field),
    candidate: getIdentityValue(candidateRun, field),
    varied: (hasDistinctNamedTargets ? [...vary, "targets"] : vary).some((name) => matchesVaryName(name, field)),
  }));
  const level = SIGNIFICANCE_LEVEL / Math.max(1, matches.length);
  const header = { baseline: baseline.run.id, candidate: candidate.run.id, differences: fieldDifferences, level };
  if (matches.length === 0 || fieldDifferences.some(({ varied }) => !varied)) {
    return { verdict: "incomparable", ...header, targets: [] };
  }
  const allTasks = [...new Set([...baselineRun.tasks, ...candidateRun.tasks])];
  const targets = matches.map(([baselineTarget, candidateTarget]) => {
    const tasks = pairTasks(baseline.run, baselineTarget, candidate.run, candidateTarget);
    const paired = new Set(tasks.map(({ task }) => task));
    const unpaired = allTasks.filter((task) => !paired.has(task));
    return { baseline: baselineTarget, candidate: candidateTarget, ...runPairedTest(tasks, level), tasks, unpaired };
  });
  const significantVerdict = (["worse", "better"] as const).find((verdict) =>
    targets.some((target) => target.verdict === verdict),
  );
  return { verdict: significantVerdict ?? "inconclusive", ...header, targets };
}

/**
 * Returns true if the `--vary` value `name` matches `field`: exactly, or in a form such as `targets`, `targets.ID` or
 * `model`. An observed field matches the same names as the declared field.
 */
function matchesVaryName(name: string, field: string): boolean {
  const [, section, id, property] = /^(tasks|targets)\.(.*?)\.(?:observed\.)?([^.]+)$/s.exec(field) ?? [];
  if (section === undefined) return name === field;
  return [field, section, `${section}.${id}`, `${section}.${id}.${property}`, property].includes(name);
}

function getIdentityValue(run: Run, field: string): string | null {
  if (Object.hasOwn(run.identity, field)) return run.identity[field]!;
  const observedValues = run.trials.flatMap(({ target, observed }) =>
    (["model", "runtime"] as const).flatMap((key) =>
      field === `targets.${target}.observed.${key}` ? (observed[key] ?? []) : [],
    ),
  );
  return observedValues.length === 0 ? null : [...new Set(observedValues)].toSorted().join(", ");
}

/** Returns 1 for `worse`, 2 for `incomparable`, and otherwise 0. */
export function getComparisonExitCode({ verdict }: Comparison): number {
  return { better: 0, inconclusive: 0, worse: 1, incomparable: 2 }[verdict];
}
