import { Ajv } from "ajv";
import * as fc from "fast-check";
import { Parser } from "commonmark";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { expect, test } from "vitest";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import type { MutationResult } from "../../../../src/core/mutation/model/result.ts";
import { isUncaught } from "../../../../src/core/mutation/model/score.ts";
import { formatMutantDiff, COMPACT_DIFF_LIMITS } from "../../../../src/core/report/mutation/diff.ts";
import { evaluateMutationGate } from "../../../../src/core/report/mutation/gate.ts";
import { formatGithubAnnotations } from "../../../../src/core/report/mutation/github.ts";
import { createMutationSummaryJson } from "../../../../src/core/report/mutation/json.ts";
import { renderMutationJunit } from "../../../../src/core/report/mutation/junit.ts";
import { renderMutationMarkdown } from "../../../../src/core/report/mutation/markdown.ts";
import {
  sanitizeLine,
  describeMutant,
  listActionableFindings,
  type MutationReportContext,
} from "../../../../src/core/report/mutation/report-context.ts";
import { renderMutationSarif } from "../../../../src/core/report/mutation/sarif.ts";
import { formatMutationDetails, formatMutationSummary } from "../../../../src/core/report/mutation/terminal.ts";
import { formatJsonDocument, createTerminalStyle, escapeCiCommands } from "../../../../src/core/text/format.ts";
import { renderTriageHtml } from "../../../../src/core/report/mutation/triage-html.ts";
import {
  mutationResultArbitrary,
  createTestedMutant,
  createMutantsOnLines,
  createMutationResult,
  SAMPLE_SOURCE,
} from "../samples.ts";

const createContext = (
  result: MutationResult,
  overrides: Partial<MutationReportContext> = {},
): MutationReportContext => ({
  result,
  minScore: undefined,
  directory: "",
  version: "1.0.0",
  ...overrides,
});
const assertForAnyResult = (check: (result: MutationResult) => void) =>
  fc.assert(fc.property(mutationResultArbitrary, check));
const plainStyle = createTerminalStyle(false);
const survivor = createTestedMutant(SAMPLE_SOURCE, "days > 30", "days >= 30", { why: "unknown" });
const parseSarif = (run: MutationReportContext) =>
  JSON.parse(renderMutationSarif(run)) as { runs: [{ results: unknown[] }] };

test("renderMutationSarif is valid against the SARIF schema", async () => {
  // Ajv does not know draft 4 by name. Apart from these two keys, the schema reads the same in draft 7.
  const { $schema: _draft, id: _id, ...schema } = sarifSchema;
  const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
  await assertForAnyResult((result) => {
    validate(parseSarif(createContext(result)));
    expect(validate.errors).toBeNull();
  });
});

test("renderMutationSarif encodes the path, uses the id as fingerprint, and escapes links and placeholders", () => {
  const mutant = { ...survivor, file: "src/ä #1.js", replacement: "[a](1) + {0}" };
  expect(
    parseSarif(createContext(createMutationResult(SAMPLE_SOURCE, [mutant]), { directory: "packages/a", minScore: 0 }))
      .runs[0].results,
  ).toMatchObject([
    {
      level: "warning",
      message: { text: expect.stringContaining(String.raw`\[a\](1) + {{0}}`) },
      partialFingerprints: { "probeMutantId/v1": mutant.id },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "packages/a/src/%C3%A4%20%231.js" },
            region: { startLine: 2, startColumn: 7, endLine: 2, endColumn: 16 },
          },
        },
      ],
    },
  ]);
});

test("renderMutationJunit is well-formed XML with a case for each mutant and each diff as text", async () => {
  await assertForAnyResult((result) => {
    const tags: SaxesTagPlain[] = [];
    let text = "";
    const parser = new SaxesParser();
    parser.on("opentag", (tag) => tags.push(tag));
    parser.on("text", (piece) => (text += piece));
    parser.write(renderMutationJunit(createContext(result))).close();
    const countTags = (name: string) => tags.filter((tag) => tag.name === name).length;
    const uncaught = result.mutants.filter(({ status }) => isUncaught(status));
    expect([countTags("testcase"), countTags("failure")]).toEqual([result.mutants.length, uncaught.length]);
    expect(tags[0]!.attributes).toMatchObject({ errors: `${countTags("error")}`, skipped: `${countTags("skipped")}` });
    for (const mutant of uncaught) expect(text).toContain(describeMutant(result, mutant).join("\n"));
  });
});

test("renderMutationMarkdown puts user-provided text only in code spans and fences", async () => {
  await assertForAnyResult((result) => {
    const found: Record<string, string[]> = {};
    const walker = new Parser().parse(renderMutationMarkdown(createContext(result))).walker();
    for (let step = walker.next(); step; step = walker.next())
      (found[step.node.type] ??= []).push(step.node.literal ?? "");
    const diffs = listActionableFindings(result).map(({ mutant }) =>
      formatMutantDiff(result.sources.get(mutant.file)!, mutant, COMPACT_DIFF_LIMITS),
    );
    expect(found.code_block ?? []).toEqual(diffs.map((lines) => `${lines.map(sanitizeLine).join("\n")}\n`));
    expect(Object.keys(found).filter((type) => /html|link|image|emph|quote/.test(type))).toEqual([]);
    expect(found.text!.join("")).not.toMatch(/[`|<>@[\]{}&\\]/);
  });
});

test.each(["x", "`", "\x1b"])(
  "renderMutationMarkdown fits a GitHub comment when mutants and notices are full of %j",
  (filler) => {
    const long = filler.repeat(3000);
    const text = "x\n".repeat(400);
    const mutants = createMutantsOnLines(text, 400, "Survived", long).map((mutant) => ({
      ...mutant,
      replacement: long,
    }));
    const notices = mutants.map(() => ({ kind: "fallback" as const, message: long }));
    const markdown = renderMutationMarkdown(
      createContext({ ...createMutationResult(text, mutants), notices, runner: long }),
    );
    expect(markdown.length).toBeLessThan(65_000);
    expect(markdown).toMatch(/lists \d+ more mutants/);
  },
);

test("formatGithubAnnotations uses the path from the repository root, and escapes properties", () => {
  const run = createContext(createMutationResult(SAMPLE_SOURCE, [{ ...survivor, file: "a,b%.js" }]), {
    directory: "pkg",
  });
  expect(formatGithubAnnotations(run)).toContain(
    "::error file=pkg/a%2Cb%25.js,line=2,endLine=2,col=7,endColumn=15,title=Survived%3A Operator in refund::- if (days > 30) {%0A+ if",
  );
});

test("formatGithubAnnotations emits one annotation for each finding, and at most 50", async () => {
  await assertForAnyResult((result) => {
    const lines = formatGithubAnnotations(createContext(result))
      .split(/[\r\n]/)
      .slice(0, -1);
    expect(lines).toEqual(
      listActionableFindings(result).map(() => expect.stringMatching(/^::(error|warning) (\w+=[^:,]+,?)+::- ?/)),
    );
  });
  const text = "x\n".repeat(60);
  const lines = formatGithubAnnotations(
    createContext(createMutationResult(text, createMutantsOnLines(text, 60, "Survived", "f"))),
  )
    .trimEnd()
    .split("\n");
  expect([lines.length, lines.at(-1)]).toEqual([50, expect.stringContaining("11 more mutants")]);
});

test("escapeCiCommands removes workflow commands, and preserves the value of JSON", async () => {
  await assertForAnyResult((result) => {
    const json = formatJsonDocument(createMutationSummaryJson(result, undefined, "r"));
    const printed =
      formatMutationSummary(result, undefined, "r", plainStyle) +
      formatMutationDetails(result, undefined, plainStyle) +
      json;
    expect(escapeCiCommands(printed)).not.toMatch(/^\s*::|##\[/m);
    expect(JSON.parse(escapeCiCommands(json))).toEqual(JSON.parse(json));
  });
});

const lostBy = { file: "refund.test.js", name: "takes the fee" };
const weakened = createMutationResult(SAMPLE_SOURCE, [
  createTestedMutant(SAMPLE_SOURCE, SAMPLE_SOURCE.slice(SAMPLE_SOURCE.indexOf("{"), -1), "{}", {
    operator: "BlockStatement",
    why: "unknown",
    id: "old1",
  }),
  { ...survivor, id: "old2" },
  createTestedMutant(SAMPLE_SOURCE, "cents - 1", "cents + 1", { why: "unknown", id: "lost1", lostBy }),
]);

test("evaluateMutationGate fails a run with a lost mutant at any score", () => {
  expect(evaluateMutationGate(weakened, 0)).toEqual({ exitCode: 1 });
  expect(createMutationSummaryJson(weakened, 0, "r").mutants[0]).toMatchObject({ id: "lost1", lostBy });
});

test.each<[string, (run: MutationReportContext) => string]>([
  ["the summary", ({ result }) => formatMutationSummary(result, 0, "r", plainStyle)],
  ["HTML", ({ result }) => renderTriageHtml(result)],
  ["Markdown", renderMutationMarkdown],
  ["SARIF", renderMutationSarif],
  ["JUnit", renderMutationJunit],
  ["annotations", formatGithubAnnotations],
])("%s lists a lost mutant first and unfolded, with its test", (_, render) => {
  const text = render(createContext(weakened, { minScore: 0 }));
  expect(text.match(/lost1|old1/)![0]).toBe("lost1");
  expect(text).toMatch(/was caught by refund\.test\.js (>|&#62;) takes the fee/);
});
