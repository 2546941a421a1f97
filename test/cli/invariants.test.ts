import { expect, test } from "vitest";
import { generateFailingTest } from "../fixtures/invariants.ts";
import { startProbe } from "../support/probe.ts";
import { runInvariants, createInvariantProject } from "../support/invariants.ts";

const createEntries = (...symbols: string[]) => symbols.map((symbol) => ({ id: symbol, symbol }));

const EXPECTED_DECISIONS = {
  window: "killed all-killed",
  refuse: "killed all-killed",
  isLarge: "survived mutant-survived",
  label: "unprobeable no-site",
  unused: "not-reached never-called",
  isEmpty: "inconclusive file-not-loaded",
  Policy: "unprobeable declaration-only",
  isLagre: "unprobeable symbol-not-found",
};
const ALL_ENTRIES = createEntries(...Object.keys(EXPECTED_DECISIONS).slice(1));

test.each([
  ["node", []],
  ["vitest-4", []],
  ["jest-30", []],
  ["mocha-11", []],
  ["node", ["--command", "node test/refund.test.js"]],
])("invariants gives each symbol its verdict under %s %j", async (setup, args) => {
  const { code, decisions, rows } = await runInvariants(createInvariantProject(ALL_ENTRIES, {}, setup), ...args);
  expect(decisions).toEqual(EXPECTED_DECISIONS);
  expect(rows.find(({ id }) => id === "isLagre")!.detail).toContain("Did you mean isLarge?");
  expect(code).toBe(1);
});

test("invariants prints survivors, and exits with the code of the worst non-advisory verdict", async () => {
  const project = createInvariantProject([...ALL_ENTRIES, { id: "advice", symbol: "unused", advisory: true }]);
  const { stdout } = await startProbe(project, ["invariants", "window", "isLarge"]).exited;
  expect(stdout).toContain("killed  window  Policy.assertWindow in src/refund.js  (5 of 5 caught)");
  expect(stdout).toMatch(/\+ .*amount >= 100[^]*same-value[^]*amount = 500/);
  expect((await runInvariants(project, "window", "label", "Policy", "advice")).code).toBe(0);
  expect((await runInvariants(project, "isLagre")).code).toBe(2);
  expect((await runInvariants(project, "isEmpty")).code).toBe(2);
});

test.each(["node", "mocha-11"])(
  "invariants under %s is inconclusive only if a failing test loads the symbol's file",
  async (setup) => {
    const project = createInvariantProject(
      createEntries("other"),
      { "test/red.test.js": generateFailingTest("other") },
      setup,
    );
    const { code, decisions, rows } = await runInvariants(project);
    expect(decisions).toEqual({ window: "killed all-killed", other: "inconclusive baseline-red" });
    expect(rows[0]!.detail).toContain("test/red.test.js > fails");
    expect(code).toBe(2);
  },
);

test("invariants limits the baseline and the test runs to `tests`", async () => {
  const limited = [
    { id: "window", tests: ["./test/refund.*"] },
    { id: "elsewhere", symbol: "assertWindow", tests: ["test/other.test.js"] },
  ];
  const { decisions } = await runInvariants(
    createInvariantProject(limited, { "test/red.test.js": generateFailingTest("refund") }),
  );
  expect(decisions).toEqual({ window: "killed all-killed", elsewhere: "inconclusive file-not-loaded" });
});

test("invariants is inconclusive if the baseline times out or crashes", async () => {
  const slow = generateFailingTest(
    "refund",
    "{ timeout: 20 }, () => new Promise((resolve) => setTimeout(resolve, 200))",
  );
  expect((await runInvariants(createInvariantProject([], { "test/slow.test.js": slow }))).decisions).toEqual({
    window: "inconclusive baseline-timeout",
  });
  const broken = createInvariantProject(
    [],
    { "test/fatal.test.js": `process.kill(process.pid, "SIGKILL");` },
    "mocha-11",
  );
  expect((await runInvariants(broken)).decisions).toEqual({ window: "inconclusive runner-error" });
});

test("invariants is inconclusive if a mutant crashes the runner", async () => {
  const project = createInvariantProject(
    createEntries("isSafe"),
    {
      "src/safe.js": "export const isSafe = () => true;\n",
      "test/safe.test.js": `
        import { isSafe } from "../src/safe.js";
        it("lives", () => isSafe() || process.kill(process.pid, "SIGKILL"));`,
    },
    "mocha-11",
  );
  expect((await runInvariants(project, "isSafe")).decisions).toEqual({ isSafe: "inconclusive mutant-runtime-error" });
});

test("invariants rejects a misspelled id, an ambiguous symbol and a misspelled key, with a next step", async () => {
  const project = createInvariantProject(createEntries("other"), { "src/again.js": "export function other() {}\n" });
  expect((await runInvariants(project, "windwo")).error!.next).toBe("Did you mean window?");
  expect((await runInvariants(project, "other")).error!.message).toMatch(
    /other in src\/again.js\s+other in src\/other.js/,
  );
  const { code, error } = await runInvariants(createInvariantProject([{ id: "a", symbl: "b" }]));
  expect([code, error!.next]).toEqual([2, 'Did you mean "symbol"?']);
});
