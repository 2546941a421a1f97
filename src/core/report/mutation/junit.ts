import type { TestedMutant } from "../../mutation/model/result.ts";
import { countStatuses, isCaught, isLost, isUncaught, countCaughtAndUncaught } from "../../mutation/model/score.ts";
import { formatXmlAttributes, renderJunitXml, type JunitTestSuite } from "../shared/junit-xml.ts";
import {
  sanitizeLine,
  describeMutant,
  getPathFromRoot,
  type MutationReportContext,
  formatMutantTitle,
} from "./report-context.ts";
import { escapeMarkup } from "../../text/format.ts";

/**
 * Renders JUnit XML with a suite for each file and a case for each mutant. An uncaught mutant is a failure, a
 * RuntimeError is an error, and an untested mutant is skipped. Lost mutants come first, in a separate suite.
 */
export function renderMutationJunit(run: MutationReportContext): string {
  const { mutants, durationMs } = run.result;
  const createSuite = (name: string, cases: ReadonlyArray<TestedMutant>): JunitTestSuite => ({
    attributes: { name, ...countCases(cases) },
    cases: cases.map((mutant) => renderTestCase(run, mutant)),
  });
  const lost = mutants.filter(isLost);
  const others = mutants.filter((mutant) => !isLost(mutant));
  return renderJunitXml({ name: "probe", ...countCases(mutants), time: (durationMs / 1000).toFixed(3) }, [
    ...(lost.length > 0 ? [createSuite("No longer caught", lost)] : []),
    ...Map.groupBy(others, ({ file }) => file)
      .values()
      .map((cases) => createSuite(getPathFromRoot(run, cases[0]!), cases)),
  ]);
}

function countCases(mutants: ReadonlyArray<TestedMutant>): Record<string, number> {
  const counts = countStatuses(mutants);
  const skipped = counts.Ignored + counts.CompileError;
  return {
    tests: mutants.length,
    failures: countCaughtAndUncaught(counts).uncaught,
    errors: counts.RuntimeError,
    skipped,
  };
}

/** The name omits the position, so that a case keeps its CI history when lines are inserted above it. */
function renderTestCase(run: MutationReportContext, mutant: TestedMutant): string {
  const { id, operator, symbol, location } = mutant;
  const file = getPathFromRoot(run, mutant);
  const name = `${symbol && `${symbol}: `}${operator} ${id}`;
  const openingTag = `<testcase${formatXmlAttributes({ name, classname: file, file, line: location.start.line })}`;
  const outcomeXml = renderOutcome(run, mutant);
  return outcomeXml === undefined ? `${openingTag}/>` : `${openingTag}>${outcomeXml}</testcase>`;
}

function renderOutcome(run: MutationReportContext, mutant: TestedMutant): string | undefined {
  const { status, reason, location } = mutant;
  if (isCaught(status)) return undefined;
  if (status === "Ignored" || status === "CompileError") {
    return `<skipped${formatXmlAttributes({ message: sanitizeLine(reason === undefined ? status : `${status}: ${reason}`) })}/>`;
  }
  const tag = isUncaught(status) ? "failure" : "error";
  const sourcePosition = `${getPathFromRoot(run, mutant)}:${location.start.line}:${location.start.column}`;
  const body = [sourcePosition, ...describeMutant(run.result, mutant)].map(escapeMarkup).join("\n");
  return `<${tag}${formatXmlAttributes({ type: status, message: formatMutantTitle(mutant) })}>${body}</${tag}>`;
}
