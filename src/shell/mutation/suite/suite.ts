import type * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import type { TestedMutant, Notice, TestFileDependencies } from "../../../core/mutation/model/result.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";
import type { Project } from "../../project/project.ts";
import type { ColdEngine, TestMutantCold } from "../cold/engine.ts";

/** The tests that one start of a runner runs. */
export interface TestSuite {
  readonly project: Project;
  readonly runner: Runner;
  readonly options: MutationRunOptions;
  readonly cold: ColdEngine;
}

/** Yields the sources with their mutants. It is memoized, so it may be run many times. */
export type MutantPlan = Effect.Effect<ReadonlyArray<PlannedSource>, ProbeError>;

export interface SuiteResult {
  readonly mutants: ReadonlyArray<TestedMutant>;
  readonly uses: TestFileDependencies;
  /** Excludes the notices of the suite's cold engine, which may still be used. */
  readonly notices: ReadonlyArray<Notice>;
  /** If no warm runner has listed the test files, this costs a cold baseline. */
  readonly listTestFiles: Effect.Effect<ReadonlyArray<string>, ProbeError>;
}

export type SuiteTester = (suite: TestSuite, plan: MutantPlan) => Effect.Effect<SuiteResult, ProbeError>;

/** The combined result of all suites of a run. */
export interface PipelineOutcome {
  readonly mutants: ReadonlyArray<TestedMutant>;
  readonly uses: TestFileDependencies;
  /** Returns the notices of all runs so far. */
  readonly notices: () => Notice[];
  /** The names and versions of the runners. */
  readonly runner: string;
  /** Tests a mutant cold on every suite that may load it. It is `undefined` if no suite has run. */
  readonly testMutantCold: TestMutantCold | undefined;
}

export const EMPTY_OUTCOME: PipelineOutcome = {
  mutants: [],
  uses: new Map(),
  notices: () => [],
  runner: "no runner",
  testMutantCold: undefined,
};
