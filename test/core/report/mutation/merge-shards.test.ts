import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { MutationResult, Notice } from "../../../../src/core/mutation/model/result.ts";
import { parseShard } from "../../../../src/core/options/shard.ts";
import { checkAnyMutantExecuted } from "../../../../src/core/mutation/cold/unloaded.ts";
import { evaluateMutationGate } from "../../../../src/core/report/mutation/gate.ts";
import { mergeShards } from "../../../../src/core/report/mutation/merge-shards.ts";
import { createMutationReport } from "../../../../src/core/report/mutation/mutation-report.ts";
import { normalizeResult } from "../../../../src/core/report/mutation/normalize-result.ts";
import { parseMutationReport, type StoredMutationRun } from "../../../../src/core/report/mutation/parse-report.ts";
import { mutationResultArbitrary, createTestedMutant, createMutationResult, SAMPLE_SOURCE } from "../samples.ts";

const serializeReport = (result: MutationResult, version = "1.0.0") =>
  JSON.stringify(createMutationReport(result, version, "pkg"));
const createStoredRun = (path: string, result: MutationResult, version?: string): StoredMutationRun =>
  Result.getOrThrow(parseMutationReport(path, serializeReport(result, version)));
const createShardResult = (index: number, count: number, overrides: Partial<MutationResult> = {}): MutationResult => ({
  ...createMutationResult(SAMPLE_SOURCE, []),
  shard: { index, count, plan: "plan" },
  ...overrides,
});
const getError = <A, E>(outcome: Result.Result<A, E>): E => Result.getOrThrow(Result.flip(outcome));
const survivor = createTestedMutant(SAMPLE_SOURCE, "days > 30", "days >= 30", {
  why: "unknown",
  coveredBy: [{ file: "t.js", name: "" }],
});
const withSurvivor = createMutationResult(SAMPLE_SOURCE, [survivor]);

test.each([
  ["0/4", "there is no shard 0/4"],
  ["5/4", "there is no shard 5/4"],
  ["1/0", "a run cannot have 0 shards"],
  ["1/99999999999", "a run cannot have"],
  ...["a", "1", "1/4/2", "-1/4", "1.5/4"].map((flagValue) => [flagValue, "is not of the form I/N"]),
])("--shard rejects %s", (flagValue, cause) => {
  expect(getError(parseShard(flagValue)).message).toContain(cause);
});

test("parseMutationReport round-trips a run", async () => {
  const resultWithAllFields = {
    ...withSurvivor,
    mutants: [{ ...survivor, ignored: "equivalent", baseline: "red" as const }],
  };
  await fc.assert(
    fc.property(mutationResultArbitrary, (generated) => {
      const result = normalizeResult(generated);
      const expected: StoredMutationRun = { path: "r", directory: "pkg", version: "1.0.0", result };
      expect(createStoredRun("r", result)).toEqual(expected);
    }),
    { examples: [[resultWithAllFields]] },
  );
});

test("mergeShards reproduces the report for any partition and order of shards", async () => {
  const assignments = fc.array(fc.nat(3), { minLength: 6 });
  await fc.assert(
    fc.property(
      mutationResultArbitrary,
      assignments,
      fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
      (result, shardByMutant, order) => {
        const runs = order.map((shardIndex) => {
          const mutants = result.mutants.filter((_, index) => shardByMutant[index] === shardIndex);
          return createStoredRun("r", createShardResult(shardIndex + 1, 4, { ...result, mutants }));
        });
        expect(serializeReport(normalizeResult(Result.getOrThrow(mergeShards(runs))))).toBe(
          serializeReport(normalizeResult(result)),
        );
      },
    ),
  );
});

test("mergeShards takes the duration of the slowest shard, and labels per-shard notices", () => {
  const notices: Notice[] = [
    { kind: "serial", message: "One worker." },
    { kind: "cached", message: "Reused 3." },
  ];
  const runs = [
    createStoredRun("a", createShardResult(1, 2, { notices, durationMs: 5, runner: "no runner" })),
    createStoredRun("b", createShardResult(2, 2, { ...withSurvivor, notices, durationMs: 9 })),
  ];
  const merged = Result.getOrThrow(mergeShards(runs));
  expect(merged).toMatchObject({ durationMs: 9, runner: "vitest 3.2.7" });
  expect(merged.notices.map(({ message }) => message)).toEqual([
    "One worker.",
    "Shard 1/2: Reused 3.",
    "Shard 2/2: Reused 3.",
  ]);
});

test.each<[string, string, StoredMutationRun[]]>([
  ["missing-shard", "shards 2/3, 3/3 are missing", []],
  ["missing-shard", "shard 2/3 is missing", [createStoredRun("b", createShardResult(3, 3))]],
  ["repeated-shard", "a and b are both shard 1/3", [createStoredRun("b", createShardResult(1, 3))]],
  ["foreign-shard", "a and b are shards 1/3 and 2/4", [createStoredRun("b", createShardResult(2, 4))]],
  [
    "foreign-shard",
    "different sources",
    [createStoredRun("b", createShardResult(2, 3, { shard: { index: 2, count: 3, plan: "other" } }))],
  ],
  ["foreign-shard", "probe 1.0.0 and 2.0.0", [createStoredRun("b", createShardResult(2, 3), "2.0.0")]],
  ["foreign-shard", "b is a whole run", [createStoredRun("b", withSurvivor)]],
  [
    "foreign-shard",
    "both contain the mutant",
    [createStoredRun("b", createShardResult(2, 3, withSurvivor)), createStoredRun("c", createShardResult(3, 3))],
  ],
])("mergeShards fails with %s: %s", (code, cause, others) => {
  const error = getError(mergeShards([createStoredRun("a", createShardResult(1, 3, withSurvivor)), ...others]));
  expect([error.code, error.message]).toEqual([code, expect.stringContaining(cause)]);
});

const validReport = serializeReport(createShardResult(1, 2, withSurvivor));
test.each([
  ["it is not JSON", validReport.slice(0, -9)],
  ["it is not a report of probe mutate", "null"],
  ["it is not a report of probe mutate", '{ "schemaVersion": "2", "files": {} }'],
  ["it has format 2", validReport.replace('"format":1', '"format":2')],
  ["the report is corrupt", validReport.replace("Survived", "Pending")],
  ["the report is corrupt", validReport.replace('"index":1', '"index":3')],
  ["the report is corrupt", validReport.replace('"line":2', '"line":99')],
  ["the report is corrupt", validReport.replace('"coveredBy":["0"]', '"coveredBy":["7"]')],
])("parseMutationReport rejects a file because %s", (cause, content) => {
  expect(getError(parseMutationReport("r.json", content)).message).toContain(`Cannot merge r.json: ${cause}`);
});

test("evaluateMutationGate passes a shard with no executed mutant, and the merged run reports the error", () => {
  const mutants = [{ ...survivor, status: "NoCoverage" as const }];
  const notices: Notice[] = [{ kind: "built-output", message: "The tests load built output." }];
  const shard = createShardResult(1, 1, { ...withSurvivor, mutants, notices });
  expect([evaluateMutationGate(shard, 100), checkAnyMutantExecuted(shard)]).toEqual([
    { exitCode: 0 },
    Result.succeed(shard),
  ]);
  expect(getError(Result.flatMap(mergeShards([createStoredRun("a", shard)]), checkAnyMutantExecuted)).code).toBe(
    "built-output",
  );
});
