import type { TestedMutant, MutationResult } from "../../mutation/model/result.ts";
import { countStatuses, computeScore, countCaughtAndUncaught } from "../../mutation/model/score.ts";
import { summarizeChange, formatMutantDiff, formatMutantPosition } from "./diff.ts";
import { escapeMarkup, formatCount } from "../../text/format.ts";
import { type MutantFinding, type MutantFindingGroup, formatGroupSize, triageMutants } from "./triage.ts";
import { describeSurvivor, formatFoldedCount } from "../../mutation/verdicts/describe-survivor.ts";

const EXPANDED_GROUP_COUNT = 3;

export const TRIAGE_CSS = `
:root { color-scheme: light dark; }
body { background: Canvas; }
#triage { --line: #8885; --dim: color-mix(in srgb, CanvasText 68%, Canvas); color: CanvasText; max-width: 80rem;
  margin: 1rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
#triage h1 { display: inline; font-size: 1.3rem; }
#triage summary { cursor: pointer; padding: .35rem 0; }
#triage .groups { max-height: 70vh; overflow-y: auto; border: 1px solid var(--line); border-radius: 6px; }
#triage .groups > details { padding: 0 .75rem; border-bottom: 1px solid var(--line); }
#triage article { margin: .25rem 0 1rem 1rem; padding-left: .75rem; border-left: 3px solid var(--line); }
#triage p, #triage ul { margin: .25rem 0; }
#triage small { color: var(--dim); font-size: .9em; }
#triage code, #triage pre { font: 13px/1.5 ui-monospace, monospace; }
#triage pre { margin: .25rem 0; white-space: pre-wrap; tab-size: 2; }
#triage del, #triage ins { display: block; padding: 0 .5rem; text-decoration: none; background: #f8514930; }
#triage ins { background: #2ea04330; }
`;

/** Renders the grouped and folded uncaught mutants, and the ignored ones with their reasons, as HTML with no script. */
export function renderTriageHtml({ mutants, sources }: MutationResult): string {
  const counts = countStatuses(mutants);
  const percent = computeScore(counts);
  const groups = triageMutants(mutants);
  const ignored = mutants.filter(({ status }) => status === "Ignored");
  const sections = [
    ...groups.map((group, index) => renderGroup(group, index < EXPANDED_GROUP_COUNT, sources)),
    renderMutantList(formatCount(ignored.length, "ignored mutant"), ignored, sources),
  ].join("");
  const scoreText = `${percent === undefined ? "No score" : `Score ${percent}%`}, ${counts.Ignored} ignored`;
  return `<details id="triage" open>
<summary><h1>${formatCount(countCaughtAndUncaught(counts).uncaught, "uncaught mutant")}</h1> <small>${scoreText}</small></summary>
${sections && `<div class="groups">${sections}</div>`}
</details>`;
}

type Sources = MutationResult["sources"];

function renderGroup(group: MutantFindingGroup, isExpanded: boolean, sources: Sources): string {
  const { file, symbol, findings } = group;
  const title = `<b>${escapeMarkup(symbol || "Top level")}</b> <small>${escapeMarkup(file)}, ${formatGroupSize(group)}</small>`;
  const articles = findings.map((finding) => renderFinding(finding, sources)).join("");
  return `<details${isExpanded ? " open" : ""}><summary>${title}</summary>\n${articles}</details>\n`;
}

function renderFinding({ mutant, folded }: MutantFinding, sources: Sources): string {
  const diff = formatMutantDiff(sources.get(mutant.file)!, mutant, { maxLines: 12, maxWidth: 240 }).map((line) =>
    line.startsWith("-") ? `<del>${escapeMarkup(line)}</del>` : `<ins>${escapeMarkup(line)}</ins>`,
  );
  return [
    `<article><p>${renderHeading(mutant)}</p><pre>${diff.join("")}</pre>`,
    renderExplanation(mutant, 5),
    renderMutantList(formatFoldedCount(mutant, folded.length), folded, sources),
    "</article>\n",
  ].join("");
}

function renderExplanation(mutant: TestedMutant, maxTests: number): string {
  const explanation = describeSurvivor(mutant, { operands: Infinity, tests: maxTests });
  if (explanation === undefined) return mutant.reason === undefined ? "" : `<p>${escapeMarkup(mutant.reason)}</p>`;
  const { why, cause, evidence, advice } = explanation;
  const items = evidence.map((line) => `<li>${escapeMarkup(line)}</li>`).join("");
  return `<p><b>${why}</b>: ${escapeMarkup(cause)}</p>${items && `<ul>${items}</ul>`}<p>${escapeMarkup(advice)}</p>`;
}

function renderMutantList(title: string, mutants: ReadonlyArray<TestedMutant>, sources: Sources): string {
  const items = mutants.map((mutant) => {
    const change = summarizeChange(sources.get(mutant.file)!, mutant).map(escapeMarkup).join(" → ");
    const why = mutant.why === "not-reached" ? "" : renderExplanation(mutant, 1);
    return `<li>${renderHeading(mutant)}<br><code>${change}</code>${why}</li>\n`;
  });
  return items.length === 0 ? "" : `<details><summary>${title}</summary><ul>${items.join("")}</ul></details>`;
}

function renderHeading(mutant: TestedMutant): string {
  const names = escapeMarkup(`${mutant.operator} ${mutant.id}`);
  return `<b>${mutant.status}</b> <code>${escapeMarkup(formatMutantPosition(mutant))}</code> <small>${names}</small>`;
}
