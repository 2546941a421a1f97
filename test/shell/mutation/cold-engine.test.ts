import * as path from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, expect, test, vi } from "vitest";
import type { Mutant } from "../../../src/core/mutation/model/mutant.ts";
import { openColdEngine } from "../../../src/shell/mutation/cold/engine.ts";
import { detectRunner } from "../../../src/shell/mutation/runners/detect.ts";
import { locateProject } from "../../../src/shell/project/project.ts";
import { REPOSITORY_ROOT } from "../../support/repository.ts";
import { addLink, readTreeContents, createTempDirectory, runScoped } from "../../support/temp-directories.ts";

afterEach(() => vi.unstubAllEnvs());

const source = "export function one() { /**/ return 1; }";

function createInsertion(replacement: string): Mutant {
  const start = source.indexOf("/**/");
  const position = { line: 1, column: start + 1 };
  return {
    id: replacement,
    file: "one.js",
    operator: "",
    symbol: "one",
    start,
    end: start,
    replacement,
    location: { start: position, end: position },
  };
}

function createProject(tests: Record<string, string>, script = "vitest --coverage --update"): string {
  const imports = `import fs from "node:fs"; import { expect, test } from "vitest"; import { one } from "/one.js";`;
  const root = createTempDirectory({
    "package.json": JSON.stringify({ type: "module", scripts: { test: script } }),
    "one.js": source,
    ...Object.fromEntries(Object.entries(tests).map(([name, body]) => [name, imports + body])),
  });
  addLink(root, "node_modules/vitest", path.join(REPOSITORY_ROOT, "node_modules/vitest"));
  return root;
}

const openEngine = (root: string, env: string[] = []) =>
  Effect.gen(function* () {
    const located = yield* locateProject(root);
    return yield* openColdEngine(located, yield* detectRunner(located, { runner: undefined }), {
      jobs: 2,
      env,
      copy: [],
    });
  });

test("ColdEngine tests each mutant on a clean copy, and leaves the project unchanged", async () => {
  const root = createProject({
    "a.test.js": `test("is one", () => {
      for (const mark of ["mark", process.env.HOME + "/mark"]) fs.writeFileSync(mark, "", { flag: "wx" });
      expect(one()).toBe(1);
    });`,
  });
  const before = readTreeContents(root);
  const mutants = [
    createInsertion("return 2;"),
    createInsertion("1;"),
    createInsertion("("),
    createInsertion("process.kill(process.pid, 9);"),
  ];
  const verdicts = await runScoped(
    Effect.flatMap(openEngine(root), (cold) =>
      Effect.forEach(mutants, (mutant) => cold.testMutant({ mutant, text: source }), { concurrency: 2 }),
    ),
  );
  expect(verdicts.map(({ status }) => status)).toEqual(["Killed", "Survived", "CompileError", "Killed"]);
  expect(verdicts[0]).toMatchObject({
    killedBy: { file: "a.test.js", name: "is one" },
    reason: expect.stringContaining("expected 2 to be 1"),
  });
  expect(readTreeContents(root)).toEqual(before);
});

test("ColdEngine runs exactly the selected files, and detects serial settings", async () => {
  const root = createProject(
    { "a.test.js": `test("runs", () => {}); test.skip("waits", () => {});`, "sub/a.test.js": `throw new Error("no");` },
    "vitest --no-file-parallelism",
  );
  const [chosen, none] = await runScoped(
    Effect.flatMap(openEngine(root), (cold) =>
      Effect.zip(cold.getBaseline(["a.test.js"]), Effect.flip(cold.requirePassingBaseline(["b.test.js"]))),
    ),
  );
  expect(chosen).toMatchObject({ outcome: "passed", files: ["a.test.js"], ran: 1, skipped: 1, serial: true });
  expect(none.code).toBe("no-tests");
});

test("ColdEngine names each kind of failure of a baseline and what was withheld, and shows no secret", async () => {
  vi.stubEnv("PASSED_TOKEN", "hunter22");
  vi.stubEnv("HIDDEN_TOKEN", "x");
  const root = createProject({
    "a.test.js": `
      test("leaks", () => { throw new Error("got " + process.env.PASSED_TOKEN + " " + process.env.HIDDEN_TOKEN); });
      test("snapshot", () => expect(1).toMatchSnapshot());
      test("rejects", () => { Promise.reject(new Error("late")); return new Promise((done) => setTimeout(done)); });`,
    "b.test.js": `throw new Error("on load");`,
  });
  const error = await runScoped(
    Effect.flatMap(openEngine(root, ["PASSED_TOKEN"]), (cold) =>
      Effect.flip(cold.testMutant({ mutant: createInsertion("1;"), text: source })),
    ),
  );
  expect(error.code).toBe("baseline-red");
  for (const line of [
    "a.test.js > leaks: got *** undefined",
    "a.test.js > snapshot",
    "a.test.js: late",
    "b.test.js: on load",
  ]) {
    expect(error.message).toContain(line);
  }
  expect(error.next).toContain("HIDDEN_TOKEN");
});
