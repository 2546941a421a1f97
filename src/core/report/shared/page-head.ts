import { escapeMarkup } from "../../text/format.ts";

/** A Content Security Policy that allows inline scripts and styles, and blocks all requests. */
export const SELF_CONTAINED_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

/** Renders the start of an HTML report, and leaves `<head>` open. */
export function renderPageHead(title: string, css: string, policy = SELF_CONTAINED_POLICY): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${escapeMarkup(title)}</title>
<style>${css}</style>`;
}
