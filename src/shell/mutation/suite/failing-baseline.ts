import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { ColdRun } from "../../../core/mutation/cold/cold-run.ts";
import {
  createOmittedFilesNotice,
  getFailedBaseline,
  getUntestedVerdict,
  partitionTestFiles,
} from "../../../core/mutation/cold/failing-baseline.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { openColdEngine } from "../cold/engine.ts";
import type { MutantPlan, SuiteResult, SuiteTester, TestSuite } from "./suite.ts";

/** Wraps `testSuite` so that, with `options.onFailingBaseline`, failing test files are left out instead of ending the run. */
export function tolerateFailingBaseline(testSuite: SuiteTester): SuiteTester {
  return (suite, plan) =>
    Effect.catch(testSuite(suite, plan), (error) => {
      const run = suite.options.onFailingBaseline && getFailedBaseline(error);
      return run ? testMutantsWithFailingBaseline(testSuite, suite, plan, run, error) : Effect.fail(error);
    });
}

/** Tests, on the passing test files of `run`, the sources that no failing test file is known to load. */
const testMutantsWithFailingBaseline = Effect.fn("testMutantsWithFailingBaseline")(function* (
  testSuite: SuiteTester,
  suite: TestSuite,
  plan: MutantPlan,
  run: ColdRun,
  error: ProbeError,
) {
  const sources = yield* plan;
  const partition = partitionTestFiles(run);
  const isTestable = ({ file }: PlannedSource): Effect.Effect<boolean, ProbeError> =>
    partition === undefined || suite.options.onFailingBaseline === "drop"
      ? Effect.succeed(partition !== undefined)
      : Effect.map(suite.cold.isLoadedByFailingFiles(file, partition.failing, run), (isLoaded) => !isLoaded);
  const testableSources = yield* Effect.filter(sources, isTestable);

  let result: SuiteResult = { mutants: [], uses: new Map(), notices: [], listTestFiles: Effect.succeed(run.files) };
  if (partition !== undefined && partition.passing.length > 0 && testableSources.length > 0) {
    const options = { ...suite.options, tests: partition.passing };
    const cold = yield* openColdEngine(suite.project, suite.runner, options);
    const { mutants, uses, notices } = yield* testSuite({ ...suite, options, cold }, Effect.succeed(testableSources));
    result = {
      ...result,
      mutants,
      uses,
      notices: [...notices, ...cold.getNotices(), createOmittedFilesNotice(partition)],
    };
  }

  const testedById = new Map(result.mutants.map((mutant) => [mutant.id, mutant]));
  const mutants = sources.flatMap((source) => {
    const untestedVerdict = getUntestedVerdict(run, error, !testableSources.includes(source));
    return source.plannedMutants.map(({ mutant }) => testedById.get(mutant.id) ?? { ...mutant, ...untestedVerdict });
  });
  return { ...result, mutants };
}, Effect.scoped);
