import { Parser } from "commonmark";
import * as fc from "fast-check";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { expect, test } from "vitest";
import { compareRuns } from "../../../src/core/eval/analysis/compare.ts";
import { evaluateGate } from "../../../src/core/eval/analysis/gate.ts";
import type { Run } from "../../../src/core/eval/model/run.ts";
import { formatGateText } from "../../../src/core/report/eval/comparison.ts";
import { formatDollars, formatFraction } from "../../../src/core/report/eval/numbers.ts";
import { renderRunHtml, getArtifactByteLimit } from "../../../src/core/report/eval/html.ts";
import { renderRunJunit } from "../../../src/core/report/eval/junit.ts";
import { renderRunMarkdown } from "../../../src/core/report/eval/markdown.ts";
import { groupPredictionFiles, formatPredictionLine } from "../../../src/core/report/eval/swe-bench.ts";
import { formatRunText } from "../../../src/core/report/eval/text.ts";
import {
  escapeControlCharacters,
  splitEscapedLines,
  createTerminalStyle,
  escapeCiCommands,
} from "../../../src/core/text/format.ts";
import { createRun } from "../eval/runs.ts";
import { specialTextArbitrary } from "./samples.ts";

const plainStyle = createTerminalStyle(false);

/** Creates a run with `text` in every string that a user, target or grader controls. */
function createRunWithText(text: string): Run {
  const thresholds = [{ metric: text, op: "gte", value: 1 } as const];
  const header = { id: text, suite: text, startedAt: text, tasks: [text], identity: { [text]: text }, thresholds };
  return createRun({ [text]: ["pfub"], [`${text}2`]: ["u"] }, header, () => ({
    detail: text,
    metrics: { [text]: 1, "cost.usd": 0.5 },
    observed: { model: text },
  }));
}

async function assertForAnyText(check: (run: Run, text: string) => void): Promise<void> {
  const anyText = fc
    .tuple(specialTextArbitrary, fc.constantFrom("", "\\|", "../", "<img src=x>"))
    .map((parts) => parts.join(""));
  await fc.assert(fc.property(anyText, (text) => check(createRunWithText(text), text)));
}

test("formatRunText shows the failures, the pass counts by task and the totals", () => {
  const run = createRun({ good: ["ppp", "ppp"], flaky: ["pff", "pub"] }, { maxCostUsd: 1 }, ({ target, outcome }) => ({
    chargedUsd: 0.1,
    ...(target === "good" && { metrics: { "cost.usd": 0.1 } }),
    detail: outcome === "fail" ? "npm test failed.\nExpected 1" : "",
  }));
  expect(formatRunText(run, plainStyle)).toMatchInlineSnapshot(`
    "suite run run

    unmeasured t1, flaky: setup_failed in 1 trial
    fail t0, flaky: verifier_failed in 2 trials
      npm test failed.
      Expected 1

    Task  good  flaky
    t0     3/3    1/3
    t1     3/3    1/1

    Target  Passed  Pass rate  95% interval  Coverage  Cost per trial
    good       6/6       100%   34% to 100%      100%           $0.10
    flaky      2/4        67%    16% to 95%       67%               -

    12 trials: 8 passed, 2 failed, 2 unmeasured.
    The budget did not cover 1 trial.
    Charged $1.20 of a budget of $1.00, an overshoot of $0.20.
    "
  `);
});

test("formatFraction and formatDollars never round to 0 or 100%", () => {
  expect([0, 0.001, 0.999, 1, null].map(formatFraction)).toEqual(["0%", "<1%", ">99%", "100%", "-"]);
  expect([0, 0.00421, 0.05, 0.025, 1.5].map(formatDollars)).toEqual(["$0.00", "$0.0042", "$0.05", "$0.025", "$1.50"]);
});

test("formatRunText and formatGateText escape control characters in user text", async () => {
  await assertForAnyText((run, text) => {
    const other = { run: { ...run, identity: { [text]: `${text}!` } } };
    const gates = [[], [text]].map((vary) =>
      formatGateText(evaluateGate({ run }, compareRuns(other, { run }, vary)), plainStyle),
    );
    for (const output of [formatRunText(run, plainStyle), ...gates]) {
      expect(output).toContain(escapeControlCharacters(text));
      expect(output.replaceAll(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }
  });
});

test("renderRunJunit produces well-formed XML that distinguishes failures, errors and skips", async () => {
  await assertForAnyText((run, text) => {
    const tags: SaxesTagPlain[] = [];
    let content = "";
    const parser = new SaxesParser();
    parser.on("opentag", (tag) => tags.push(tag));
    parser.on("text", (piece) => (content += piece));
    parser.write(renderRunJunit(run)).close();
    const names = tags.map(({ name }) => name.replace("testcase", "-")).join(" ");
    expect(names).toBe("testsuites testsuite - - failure - error - skipped testsuite - error");
    expect(tags[0]!.attributes).toMatchObject({ tests: "5", failures: "1", errors: "2", skipped: "1" });
    expect(content).toContain(splitEscapedLines(text).join("\n"));
  });
});

test("renderRunMarkdown puts user text only in code spans, and adds no table cell", async () => {
  const getStructure = (run: Run): string => {
    const markdown = renderRunMarkdown(run);
    const rows = markdown.split("\n").filter((line) => line.startsWith("|"));
    const nodes: string[] = [];
    const walker = new Parser().parse(markdown).walker();
    for (let step = walker.next(); step; step = walker.next()) {
      if (step.node.type !== "code") nodes.push(step.node.literal ?? step.node.type);
    }
    const parts = nodes.join("").replaceAll(/\s|1 \/ 1|0.5 \/ 0.5/g, "");
    return `${parts} ${rows.map((row) => row.split("|").length).join()}`;
  };
  await assertForAnyText((run) => {
    expect(getStructure(run)).toBe(getStructure(createRunWithText("a")));
  });
});

test("renderRunMarkdown stays within the size of a GitHub comment for a large run", () => {
  const taskOutcomes = Array<string>(300).fill("fu");
  const tasks = taskOutcomes.map((_, index) => `${"`".repeat(400)}${index}`);
  const markdown = renderRunMarkdown(
    createRun({ a: taskOutcomes, b: taskOutcomes }, { tasks }, () => ({ detail: "x".repeat(5000) })),
  );
  expect(markdown.length).toBeLessThan(65_000);
  expect(markdown).toMatch(/\d+ more lines did not fit/);
});

test("renderRunHtml creates no tag or attribute from user text, and passes it to the dialog as text", async () => {
  const renderPage = (run: Run, text: string): string => {
    const artifacts = run.trials.map(() => ({ patch: `${text}.`, transcript: undefined }));
    return escapeCiCommands(renderRunHtml(run, artifacts));
  };
  const listTags = (page: string) => page.match(/<[^<>]*>?/g)?.map((tag) => tag.replaceAll(/\d+/g, ""));
  const expected = listTags(renderPage(createRunWithText("a"), "a"));
  await assertForAnyText((run, text) => {
    const page = renderPage(run, text);
    expect(listTags(page)).toEqual(expected);
    const [first] = JSON.parse(/application\/json">([^<]*)</.exec(page)![1]!) as unknown[];
    expect(first).toMatchObject({
      patch: splitEscapedLines(`${text}.`).join("\n"),
      transcript: "No transcript was saved.",
    });
  });
  expect(getArtifactByteLimit(5000) * 2 * 5000).toBe(16_000_000);
});

test("formatPredictionLine preserves the patch, and groupPredictionFiles returns names without separators", async () => {
  await assertForAnyText((run, text) => {
    const files = groupPredictionFiles(run);
    const validName = expect.stringMatching(/^[^/\\:\n]+\.[12]\.jsonl$/);
    expect(files.map(({ name }) => name)).toEqual([validName, validName]);
    const [line, ...rest] = formatPredictionLine(files[0]!.trials[0]!, text).split("\n");
    expect([JSON.parse(line!), rest]).toEqual([
      { instance_id: text, model_name_or_path: text, model_patch: text },
      [""],
    ]);
  });
});
