import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isJsonRequested, parseCommandLine } from "../../src/cli/command-line.ts";

/** Returns the operands and flags of `line`, its usage error as one line, or the JSON of any other result. */
function parseLine(line: string): unknown {
  const parsed = parseCommandLine(line.split(" "));
  if ("input" in parsed) return { operands: parsed.input.operands, ...parsed.input.flags };
  const { error, exitCode } = parsed;
  return error ? `${exitCode} ${error.code}: ${error.message} | ${error.next}` : parsed.toJson();
}

test.each<[string, object]>([
  ["mutate", { operands: [] }],
  ["mutate a -j4 b", { operands: ["a", "b"], jobs: 4 }],
  ["mutate -j 4 --jobs=2", { operands: [], jobs: 2 }],
  ["mutate --jobs=2 -j 4", { operands: [], jobs: 4 }],
  ["mutate --cold true", { operands: ["true"], cold: true }],
  ["mutate --cold=false --min-score 99.5", { operands: [], cold: false, minScore: 99.5 }],
  ["mutate --env A,B --env C --copy a,b", { operands: [], env: ["A", "B", "C"], copy: ["a,b"] }],
  ["--json mutate mutate help --json", { operands: ["mutate", "help"] }],
  ["--no-cache -j2 mutate", { operands: [], noCache: true, jobs: 2 }],
  ["eval --keep run a", { operands: ["a"], keep: true }],
  ["harness stamp a --set=A=1 b", { operands: ["a", "b"], set: ["A=1"] }],
  ["mutate --out=-x -- --help -j4", { operands: ["--help", "-j4"], out: "-x" }],
  ["mutate -V", { version: expect.any(String) }],
  ["help eval run", { help: expect.stringContaining("Usage: probe eval run SUITE") }],
  ["harness -h", { help: expect.stringContaining("Usage: probe harness COMMAND") }],
])("parseCommandLine accepts %s", (line, expected) => {
  expect(parseLine(line)).toStrictEqual(expected);
});

test.each([
  ["mutate src --jbos 4", "no flag --jbos | Did you mean --jobs?"],
  ["mutate --minScore=4", "no flag --minScore | Did you mean --min-score?"],
  ["mutate -cold", "no flag -cold | Did you mean --cold?"],
  ["mutate --constructor", "no flag --constructor | See probe mutate --help"],
  ["mutate --wizard", "no flag --wizard"],
  ["mutate --log-level all", "2 unknown-flag"],
  ["mutate --no-cold", "no flag --no-cold"],
  ["mutate --out", "--out: it needs a value | Write --out DIR."],
  ["mutate --out --json", "--out: it needs a value"],
  ["mutate --json=1", "--json: it takes no value"],
  ["mutate --cold=maybe", '"maybe" is not a valid value | Give it true or false.'],
  ["mutate -j0", '--jobs: "0" is not a valid value | Give it an integer of at least 1.'],
  ["mutate --jobs 1.5", '"1.5" is not a valid value'],
  ["mutate --verify -1", '"-1" is not a valid value'],
  ["mutate --min-score NaN", "Give it a number from 0 to 100."],
  ["mutate --min-score=", "Give it a number from 0 to 100."],
  ["mutate --only=", '--only: "" is not a valid value'],
  ["mutat --cold", "no such command | Did you mean probe mutate?"],
  ["eval rnu", "2 unknown-command: Cannot run probe eval rnu: there is no such command | Did you mean probe eval run?"],
  ["--verison", "Did you mean --version?"],
  ["--json", "no command was given"],
  ["eval", "2 unknown-command: Cannot run probe eval: no command was given"],
  ["eval compare a", "2 invalid-operands: Cannot run probe eval compare: the operand CANDIDATE is missing"],
  ["harness check a", 'unexpected operand "a" | Write probe harness check. Run it'],
  ["eval merge", "2 no-run"],
  ["--completions csh", '"csh" is not a valid value | Give it bash, zsh or fish.'],
])("parseCommandLine rejects %s", (line, expected) => {
  expect(parseLine(line)).toContain(expected);
});

const argsArbitrary = fc.array(
  fc.constantFrom("src", "--jobs", "-j4", "--out", "--cold", "--nope", "-x", "4", "--list=1"),
);

test("parseCommandLine and isJsonRequested find --help and --json at any position", async () => {
  const expectedHelp = parseLine("mutate --help");
  await fc.assert(
    fc.property(argsArbitrary, argsArbitrary, (before, after) => {
      expect(parseLine(["mutate", ...before, "--help", ...after].join(" "))).toEqual(expectedHelp);
      expect(isJsonRequested(["mutate", ...before, "--json", ...after])).toBe(true);
    }),
  );
});

test("parseCommandLine never treats a flag as an operand", async () => {
  await fc.assert(
    fc.property(argsArbitrary, (args) => {
      const parsed = parseCommandLine(["mutate", ...args]);
      const operands = "input" in parsed ? parsed.input.operands : [];
      expect(operands.filter((operand) => operand.startsWith("-"))).toEqual([]);
    }),
    { numRuns: 300 },
  );
});
