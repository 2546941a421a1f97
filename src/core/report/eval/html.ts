import { aggregate, type Aggregates, createTrialLookup } from "../../eval/analysis/aggregate.ts";
import type { Run } from "../../eval/model/run.ts";
import type { Trial, TrialArtifacts } from "../../eval/model/trial.ts";
import { renderPageHead } from "../shared/page-head.ts";
import { escapeControlCharacters, splitEscapedLines, escapeMarkup, formatCount } from "../../text/format.ts";
import { renderCostChart, renderPassRateChart } from "./charts.ts";
import { formatMetricValue } from "./numbers.ts";
import { EVAL_PAGE_CSS, EVAL_PAGE_SCRIPT } from "./html-assets.ts";
import { buildMetricTable, formatPassCounts, summarizeRun, type ReportTable, buildTargetTable } from "./summary.ts";

const OUTCOME_SYMBOLS = { pass: "✓", fail: "✗", unmeasured: "?" } as const;
const MAX_TOTAL_ARTIFACT_BYTES = 16_000_000;
const MAX_ARTIFACT_BYTES = 500_000;

/** Returns the byte limit of each patch and transcript in a page of `trialCount` trials, so that it loads quickly. */
export function getArtifactByteLimit(trialCount: number): number {
  return Math.min(MAX_ARTIFACT_BYTES, Math.ceil(MAX_TOTAL_ARTIFACT_BYTES / (2 * trialCount)));
}

/** Renders a self-contained HTML page. `artifacts[i]` belongs to `run.trials[i]`. */
export function renderRunHtml(run: Run, artifacts: ReadonlyArray<TrialArtifacts>): string {
  const aggregates = aggregate(run);
  const trialViews = run.trials.map((trial, index) => createTrialView(trial, artifacts[index]!));
  return `${renderPageHead(`${run.suite}: probe eval`, EVAL_PAGE_CSS)}
</head>
<body>
<h1>${escapeMarkup(run.suite)}</h1>
<p class="dim">Run ${escapeMarkup(run.id)}, started ${escapeMarkup(run.startedAt)}</p>
<p>${summarizeRun(run, aggregates).join(" ")}</p>
${renderTable(buildTargetTable(aggregates))}
<div class="charts">
<section><h2>Pass rate, with its 95% interval</h2>${renderPassRateChart(aggregates.targets)}</section>
<section><h2>Cost of a trial against pass rate</h2>${renderCostChart(aggregates.targets)}</section>
</div>
<h2>Trials</h2>
<p class="dim">✓ passed, ✗ failed, ? unmeasured. Choose one to see its patch and transcript.</p>
<noscript>That needs JavaScript. The same files are in the run's directory.</noscript>
<input type="checkbox" id="only"> <label for="only">Only tasks where a trial did not pass</label>
${renderTrialGrid(run, aggregates)}
<details><summary>Metrics</summary>${renderTable(buildMetricTable(aggregates))}</details>
<details class="fields"><summary>Identity</summary>${renderTable([["Field", "Value"], ...Object.entries(run.identity)])}</details>
<dialog id="trial" aria-labelledby="title">
<form method="dialog"><button>Close</button></form>
<h2 id="title"></h2><p id="facts"></p><pre id="detail"></pre>
<details><summary>Metrics</summary><pre id="metrics"></pre></details>
<h2>Patch</h2><pre id="patch"></pre>
<h2>Transcript</h2><pre id="transcript"></pre>
</dialog>
<script id="trials" type="application/json">${JSON.stringify(trialViews).replaceAll("<", "\\u003c")}</script>
<script>${EVAL_PAGE_SCRIPT}</script>
</body>
</html>
`;
}

function renderTable([header = [], ...rows]: ReportTable): string {
  const renderDataRow = ([name = "", ...cells]: ReadonlyArray<string>): string =>
    renderRow(name, cells.map(escapeMarkup));
  return renderTableContainer(header, rows.map(renderDataRow));
}

function renderTrialGrid(run: Run, { targets }: Aggregates): string {
  const getTrials = createTrialLookup(run);
  const trialIndexes = new Map(run.trials.map((trial, index) => [trial, index]));
  const renderTrialLink = (trial: Trial): string => {
    const title = `Repeat ${trial.repeat}: ${trial.reason ?? trial.outcome}`;
    return `<a class="${trial.outcome}" href="#trial-${trialIndexes.get(trial)}" title="${title}">${OUTCOME_SYMBOLS[trial.outcome]}</a>`;
  };
  const rows = run.tasks.map((task, index) => {
    const cells = targets.map(
      ({ target, tasks }) =>
        `<b>${formatPassCounts(tasks[index]!)}</b> ${getTrials(task, target).map(renderTrialLink).join("")}`,
    );
    const hasOnlyPasses = targets.every(({ tasks }) => tasks[index]!.failed + tasks[index]!.unmeasured === 0);
    return renderRow(task, cells, hasOnlyPasses);
  });
  return renderTableContainer(["Task", ...run.targets], rows, "scroll grid");
}

function renderRow(name: string, cells: ReadonlyArray<string>, hasOnlyPasses = false): string {
  const data = cells.map((cell) => `<td>${cell}</td>`).join("");
  return `<tr${hasOnlyPasses ? ' class="clean"' : ""}><th scope="row">${escapeMarkup(name)}</th>${data}</tr>\n`;
}

function renderTableContainer(header: ReadonlyArray<string>, rows: ReadonlyArray<string>, classes = "scroll"): string {
  const headings = header.map((name) => `<th scope="col">${escapeMarkup(name)}</th>`).join("");
  return `<div class="${classes}"><table><thead><tr>${headings}</tr></thead><tbody>\n${rows.join("")}</tbody></table></div>`;
}

/** Returns the text of each element of the trial dialog, keyed by element id. */
function createTrialView(trial: Trial, { patch, transcript }: TrialArtifacts): Record<string, string> {
  const { task, target, repeat, outcome, reason, attempts, observed, metrics, sources, detail = "" } = trial;
  const escapeText = (text: string): string => splitEscapedLines(text.replace(/\r?\n$/, "")).join("\n");
  const facts = [
    reason === null ? outcome : `${outcome}: ${reason}`,
    ...(attempts > 1 ? [formatCount(attempts, "attempt")] : []),
    ...Object.entries(observed).map(([name, value]) => `${name} ${value}`),
  ];
  return {
    title: escapeControlCharacters(`${task}, ${target}, repeat ${repeat}`),
    facts: escapeControlCharacters(facts.join(", ")),
    detail: escapeText(detail),
    metrics: Object.entries(metrics)
      .map(([name, value]) => escapeControlCharacters(`${name}: ${formatMetricValue(value)} (${sources[name]})`))
      .join("\n"),
    patch: patch === undefined ? "No patch was saved." : escapeText(patch) || "Nothing changed.",
    transcript:
      transcript === undefined ? "No transcript was saved." : escapeText(transcript) || "Nothing was printed.",
  };
}
