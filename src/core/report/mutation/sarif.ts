import type { TestedMutant } from "../../mutation/model/result.ts";
import { countStatuses, getScoreExitCode } from "../../mutation/model/score.ts";
import {
  sanitizeLine,
  describeMutant,
  listActionableFindings,
  getSeverity,
  getPathFromRoot,
  type MutationReportContext,
  formatMutantTitle,
} from "./report-context.ts";

const SARIF_SCHEMA_URL = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/** GitHub rejects a SARIF run with more results. */
const MAX_RESULTS = 25_000;

/** Renders a SARIF 2.1.0 log with a result for each uncaught mutant and RuntimeError, and a rule for each operator. */
export function renderMutationSarif(run: MutationReportContext): string {
  const { mutants, notices } = run.result;
  const reportedMutants = listActionableFindings(run.result)
    .flatMap(({ mutant, folded }) => [mutant, ...folded])
    .slice(0, MAX_RESULTS);
  const operators = [...new Set(reportedMutants.map(({ operator }) => operator))].toSorted();
  const isScoreFailing = getScoreExitCode(countStatuses(mutants), run.minScore) !== 0;
  const results = reportedMutants.map((mutant) => ({
    ruleId: mutant.operator,
    ruleIndex: operators.indexOf(mutant.operator),
    level: getSeverity(mutant, isScoreFailing),
    message: createMessage([formatMutantTitle(mutant), ...describeMutant(run.result, mutant)]),
    locations: [{ physicalLocation: createPhysicalLocation(run, mutant) }],
    partialFingerprints: { "probeMutantId/v1": mutant.id },
    properties: { status: mutant.status, why: mutant.why },
  }));
  const toolExecutionNotifications = notices.map((notice) => ({
    level: "note",
    message: createMessage(notice.message.split(/\r?\n/).map(sanitizeLine)),
  }));
  const sarifRun = {
    tool: { driver: { name: "probe", version: run.version, rules: operators.map(createRule) } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    columnKind: "utf16CodeUnits",
    results,
  };
  return `${JSON.stringify({ $schema: SARIF_SCHEMA_URL, version: "2.1.0", runs: [sarifRun] })}\n`;
}

function createRule(operator: string) {
  return {
    id: operator,
    shortDescription: { text: `Uncaught ${operator} mutant` },
    fullDescription: { text: `The ${operator} operator made the code wrong, and no test is known to notice.` },
    help: { text: `Add a test that fails with the change. If none can, write // probe-ignore ${operator}: <reason>` },
  };
}

function createPhysicalLocation(run: MutationReportContext, mutant: TestedMutant) {
  const { start, end } = mutant.location;
  const uri = getPathFromRoot(run, mutant).split("/").map(encodeURIComponent).join("/");
  return {
    artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
    region: { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column },
  };
}

/** Escapes square brackets and braces, which denote links and placeholders in a SARIF message. */
function createMessage(lines: ReadonlyArray<string>): { readonly text: string } {
  const text = lines.join("\n");
  return { text: text.replaceAll(/[\\[\]]/g, "\\$&").replaceAll(/[{}]/g, "$&$&") };
}
