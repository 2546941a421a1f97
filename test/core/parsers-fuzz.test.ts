import { runInNewContext } from "node:vm";
import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseCommandLine } from "../../src/cli/command-line.ts";
import { INITIAL_AGENT_STATE, collectTargetMetrics } from "../../src/core/eval/agents/run-state.ts";
import { listAllowedCommands } from "../../src/core/eval/agents/adapter.ts";
import { AGENT_ADAPTERS, applyAgentLine } from "../../src/core/eval/agents/adapters.ts";
import {
  createJsonLineSplitter,
  EMPTY_GRADER_OUTPUT,
  applyGraderLine,
  applyTargetLine,
} from "../../src/core/eval/model/metric-lines.ts";
import { createPathMatcher } from "../../src/core/eval/grading/patch.ts";
import { parseSuite } from "../../src/core/eval/suite/parse-suite.ts";
import { STARTER_SUITE_FILE, createStarterFiles } from "../../src/core/eval/suite/starter.ts";
import { parseLockGlob } from "../../src/core/harness/lock/lock-globs.ts";
import { parseManifest } from "../../src/core/harness/template/manifest.ts";
import { createScopeMatcher } from "../../src/core/harness/lock/scope-matcher.ts";
import {
  parseTemplateSource as readTemplateSource,
  redactUrlCredentials,
} from "../../src/core/harness/template/source.ts";
import { readPackageArchive } from "../../src/core/harness/template/package-archive.ts";
import { findAnnotations } from "../../src/core/invariant/symbols.ts";
import { parseDotenvValues } from "../../src/core/secrets/mask.ts";
import { findErrorSummary } from "../../src/core/mutation/cold/cold-run.ts";
import { markIgnoredMutants } from "../../src/core/mutation/ignore/mark-ignored.ts";
import { resolveTargetRange } from "../../src/core/mutation/selection/target-ranges.ts";
import { parseScriptSteps } from "../../src/core/mutation/runners/parse-script.ts";
import { expandGlobs } from "../../src/core/posix-shell/globs.ts";
import { isGeneratedSource, inferSourceLayout } from "../../src/core/project/source-files.ts";
import { selectFiles } from "../../src/core/mutation/selection/targets.ts";
import { rebaseExclusion, rebaseTarget } from "../../src/core/config/rebase.ts";
import { parseSource } from "../../src/shell/mutation/sources/parse.ts";
import { parseText, planText } from "./mutation/planning-helpers.ts";

/** For a longer search, set `FUZZ_RUNS=20000`, and `PROBE_TEST_SEED` for a different seed. */
const parameters = { numRuns: Number(process.env.FUZZ_RUNS ?? 60) };

/** Uses a `vm` timeout, because nothing else can interrupt a backtracking regular expression. */
function runWithTimeout(parse: () => unknown): void {
  runInNewContext("parse()", { parse }, { timeout: Number(process.env.FUZZ_HANG_MS ?? 60_000) });
}

const SPECIAL_TOKENS = [
  ...Array.from(`\\/*?[]{}()!@#$&|;:,.-+=<>'"\`^~ \t\r\n\0a1é`),
  "\ud83d",
  "\uFEFF",
  "__proto__",
  "constructor",
];

/** Generates one of `samples`, or an empty string, with random insertions of `words` and special characters. */
function createFuzzedText(samples: ReadonlyArray<string>, words: string): fc.Arbitrary<string> {
  const piece = fc.oneof(fc.constantFrom(...SPECIAL_TOKENS), fc.constantFrom(...words.split("·")));
  const edit = fc.record({
    offset: fc.nat(),
    deleteCount: fc.constantFrom(0, 0, 1, 8),
    pieces: fc.array(piece, { maxLength: 3 }),
    repeatCount: fc.constantFrom(1, 1, 1, 1, 1, 1, 2, 2, 60, 1000),
  });
  return fc.tuple(fc.constantFrom("", ...samples), fc.array(edit, { maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, { offset, deleteCount, pieces, repeatCount }) => {
      const start = offset % (text.length + 1);
      return text.slice(0, start) + pieces.join("").repeat(repeatCount) + text.slice(start + deleteCount);
    }, sample),
  );
}

const files = ["src/cart.ts", "src/[id].tsx", "test/cart.test.ts", `src/${"a".repeat(40)}.js`, "a/a/a/a/a/a/a/a.js"];
const project = { cwd: "/shop", files, packages: [] };
const cart = parseText("export class Cart {\n  total() { return 1; }\n}\n");
const paths = createFuzzedText(
  ["src/cart.ts:1-2", "src/cart.ts#Cart.total", "!src/**/*.{ts,js}"],
  "src/·**/·..·C:·:9·{1..9}·+(",
);
const scripts = createFuzzedText(
  ["cross-env A=${B:-c} vitest run 'test/*.js' && npm run lint -- --fix", "(cd a; node --test t/[a-z]*) > out"],
  "npm run ·test ·lint ·npx ·node ·tsx ·--tsconfig ·run-s ·export ·A=$A$A ·jest ·mocha ·--run ·-- ·&& ·$(·${",
);
const comments = createFuzzedText(
  ["probe-ignore EqualityOperator, guards: why", "Stryker disable next-line all: why", "* @invariant a-b"],
  "probe-ignore·-start·-end·-file·Stryker ·restore ·@invariant ·\n * ·*/ /*·*/ // /*·*/ @a() /*",
);

const parsers: Record<string, readonly [fc.Arbitrary<string>, (text: string) => unknown]> = {
  targets: [
    paths,
    (text) =>
      Result.map(selectFiles([text], [], project), (chosen) =>
        chosen.flatMap(({ ranges }) => ranges.map((part) => resolveTargetRange(part, cart))),
      ),
  ],
  exclusions: [
    paths,
    (text) => [selectFiles([], [text], project), rebaseTarget(text, ["a"]), rebaseExclusion(text, ["a"])],
  ],
  "StrykerJS patterns": [paths, (text) => selectFiles([], [], { ...project, patterns: [text] })],
  "globs of a suite": [paths, (text) => files.filter(createPathMatcher([text]))],
  "globs of a lock": [
    paths,
    (text) =>
      Result.map(parseLockGlob(text), (glob) => {
        const { matchesFile, mayContainMatches } = createScopeMatcher({ globs: [glob], except: [] });
        return [files.filter(matchesFile), mayContainMatches("src")];
      }),
  ],
  "test scripts": [
    scripts,
    (text) => [
      parseScriptSteps({ test: text, lint: text }, "test").map(({ invocation }) =>
        expandGlobs(invocation?.words ?? [], (directory) => (directory.length < 8 ? ["t", "a".repeat(40)] : undefined)),
      ),
      listAllowedCommands([text], "/suite"),
    ],
  ],
  comments: [
    comments,
    (text) =>
      [`/*${text}*/`, `//${text}`].map((comment) => {
        const source = `${comment}\nif (a < 1) b();\nexport function f() { return a; }`;
        if ("error" in parseSource("a.ts", source)) return isGeneratedSource(source);
        return [isGeneratedSource(source), markIgnoredMutants(planText(source)), findAnnotations(parseText(source))];
      }),
  ],
  "command lines": [
    createFuzzedText(
      ["mutate a --jobs 2 --json", "eval run a --task=b", "harness lock -- a"],
      " --· -j· help·no-·cache",
    ),
    (text) => parseCommandLine(text.split(" ")),
  ],
  suites: [
    createFuzzedText(
      [createStarterFiles(undefined)[STARTER_SUITE_FILE]!],
      "&a ·*a ·<<: ·- ·? ·\n  ·id: ·!!binary ·1e999·null",
    ),
    (text) => parseSuite(text, () => undefined),
  ],
  "templates' sources": [
    createFuzzedText(["https://u:p@host.invalid/a.git#v1:b", "npm:@a/b@^1"], "git+·ssh://·%zz·%2F"),
    (text) => [readTemplateSource(text), redactUrlCredentials(text, text)],
  ],
  "templates' manifests": [
    createFuzzedText(
      ['{"name":"a","version":"1.0.0","owned":["a/**"],"tokens":{"A":{}},"renames":{"a":"b"}}'],
      '"",·null·[]',
    ),
    (content) => parseManifest({ kind: "file", content, executable: false }, "a"),
  ],
  archives: [
    createFuzzedText(
      [`${"a/b".padEnd(124, "\0")}${"12".padEnd(32, "\0")}x`.padEnd(512, "\0") + "10 path=a\n".padEnd(1536, "\0")],
      "7·L·1 a=",
    ),
    readPackageArchive,
  ],
  "other files and output": [
    createFuzzedText(
      ['A="b" # c', '"outDir": "./lib/", "build": "lib/a"', "a: TypeError: b"],
      'export ·Error·: ·"outDir":',
    ),
    (text) => [parseDotenvValues(text), inferSourceLayout("", text, text, true), findErrorSummary(text)],
  ],
};

test.each(Object.entries(parsers))(
  "the parser of %s terminates without throwing on fuzzed input",
  async (_, [texts, parse]) => {
    await fc.assert(
      fc.property(texts, (text) => runWithTimeout(() => parse(text))),
      { ...parameters, endOnFailure: true },
    );
  },
);

test.each([
  ["comments", `@invariant a ${"*/ /* ".repeat(100)}*/ b(); /*`],
  ["comments", `@invariant a */ ${"/".repeat(200)}\nb(); /*`],
  ["suites", "? ".repeat(300)],
  ["suites", "[".repeat(20_000)],
  ["test scripts", `A=a ${"A=$A$A ".repeat(50)}jest`],
])("the parser of %s terminates on pathological input", (name, text) => {
  expect(() => runWithTimeout(() => parsers[name]![1](text))).not.toThrow();
});

const createWordArbitrary = (words: string) => fc.constantFrom(...words.split(/\s+/));
const kinds =
  createWordArbitrary(`system assistant result init api_retry task_started task_notification success error tool_use
  tool_result item.started item.completed turn.failed turn.completed step_start step_finish probe.usage.v1
  probe.measure.v1 probe.observation.v1`);
const keys =
  createWordArbitrary(`subtype message content usage modelUsage error errors item part state stats tokens cache data status
  metrics model cost costUsd total_cost_usd input output inputTokens outputTokens input_tokens output_tokens __proto__`);
const { fields } = fc.letrec<{ fields: object; value: unknown }>((tie) => ({
  fields: fc.dictionary(keys, tie("value"), { maxKeys: 8 }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(kinds, fc.double(), fc.nat(), fc.boolean(), fc.constant(null)),
    fc.array(tie("value"), { maxLength: 2 }),
    tie("fields"),
  ),
}));
const events = fc.tuple(kinds, fields).map(([kind, rest]) => JSON.stringify({ type: kind, schema: kind, ...rest }));

test("the parsers of agent, target and grader output produce finite metrics for any input", async () => {
  const property = fc.property(
    fc.array(fc.oneof(events, createFuzzedText(['{"type":"result"}'], "1e999"))),
    (outputLines) => {
      const lines = createJsonLineSplitter()(`${outputLines.join("\n")}\n`);
      const states = [
        lines.reduce(applyTargetLine, INITIAL_AGENT_STATE),
        ...Object.values(AGENT_ADAPTERS).map((adapter) =>
          lines.reduce((state, line) => applyAgentLine(adapter, state, line), INITIAL_AGENT_STATE),
        ),
      ];
      const measurements = states.map((state) => collectTargetMetrics(state, "agent", { input: 1, output: 2 }, 0));
      const metricValues = [...measurements, lines.reduce(applyGraderLine, EMPTY_GRADER_OUTPUT)].flatMap(
        ({ metrics }) => Object.values(metrics),
      );
      expect(metricValues.filter((value) => !Number.isFinite(Number(value)))).toEqual([]);
    },
  );
  await fc.assert(property, parameters);
});
