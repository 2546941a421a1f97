import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import { runMutate } from "../support/probe.ts";
import { createShopProject } from "../support/shop.ts";

const FAILING_TEST = `
  import { expect, test } from "vitest";
  import { unit } from "../src/shop.js";
  test("weighs in pounds", () => expect(unit).toBe("lb"));`;

const UNPARSABLE_SOURCE = "export const fine = 1;\nexport const broken = ;\n";

const ERROR_CASES = [
  {
    name: "a failing baseline",
    files: { "test/shop.test.js": FAILING_TEST },
    cause: /shop\.test\.js.*weighs in pounds/s,
    next: /\w/,
  },
  { name: "no tests", files: { "test/shop.test.js": undefined }, cause: /no test/i, next: /test/ },
  { name: "no runner", files: { "package.json": `{ "type": "module" }` }, cause: /test runner/, next: /vitest/i },
  { name: "a target that matches nothing", args: ["src/shpo.js"], cause: /src\/shpo\.js/, next: /src\/shop\.js/ },
  { name: "an unknown symbol", args: ["src/shop.js#units"], cause: /units/, next: /unit\b/ },
  { name: "an unknown mutant", args: ["--only", "nothing"], cause: /nothing/, next: /--list/ },
  {
    name: "a source that does not parse",
    files: { "src/broken.js": UNPARSABLE_SOURCE },
    args: ["src/broken.js"],
    cause: /src\/broken\.js:2:23/,
    next: /syntax/,
  },
  { name: "a mistyped flag", args: ["src/shop.js", "--min-scor", "5"], cause: /--min-scor\b/, next: /--min-score/ },
];

test.each(ERROR_CASES)(
  "probe mutate exits 2 with the cause and the next step for $name",
  async ({ files, args = [], cause, next }) => {
    const { code, stdout } = await runMutate(createShopProject(files), ["--json", ...args]);
    expect(JSON.parse(stdout)).toEqual({
      error: {
        code: expect.stringMatching(/^(?!internal-error)[a-z-]+$/),
        message: expect.stringMatching(cause),
        next: expect.stringMatching(next),
      },
    });
    expect(code).toBe(2);
  },
);

test("probe mutate fails without diagnosing every file if many test files fail", async () => {
  const countingTest = `import { appendFileSync } from "node:fs";\nappendFileSync(process.env.COUNTER_FILE, ".");\nthrow new Error("red");`;
  const project = createShopProject(
    Object.fromEntries(Array.from({ length: 8 }, (_, i) => [`test/${i}.test.js`, countingTest])),
  );
  const counterFile = path.join(project.scratch, "marks");
  const { stdout } = await runMutate(project, ["--json", "--jobs", "1", "--env", "COUNTER_FILE"], {
    COUNTER_FILE: counterFile,
  });
  expect(JSON.parse(stdout).error).toMatchObject({ code: "baseline-red", message: expect.stringContaining("red") });
  // Four files warm, the same four cold, and then the whole suite.
  expect(fs.readFileSync(counterFile, "utf8")).toHaveLength(4 + 4 + 8);
});

test("probe mutate without --json prints an error on stderr, with no stack trace", async () => {
  const { code, stdout, stderr } = await runMutate(createShopProject(), ["src/shpo.js"]);
  expect(stderr).toMatch(/Cannot mutate src\/shpo\.js.*src\/shop\.js/s);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
});

test("probe mutate reports and skips an unparsable file among the default targets", async () => {
  const { code, stdout } = await runMutate(createShopProject({ "src/broken.js": UNPARSABLE_SOURCE }), ["--json"]);
  const { counts, notices } = JSON.parse(stdout);
  expect(notices).toContainEqual({ kind: "skipped-source", message: expect.stringContaining("src/broken.js") });
  expect(counts).toMatchObject({ Killed: 1, Survived: 1 });
  expect(code).toBe(1);
});
