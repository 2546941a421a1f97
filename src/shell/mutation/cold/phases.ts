// The two phases of the pipeline that use the cold engine.
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { isPassingRun } from "../../../core/mutation/cold/cold-run.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { listSourcedMutants, type SourcedMutant } from "../../../core/mutation/model/planned-mutant.ts";
import type { TestedMutant, Notice, Verdict, WarmConclusion } from "../../../core/mutation/model/result.ts";
import { WHOLE_SUITE } from "../../../core/mutation/model/test-run.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { combineVerdicts, finalizeVerdict } from "../../../core/mutation/verdicts/final-verdicts.ts";
import { compareWithColdStatuses, sampleWarmVerdicts } from "../../../core/mutation/verdicts/verify.ts";
import { Progress } from "../../platform/progress.ts";
import { forEachWithProgress } from "../progress/phases.ts";
import { TimingSink } from "../progress/timings.ts";
import type { ColdEngine, TestMutantCold } from "./engine.ts";

interface ColdPhaseOptions {
  readonly concurrency: number;
  /** Returns the cached verdict for `key`, or else runs `testMutant`. */
  readonly memoize: (key: string, testMutant: Effect.Effect<Verdict, ProbeError>) => Effect.Effect<Verdict, ProbeError>;
}

/** Runs cold each of `mutants` whose conclusion, at the same index, asks for it. Returns the final verdicts of all. */
export const runColdPhase = Effect.fn("runColdPhase")(function* (
  cold: ColdEngine,
  mutants: ReadonlyArray<SourcedMutant>,
  conclusions: ReadonlyArray<WarmConclusion>,
  { concurrency, memoize }: ColdPhaseOptions,
): Effect.fn.Return<TestedMutant[], ProbeError> {
  const pending = conclusions.flatMap(({ cold: files }, index) => (files === undefined ? [] : [{ files, index }]));
  if (pending.some(({ files }) => files === "all")) {
    yield* (yield* Progress).report({ phase: "Baseline", done: 0, total: 0 });
    yield* cold.requirePassingBaseline();
  }
  const { recordWork } = yield* TimingSink;
  const testPending = Effect.fnUntraced(function* ({ files, index }: (typeof pending)[number]) {
    const sourced = mutants[index]!;
    // Test files that pass only together with the others cannot run by themselves.
    const testFiles = files !== "all" && isPassingRun(yield* cold.getBaseline(files)) ? files : undefined;
    const startMs = performance.now();
    const verdict = yield* memoize(JSON.stringify([sourced.mutant.id, testFiles]), cold.testMutant(sourced, testFiles));
    recordWork(testFiles?.length === 1 ? testFiles[0]! : WHOLE_SUITE, "cold", performance.now() - startMs, 0);
    return [index, verdict] as const;
  });
  const coldVerdicts = new Map(yield* forEachWithProgress("Judging cold", pending, concurrency, testPending));
  const tested = mutants.map(({ mutant }, index) =>
    combineVerdicts(mutant, conclusions[index]!, coldVerdicts.get(index)),
  );
  const unloadedFiles = yield* cold.findUnloadedFiles(tested);
  return tested.map((mutant) => finalizeVerdict(mutant, unloadedFiles));
});

/** Runs `options.verify` of the warm verdicts in `mutants` cold, on the whole suite. Fails if any of them differs. */
export const verifyWarmVerdicts = Effect.fn("verifyWarmVerdicts")(function* (
  testMutantCold: TestMutantCold | undefined,
  mutants: ReadonlyArray<TestedMutant>,
  sources: ReadonlyArray<PlannedSource>,
  options: MutationRunOptions,
): Effect.fn.Return<Notice[], ProbeError> {
  if (options.verify === 0 || testMutantCold === undefined) return [];
  const sourcedMutants = listSourcedMutants(sources);
  const sample = yield* forEachWithProgress(
    "Verifying",
    sampleWarmVerdicts(mutants, options.verify),
    options.jobs,
    (index) =>
      Effect.map(testMutantCold(sourcedMutants[index]!), ({ status }) => ({
        mutant: mutants[index]!,
        coldStatus: status,
      })),
  );
  return [yield* Effect.fromResult(compareWithColdStatuses(sample))];
});
