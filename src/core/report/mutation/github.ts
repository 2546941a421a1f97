import type { TestedMutant } from "../../mutation/model/result.ts";
import { countStatuses, getScoreExitCode } from "../../mutation/model/score.ts";
import {
  describeMutant,
  listActionableFindings,
  getSeverity,
  getPathFromRoot,
  type MutationReportContext,
  formatMutantTitle,
} from "./report-context.ts";
import { escapeControlCharacters, formatCount, escapeCiCommands } from "../../text/format.ts";
import { countFindingMutants } from "./triage.ts";

/** GitHub's limit for one job. */
const MAX_ANNOTATIONS = 50;

/** Formats one GitHub Actions workflow command for each of the highest-priority findings. */
export function formatGithubAnnotations(run: MutationReportContext): string {
  const findings = listActionableFindings(run.result);
  const isScoreFailing = getScoreExitCode(countStatuses(run.result.mutants), run.minScore) !== 0;
  const formatAnnotation = (mutant: TestedMutant): string => {
    const { start, end } = mutant.location;
    const properties = Object.entries({
      file: escapeControlCharacters(getPathFromRoot(run, mutant)),
      line: start.line,
      endLine: end.line,
      // GitHub accepts columns only for a single line, and `endColumn` is inclusive.
      ...(start.line === end.line && { col: start.column, endColumn: Math.max(start.column, end.column - 1) }),
      title: formatMutantTitle(mutant),
    }).map(([name, value]) => `${name}=${String(value).replaceAll(/[%:,]/g, encodeURIComponent)}`);
    const message = escapeCiCommands(describeMutant(run.result, mutant).join("\n")).replaceAll(
      /[%\n]/g,
      encodeURIComponent,
    );
    return `::${getSeverity(mutant, isScoreFailing)} ${properties.join(",")}::${message}\n`;
  };
  const shown = findings.slice(0, findings.length > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : undefined);
  const omittedCount = countFindingMutants(findings.slice(shown.length));
  const omittedNotice =
    omittedCount > 0
      ? `::notice title=probe::The reports list ${formatCount(omittedCount, "more mutant")} to review.\n`
      : "";
  return shown.map(({ mutant }) => formatAnnotation(mutant)).join("") + omittedNotice;
}
