import { Ajv } from "ajv";
import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { MAX_TRIALS, type Suite } from "../../../../src/core/eval/model/suite.ts";
import { parseSuite } from "../../../../src/core/eval/suite/parse-suite.ts";
import { SuiteFileSchema } from "../../../../src/core/eval/suite/schema.ts";
import { listSuiteWarnings } from "../../../../src/core/eval/suite/warnings.ts";
import { toPublishedJsonSchema } from "../../../support/json-schema.ts";

const checkDirectory = (path: string) => (path.startsWith("missing") ? "does not exist" : undefined);
const parseValidSuite = (text: string): Suite =>
  Result.getOrThrowWith(parseSuite(text, checkDirectory), JSON.stringify);
const listProblems = (text: string): string[] =>
  Result.match(parseSuite(text, checkDirectory), {
    onFailure: (suiteProblems) => suiteProblems.map(({ line, column, message }) => `${line}:${column} ${message}`),
    onSuccess: () => [],
  });

const target = { id: "t", command: "true" };
const task = { id: "a", prompt: "p", workspace: { path: "f" } };
const suite = { id: "s", matrix: { targets: [target] }, tasks: [task] };
const withMatrix = (fields: object) => ({ ...suite, matrix: { ...suite.matrix, ...fields } });
const withTarget = (fields: object) => withMatrix({ targets: [{ ...target, ...fields }] });
const withTask = (fields: object) => ({ ...suite, tasks: [{ ...task, ...fields }] });

const assertions = [{ metric: "patch.filesChanged", op: "lte", value: 3 }];
const mutation = { targets: ["a.ts"], minScore: 80 };
const verify = {
  protect: ["test/**"],
  mutation,
  hidden: "h",
  measure: ["m"],
  commands: ["c"],
  forbidPaths: ["*.orig"],
  assertions,
};
const agent = { id: "gpt-4.1", agent: "codex", model: "m", args: [""], env: ["KEY"], home: [".codex/auth.json"] };
const git = { kind: "git", url: "../repo", commit: "abc1234", excludes: ["logs"], setup: ["npm ci"] };
const fullSuite = {
  id: "été",
  matrix: {
    targets: [{ ...agent, files: "v", prices: { input: 1, output: 2, cachedInput: 0 } }],
    repeats: 3,
    maxCostUsd: 5,
    maxTrialCostUsd: 0.5,
  },
  tasks: [{ id: "a__b-1", tags: ["x"], prompt: "p", timeoutMs: 5, workspace: git, solution: "s", verify }],
  thresholds: [{ metric: "passRate", op: "gte", value: 0.8 }],
};

/** Invalid suites that the JSON Schema rejects too, with the expected message. */
const invalidSuites: ReadonlyArray<readonly [unknown, string]> = [
  [[], "the suite must be an object"],
  [{ ...suite, tasks: [] }, "tasks must have at least one entry"],
  [{ ...suite, tasks: "a" }, "tasks must be a list"],
  [{ ...suite, tasks: [null] }, "tasks[0] must be an object"],
  [{ ...suite, colour: 1 }, "colour is an unknown key: the valid keys are"],
  [withMatrix({ repeats: 1.5 }), "matrix.repeats must be an integer from 1 to"],
  [withMatrix({ maxCostUsd: 1 }), 'matrix.maxCostUsd needs "maxTrialCostUsd"'],
  [withMatrix({ maxTrialCostUsd: 0 }), "matrix.maxTrialCostUsd must be a number above 0"],
  [withTarget({ agent: "codex" }), 'command cannot be combined with "agent"'],
  [withTarget({ command: undefined }), 'matrix.targets[0] needs either "agent" or "command"'],
  [withTarget({ command: undefined, agent: "claude" }), "agent must be one of claude-code, codex"],
  [withTarget({ command: true }), "command must be text: put it in quotes"],
  [withTarget({ args: ["-v"] }), "args is for an agent"],
  [withTarget({ env: ["KEY=value"] }), "env[0] must be the name of a variable"],
  ...["../x", "a/../../x", "/etc/x", "~/x", "C:\\x"].map(
    (path) => [withTarget({ home: [path] }), "home[0] must be a path inside the home directory"] as const,
  ),
  ...["..", "a/b", "a\\b", "a:b", "a,b", "a b", "-a", "a.", ""].map(
    (id) => [withTask({ id }), "tasks[0].id must be a name of letters"] as const,
  ),
  [withTask({ id: "a".repeat(101) }), "id is longer than 100 bytes"],
  [withTask({ prompt: " " }), "prompt must be text that is not empty"],
  [withTask({ prompt: undefined }), "tasks[0].prompt is missing"],
  [withTask({ timeoutMs: 2 ** 31 }), "timeoutMs must be an integer"],
  [withTask({ workspace: {} }), "workspace.path is missing"],
  [withTask({ workspace: { ...git, commit: undefined } }), "workspace.commit is missing"],
  [withTask({ workspace: { ...git, url: "--help" } }), 'url must be text that does not start with "-"'],
  [withTask({ workspace: { ...git, path: "f" } }), 'path is not allowed with the kind "git"'],
  [withTask({ verify: { protect: ["../test/**"] } }), "protect[0] must be a path or glob inside the workspace"],
  [withTask({ verify: { protect: ["!test/a"] } }), "protect[0] must be a path or glob inside the workspace"],
  [withTask({ verify: { mutation: { targets: [], minScore: 1 } } }), "targets must have at least one entry"],
  [withTask({ verify: { mutation: { targets: ["a"], minScore: 101 } } }), "minScore must be a number from 0 to 100"],
  [withTask({ verify: { assertions: [{ ...assertions[0], value: "3" }] } }), "value must be a number, true or false"],
];

const invalidBeyondJsonSchema: typeof invalidSuites = [
  [withTask({ id: "NUL.txt" }), "id is a reserved file name on Windows"],
  [withMatrix({ targets: [target, { ...target, id: "T" }] }), 'targets[1].id is a duplicate of the id "t"'],
  [withMatrix({ targets: [target, { ...target, id: "u" }], repeats: MAX_TRIALS }), `the limit is ${MAX_TRIALS}`],
  [withTarget({ files: "missing" }), 'files names "missing", which does not exist'],
  [withTask({ solution: "missing" }), 'solution names "missing", which does not exist'],
  [withTask({ verify: { hidden: "missing" } }), 'hidden names "missing", which does not exist'],
];

test("parseSuite fills in defaults and keeps explicit values", () => {
  expect(parseValidSuite(stringify(fullSuite))).toEqual(fullSuite);
  expect(parseValidSuite(stringify(suite))).toEqual({
    id: "s",
    matrix: { repeats: 1, targets: [{ ...target, args: [], env: [], home: [] }] },
    tasks: [
      {
        ...task,
        tags: [],
        timeoutMs: 600_000,
        workspace: { kind: "temp-copy", path: "f", excludes: [], setup: [] },
        verify: { protect: [], measure: [], commands: [], forbidPaths: [], assertions: [] },
      },
    ],
    thresholds: [],
  });
});

test.each([...invalidSuites, ...invalidBeyondJsonSchema].map(([data, message]) => ({ data, message })))(
  "parseSuite reports one error: $message",
  ({ data, message }) => {
    expect(listProblems(JSON.stringify(data))).toEqual([expect.stringContaining(message)]);
  },
);

test("parseSuite reports all errors in source order, at the same positions with a BOM and CRLF", () => {
  const text = `id: s
matrix:
  maxCostUsd: 5
  targets:
    - { id: é, agent: codex, command: x, modle: m }
tasks:
  - id: a
    promt: p
    workspace: { path: missing }
  - id: a
    workspace: { path: f }
    workspace: { path: f }
`;
  expect(listProblems(text)).toEqual([
    '3:3 matrix.maxCostUsd needs "maxTrialCostUsd", the amount to reserve before each trial',
    '5:30 matrix.targets[0].command cannot be combined with "agent": keep one of them',
    '5:42 matrix.targets[0].modle is an unknown key: did you mean "model"?',
    '8:5 tasks[0].promt is an unknown key: did you mean "prompt"?',
    '9:18 tasks[0].workspace.path names "missing", which does not exist',
    "10:5 tasks[1].prompt is missing",
    '10:5 tasks[1].id is a duplicate of the id "a"',
    "12:5 Map keys must be unique",
  ]);
  expect(listProblems(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(listProblems(text));
});

test.each([
  ["", /^1:1 the suite must be an object/],
  ['{\n  "id": "s"\n  "tasks": []\n}', /^\d:\d+ \w/],
  ["id: s\n---\nid: t\n", /^2:1 A suite is one document/],
  ["id: Fix: it\n", /^1:5 A key cannot start here/],
  [stringify(suite).replace("prompt: p", "prompt: Fix bug #3"), /^8:13 YAML reads "#3" as a comment/],
  ["id: *.orig\n", /^1:5 YAML reads "\*.orig" as an alias/],
  [stringify(suite).replace('"true"', "! grep x"), /^5:\d+ YAML reads "!" as a tag/],
])("parseSuite rejects %j with a position", (text, expected) => {
  expect(listProblems(text)[0]).toMatch(expected);
});

test("listSuiteWarnings reports settings that make verdicts meaningless", () => {
  const listWarnings = (data: object) => listSuiteWarnings(parseValidSuite(JSON.stringify(data)));
  const withAssertion = (metric: string, measure: string[]) =>
    withTask({ verify: { measure, assertions: [{ metric, op: "eq", value: 1 }] } });
  expect([fullSuite, withAssertion("grader.style", ["m"])].flatMap(listWarnings)).toEqual([]);
  expect(listWarnings(withAssertion("patch.fileChanged", []))).toEqual([
    expect.stringContaining('"patch.filesChanged"?'),
  ]);
  expect(listWarnings(withAssertion("grader.style", []))).toEqual([expect.stringContaining("nothing measures")]);
  expect(listWarnings(withMatrix({ maxCostUsd: 1, maxTrialCostUsd: 2 }))).toEqual([
    expect.stringContaining("no trial starts"),
    expect.stringContaining("a checks nothing"),
  ]);
});

test("parseSuite allows many tasks to share an anchor", () => {
  const others = Array.from({ length: 300 }, (_, n) => `  - { <<: *first, id: t${n} }\n`).join("");
  const anchorTask = `tasks:\n  - &first ${JSON.stringify(task)}\n`;
  const { tasks } = parseValidSuite(`${stringify({ ...suite, tasks: undefined })}${anchorTask}${others}`);
  expect(tasks.at(-1)).toEqual({ ...tasks[0], id: "t299" });
});

test("parseSuite reports an error under an anchor once, at the anchor", () => {
  const tasks =
    "tasks:\n- { id: a, prompt: p, workspace: &w { path: missing } }\n- { id: b, prompt: p, workspace: *w }\n";
  expect(listProblems(tasks + stringify({ ...suite, tasks: undefined }))).toEqual([
    '2:39 tasks[0].workspace.path names "missing", which does not exist',
  ]);
});

test("parseSuite reads any prompt identically from YAML and JSON, with a BOM and with CRLF", async () => {
  const piece = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("\n", "\n\n", '"', "'", "$(x)", " # ", ": "));
  const prompts = fc.array(piece).map((pieces) => `Do ${pieces.join("")}`);
  await fc.assert(
    fc.property(prompts, (prompt) => {
      const data = withTask({ prompt });
      for (const text of [stringify(data), JSON.stringify(data, undefined, "\t")]) {
        expect(parseValidSuite(text).tasks[0]!.prompt).toBe(prompt);
        expect(parseValidSuite(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(parseValidSuite(text));
      }
    }),
    { numRuns: 50 },
  );
});

test("parseSuite returns a suite or errors for any value at any key, and never throws", async () => {
  const builders = [withMatrix, withTarget, withTask];
  const fields = ["id", "targets", "repeats", "workspace", "verify", "prices", "home", "constructor"];
  await fc.assert(
    fc.property(fc.constantFrom(...builders), fc.constantFrom(...fields), fc.jsonValue(), (buildSuite, key, value) => {
      const result = parseSuite(JSON.stringify(buildSuite({ [key]: value })), checkDirectory);
      expect(Result.isSuccess(result) ? result.success.tasks.length : result.failure.length).toBeGreaterThan(0);
    }),
    { numRuns: 200 },
  );
});

test("eval.schema.json is current and agrees with parseSuite", async () => {
  const schema = toPublishedJsonSchema(SuiteFileSchema);
  const validate = new Ajv().compile(schema);
  expect([suite, fullSuite].filter((data) => !validate(data))).toEqual([]);
  expect(invalidSuites.filter(([data]) => validate(JSON.parse(JSON.stringify(data))))).toEqual([]);
  await expect(`${JSON.stringify(schema, undefined, 2)}\n`).toMatchFileSnapshot("../../../../eval.schema.json");
});
