import {
  type SuiteAudit,
  type AuditFinding,
  listAuditFindings,
  type MutantsAudit,
  isPassingTrial,
  type TaskAudit,
} from "../../eval/audit/audit.ts";
import {
  escapeControlCharacters,
  splitEscapedLines,
  joinParagraphs,
  formatCount,
  type TerminalStyle,
} from "../../text/format.ts";

/** Mutant counts by result. `rejected` includes `killedWarm`. */
export type MutantCounts = Readonly<Record<"total" | "rejected" | "killedWarm" | "accepted" | "ignored", number>>;

/** The output of `probe eval audit --json`. A check that does not apply is null. */
export interface AuditJson {
  readonly suite: string;
  readonly tasks: ReadonlyArray<{
    readonly task: string;
    readonly nothing: Pick<TaskAudit["nothing"], "outcome" | "reason">;
    readonly solution: { readonly trials: number; readonly passed: number } | null;
    readonly mutants: MutantCounts | null;
    readonly notes: ReadonlyArray<string>;
  }>;
  readonly findings: ReadonlyArray<AuditFinding>;
}

export function toAuditJson({ suite, tasks }: SuiteAudit): AuditJson {
  return {
    suite,
    tasks: tasks.map(({ task, nothing: { outcome, reason }, solution, mutants, notes }) => ({
      task,
      nothing: { outcome, reason },
      solution: solution ? { trials: solution.length, passed: solution.filter(isPassingTrial).length } : null,
      mutants: mutants ? countMutants(mutants) : null,
      notes,
    })),
    findings: tasks.flatMap(listAuditFindings),
  };
}

/** Formats one paragraph for each task with its findings, followed by the total. */
export function formatAuditText({ tasks }: SuiteAudit, style: TerminalStyle): string {
  const findings = tasks.flatMap(listAuditFindings);
  const total = `${findings.length === 0 ? "No findings" : formatCount(findings.length, "finding")} in ${formatCount(tasks.length, "task")}.`;
  const advice = findings.some(({ kind }) => kind === "mutant_accepted")
    ? ["Add a check that fails each wrong solution. Mark an equivalent mutant with probe-ignore in the solution."]
    : [];
  return joinParagraphs([
    ...tasks.map((task) => [
      `${style.bold(escapeControlCharacters(task.task))}: ${describeChecks(task).join("; ")}.`,
      ...indentLines([
        ...task.notes.map(escapeControlCharacters).map(style.dim),
        ...listAuditFindings(task).flatMap((finding) => formatFinding(finding, style)),
      ]),
    ]),
    [style.bold(total), ...advice],
  ]);
}

function countMutants({ ignored, killedWarm, trials }: MutantsAudit): MutantCounts {
  const rejected = killedWarm + trials.filter(({ outcome }) => outcome === "fail").length;
  const accepted = trials.filter(isPassingTrial).length;
  return { total: ignored + killedWarm + trials.length, rejected, killedWarm, accepted, ignored };
}

function describeChecks({ nothing, solution, mutants }: TaskAudit): string[] {
  const checks = [`doing nothing ${{ pass: "passes", fail: "fails", unmeasured: "is unmeasured" }[nothing.outcome]}`];
  if (solution)
    checks.push(`the solution passes ${solution.filter(isPassingTrial).length} of ${solution.length} times`);
  if (mutants === undefined) return checks;
  const { total, rejected, ignored } = countMutants(mutants);
  const ignoredNote = ignored > 0 ? ` (${ignored} more ignored)` : "";
  return [...checks, `${rejected} of ${formatCount(total - ignored, "mutant")} rejected${ignoredNote}`];
}

const HEADINGS = {
  solution_fails: "The solution fails",
  solution_flaky: "The solution passes only some of the time",
  unmeasured: "A trial could not be measured",
} as const;

function formatFinding(finding: AuditFinding, style: TerminalStyle): string[] {
  if (finding.kind === "nothing_passes") return [style.yellow("Doing nothing passes, so every target scores.")];
  if (finding.kind !== "mutant_accepted") {
    const { kind, reason, detail } = finding;
    return [style.yellow(`${HEADINGS[kind]}: ${reason}`), ...indentLines(detail ? splitEscapedLines(detail) : [])];
  }
  const { file, location, operator, diff } = finding;
  return [
    style.yellow(`A wrong solution passes: ${escapeControlCharacters(file)}:${location.start.line} (${operator})`),
    ...indentLines(splitEscapedLines(diff).map((line) => (line.startsWith("-") ? style.red : style.green)(line))),
  ];
}

function indentLines(lines: ReadonlyArray<string>): string[] {
  return lines.map((line) => `  ${line}`);
}
