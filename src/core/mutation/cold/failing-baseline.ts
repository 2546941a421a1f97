// What follows from unmutated tests that do not pass.
import { ProbeError, type ProbeErrorCode } from "../../errors/probe-error.ts";
import { formatCount, truncateList } from "../../text/format.ts";
import type { BaselineProblem, Notice, Verdict } from "../model/result.ts";
import { type ColdRun, formatSeconds, formatTestName, isTimeoutMessage, type WithheldInputs } from "./cold-run.ts";

const MAX_LISTED_ITEMS = 10;

/**
 * Returns the error for a baseline that does not pass, with `run` as its `cause`. It names the failing tests, and what the
 * copy lacked, which `describeWithheld` finds by scanning the project. `hints` are appended to the next step.
 */
export function createBaselineError(
  run: ColdRun,
  describeWithheld: () => WithheldInputs,
  hints: ReadonlyArray<string> = [],
): ProbeError {
  const createError = (code: ProbeErrorCode, problem: string, ...steps: string[]): ProbeError =>
    new ProbeError({
      code,
      message: `Cannot test mutants: ${problem}`,
      next: [...steps, ...hints].filter(Boolean).join(" "),
      cause: run,
    });
  if (run.outcome === "passed" && run.skipped === 0) {
    return createError("no-tests", "the runner found no tests", "Add a test, or check the runner's include patterns.");
  }
  const withheld = formatWithheldInputs(describeWithheld());
  if (run.outcome === "passed")
    return createError("no-tests", "every test was skipped", "Enable at least one test.", withheld);
  return createError(
    "baseline-red",
    describeFailure(run),
    "Make the tests pass with CI=1, then run probe again.",
    withheld,
  );
}

/** Returns the run that `createBaselineError` made `error` from, if that run failed. */
export function getFailedBaseline({ code, cause }: ProbeError): ColdRun | undefined {
  return code === "baseline-red" ? (cause as ColdRun | undefined) : undefined;
}

function describeFailure({ outcome, durationMs, errorSummary, failures }: ColdRun): string {
  if (outcome === "timed-out") return `with no mutant, the tests did not end in ${formatSeconds(durationMs)}`;
  if (outcome === "unbuilt") return `with no mutant, the build of the test script failed: ${errorSummary}`;
  if (outcome !== "failed") return `with no mutant, the runner crashed: ${errorSummary}`;
  const lines = failures.map((failure) => `${formatTestName(failure)}: ${failure.message}`);
  return `the tests fail with no mutant\n  ${truncateList(lines, MAX_LISTED_ITEMS).join("\n  ")}`;
}

/** Returns sentences that name what tests did not get, and the flag that provides it. Empty if nothing was withheld. */
export function formatWithheldInputs({ env, otherEnv, files }: WithheldInputs): string {
  const others =
    otherEnv > 0 ? `${formatCount(otherEnv, "environment variable")} that no file of the project mentions` : "";
  const variables = [truncateList(env, MAX_LISTED_ITEMS).join(", "), others].filter(Boolean).join(", or ");
  return [
    variables === "" ? "" : `Tests did not get ${variables} (--env NAME passes one).`,
    files.length > 0
      ? `The copy lacks these files (--copy PATH brings one): ${truncateList(files, MAX_LISTED_ITEMS).join(", ")}.`
      : "",
  ]
    .join(" ")
    .trim();
}

/** Returns the notice for `skippedCount` skipped tests, which a withheld input may explain. */
export function getSkippedTestNotices(skippedCount: number, describeWithheld: () => WithheldInputs): Notice[] {
  if (skippedCount === 0) return [];
  const subject = skippedCount === 1 ? "1 test was" : `${skippedCount} tests were`;
  return [{ kind: "skipped-tests", message: `${subject} skipped. ${formatWithheldInputs(describeWithheld())}`.trim() }];
}

export interface TestFilePartition {
  readonly failing: string[];
  readonly passing: string[];
}

/** Separates the test files of a failed run. Returns `undefined` if some failure belongs to no test file. */
export function partitionTestFiles({
  outcome,
  failures,
  files,
  specs = files,
}: ColdRun): TestFilePartition | undefined {
  const failing = [...new Set(failures.map(({ file }) => file))];
  if (outcome !== "failed" || !failing.every((file) => file !== "" && specs.includes(file))) return undefined;
  return { failing, passing: specs.filter((file) => !failing.includes(file)) };
}

export function createOmittedFilesNotice({ failing }: TestFilePartition): Notice {
  const message = `Left out ${failing.join(", ")}, which ${failing.length === 1 ? "fails" : "fail"} with no mutant.`;
  return { kind: "skipped-tests", message };
}

/**
 * Returns the verdict of a mutant that no passing test file has tested.
 *
 * @param isLoadedByFailingTest Whether a failing test file loads its source, so that its coverage is unknown.
 */
export function getUntestedVerdict(run: ColdRun, error: ProbeError, isLoadedByFailingTest: boolean): Verdict {
  if (!isLoadedByFailingTest) return { status: "NoCoverage", engine: "none", why: "not-reached" };
  return {
    status: "RuntimeError",
    engine: "none",
    baseline: getBaselineProblem(run),
    reason: `${error.message}\n${error.next}`,
  };
}

function getBaselineProblem({ outcome, failures }: ColdRun): BaselineProblem {
  if (outcome === "failed") return failures.every(({ message }) => isTimeoutMessage(message)) ? "timeout" : "red";
  return outcome === "timed-out" ? "timeout" : "crashed";
}
