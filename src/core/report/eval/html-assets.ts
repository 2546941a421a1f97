/** The stylesheet of the HTML report. It follows the system's color scheme. */
export const EVAL_PAGE_CSS = `
:root { color-scheme: light dark; --line: #8884; --dim: color-mix(in srgb, CanvasText 68%, Canvas); }
body { max-width: 76rem; margin: 1.5rem auto; padding: 0 1rem; background: Canvas; color: CanvasText;
  font: 15px/1.5 system-ui, sans-serif; }
h1, h2, p { overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.05rem; }
p { margin: .25rem 0; }
summary { margin-top: .75rem; cursor: pointer; font-weight: 600; }
.dim, thead th { color: var(--dim); }
.scroll { overflow: auto; max-height: 85vh; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: right; font-weight: 400; }
th:first-child, .grid th, .grid td, .fields td { text-align: left; }
thead th { position: sticky; top: 0; background: Canvas; }
.fields td { overflow-wrap: anywhere; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 0 2.5rem; }
svg { width: 100%; font-size: 12.5px; fill: var(--dim); }
g { fill: currentColor; }
g text { fill: CanvasText; }
.rule { stroke: var(--line); }
.bar { stroke: currentColor; stroke-width: 5; stroke-linecap: round; opacity: .45; }
.c0 { color: #3b82f6; } .c1 { color: #e8790c; } .c2 { color: #14a394; } .c3 { color: #a855f7; }
.c4 { color: #e5488f; } .c5 { color: #8c9a12; } .c6 { color: #b07a52; } .c7 { color: #7d8ba1; }
.grid b { display: inline-block; min-width: 2.6em; font-weight: 400; }
.pass, .fail, .unmeasured { display: inline-block; width: 1.35em; margin: 1px; border-radius: 3px; color: inherit;
  line-height: 1.35; text-align: center; text-decoration: none; }
.pass, ins { background: #2ea04340; }
.fail { background: #cf3a32; color: #fff; }
.unmeasured { background: #d2992260; }
a:hover { outline: 2px solid var(--dim); }
#only:checked ~ .scroll .clean { display: none; }
dialog { width: min(64rem, 88vw); max-height: 86vh; border: 1px solid var(--line); border-radius: 8px; }
dialog::backdrop { background: #0008; }
dialog form { float: right; }
dialog h2:first-of-type { margin-top: 0; }
pre { margin: .25rem 0; padding: .5rem; background: #8881; font: 13px/1.5 ui-monospace, monospace;
  white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 2; }
pre:empty { display: none; }
ins, del { text-decoration: none; }
del { background: #f8514940; }
`;

/** Shows the trial that the URL fragment names. Trials are parsed lazily, and inserted only through `textContent`. */
export const EVAL_PAGE_SCRIPT = String.raw`
const getElement = (id) => document.getElementById(id);
const dialog = getElement("trial");
let trials;

function createDiffLine(line) {
  const node = document.createElement(line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span");
  node.textContent = line + "\n";
  return node;
}

function showTrial() {
  const index = /^#trial-(\d+)$/.exec(location.hash)?.[1];
  const trial = index && (trials ??= JSON.parse(getElement("trials").textContent))[index];
  if (!trial) return dialog.close();
  for (const part of ["title", "facts", "detail", "metrics", "transcript"]) getElement(part).textContent = trial[part];
  getElement("patch").replaceChildren();
  for (const line of trial.patch.split("\n")) getElement("patch").append(createDiffLine(line));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

addEventListener("hashchange", showTrial);
dialog.addEventListener("close", () => location.hash.startsWith("#trial-") && location.replace("#closed"));
showTrial();
`;
