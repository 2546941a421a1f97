import { expect, it } from "vitest";
import { runSuite, createSuiteProject } from "../../support/eval.ts";

const createTestSource = (body: string): string =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport * as a from "../src/a.js";\ntest("a", () => { ${body} });\n`;
const ADD = "export const add = (a, b) => a + b;\n";
const SUB = "export const sub = (a, b) => a - b;\n";
const COMPLETE_TEST = createTestSource("assert.equal(a.add(2, 3), 5); assert.equal(a.sub(5, 3), 2);");
const PARTIAL_TEST = createTestSource("assert.equal(a.add(2, 3), 5);");
const fixture = {
  "fixture/package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "fixture/src/a.js": ADD + SUB,
};
const mutation = { targets: ["src/a.js"], minScore: 80 };

it("verify.mutation scores the target's tests against all mutants of the original sources", async () => {
  const filesByTarget = {
    strong: { "test/a.test.js": COMPLETE_TEST },
    assertionFree: { "test/a.test.js": createTestSource("a.add(2, 3); a.sub(5, 3);") },
    ignoring: {
      "test/a.test.js": PARTIAL_TEST,
      "src/a.js": `${ADD}// probe-ignore: hard\n${SUB}`,
      "probe.config.json": JSON.stringify({ mutate: { command: "cmp src/a.js README.md" } }),
    },
    removing: { "test/a.test.js": PARTIAL_TEST, "src/a.js": ADD, ".gitignore": "src\n" },
    failing: { "test/a.test.js": createTestSource("assert.fail();") },
    missing: { "notes.txt": "" },
  };
  const targetFiles = Object.entries(filesByTarget).flatMap(([id, files]) =>
    Object.entries(files).map(([file, text]) => [`work/${id}/${file}`, text] as const),
  );
  const command = 'cp -R "$PROBE_SUITE_DIR/work/$PROBE_TARGET/." . && rm -rf .git';
  const project = createSuiteProject({
    targets: Object.keys(filesByTarget).map((id) => ({ id, command })),
    tasks: [{ verify: { hidden: "hidden", mutation } }],
    files: { ...fixture, "hidden/test/hidden.test.js": COMPLETE_TEST, ...Object.fromEntries(targetFiles) },
  });
  const { trials, stderr } = await runSuite(project);

  const results = trials.map(({ target, reason, metrics }) => [
    target,
    [reason, metrics["mutation.score"], metrics["task.solved"]],
  ]);
  expect(Object.fromEntries(results)).toEqual({
    strong: [null, 100, true],
    assertionFree: ["mutation_score", 0, false],
    ignoring: ["mutation_score", 50, false],
    removing: ["mutation_score", 50, false],
    failing: ["mutation_score", undefined, false],
    missing: ["mutation_score", undefined, false],
  });
  expect(trials.find(({ target }) => target === "removing")?.detail).toContain("removed or ignored");
  expect(stderr).not.toContain("Starting");
});

it("verify.mutation fails tests that exceed the task's timeout", async () => {
  const project = createSuiteProject({
    tasks: [{ timeoutMs: 1500, verify: { mutation } }],
    files: { ...fixture, "fixture/test/a.test.js": createTestSource("for (;;);") },
  });
  const { trials } = await runSuite(project);
  expect(trials).toMatchObject([{ reason: "mutation_score", detail: expect.stringContaining("within 1500 ms") }]);
});
