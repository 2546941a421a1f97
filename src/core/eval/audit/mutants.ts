import { computeHunks, splitLines } from "../../harness/diff/hunks.ts";
import { ALL_LINES, type LineRange } from "../../mutation/selection/changes.ts";
import type { Mutant } from "../../mutation/model/mutant.ts";
import { parseScriptSteps } from "../../mutation/runners/parse-script.ts";
import { formatMutantDiff, NO_DIFF_LIMITS } from "../../report/mutation/diff.ts";
import type { SolutionMutant } from "./audit.ts";
import type { TaskVerification } from "../model/suite.ts";

const TEST_SCRIPT_PATTERN = /^(npm|pnpm|yarn)( run)? test$/;

/** Matches any shell operator except `&&`. A command line with one may exit 0 although its tests fail. */
const FAILURE_MASKING_PATTERN = /[|;!\n]|(?<!&)&(?!&)/;

/** Returns the ranges of added or edited lines in `after`. Changes to line endings are ignored. */
export function findChangedLines(before: string, after: string): ReadonlyArray<LineRange> {
  const listLines = (text: string): string[] => splitLines(text).map((line) => line.replace(/\r?\n$/, ""));
  const hunks = computeHunks(listLines(before), listLines(after));
  if (hunks === undefined) return ALL_LINES;
  return hunks
    .map(({ newStart, newEnd }) => ({ first: newStart + 1, last: newEnd }))
    .filter(({ first, last }) => first <= last);
}

/**
 * Returns the first grader or command that launches a known test runner and fails whenever its tests fail, in the form
 * of a package's test script.
 */
export function findRunnerScript(
  { measure, commands }: Pick<TaskVerification, "measure" | "commands">,
  scripts: Readonly<Record<string, string>>,
): string | undefined {
  return [...measure, ...commands]
    .map((line) => (TEST_SCRIPT_PATTERN.test(line.trim()) ? (scripts.test ?? "") : line.trim()))
    .find((test) => {
      const suites = parseScriptSteps({ ...scripts, test }, "test").filter(({ role }) => role === "tests");
      const lines = [test, ...suites.map(({ line }) => line)];
      return suites.length === 1 && suites[0]!.invocation && !lines.some((line) => FAILURE_MASKING_PATTERN.test(line));
    });
}

export function createSolutionMutant(source: string, mutant: Mutant): SolutionMutant {
  const { id, file, operator, location } = mutant;
  return { id, file, operator, location, diff: formatMutantDiff(source, mutant, NO_DIFF_LIMITS).join("\n") };
}
