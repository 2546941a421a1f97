import type { MutationResult } from "../../mutation/model/result.ts";
import { renderPageHead, SELF_CONTAINED_POLICY } from "../shared/page-head.ts";
import { TRIAGE_CSS, renderTriageHtml } from "./triage-html.ts";

const CONTENT_SECURITY_POLICY = `${SELF_CONTAINED_POLICY}; img-src data:`;

/**
 * Renders a self-contained page with the triage of `result` above the report viewer. `reportJson` is the text of
 * `mutation.json`, and `viewerScript` is the bundle of mutation-testing-elements.
 */
export function renderMutationHtml(result: MutationResult, reportJson: string, viewerScript: string): string {
  return `${renderPageHead("probe mutate", TRIAGE_CSS, CONTENT_SECURITY_POLICY)}
<!-- The viewer is mutation-testing-elements, by the Stryker team, under the Apache License 2.0. -->
<script>${viewerScript}</script>
</head>
<body>
${renderTriageHtml(result)}
<noscript>The view by file needs JavaScript. The same data is in mutation.json.</noscript>
<mutation-test-report-app title-postfix="probe mutate"></mutation-test-report-app>
<script id="report" type="application/json">${reportJson.replaceAll("<", "\\u003c")}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.addEventListener("theme-changed", () => {
  document.documentElement.style.colorScheme = app.theme;
  document.body.style.backgroundColor = app.themeBackgroundColor;
});
app.report = JSON.parse(document.getElementById("report").textContent);
</script>
</body>
</html>
`;
}
