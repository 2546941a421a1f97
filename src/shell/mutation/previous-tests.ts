import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";
import type { TestName } from "../../core/mutation/model/result.ts";
import type { PlannedSource } from "../../core/mutation/planning/plan.ts";
import { getKillingTests, getTestScripts } from "../../core/mutation/selection/previous-tests.ts";
import type { Monorepo } from "../project/monorepo.ts";
import type { Project } from "../project/project.ts";
import { runPipeline } from "./pipeline.ts";
import { withPhaseSuffix } from "./progress/phases.ts";

/**
 * Runs `previousTexts`, the previous versions of changed test files, against the current `sources`. Returns the killing
 * test by mutant id. A previous test file that no longer passes kills nothing.
 */
export function findKillsByPreviousTests(
  project: Project,
  monorepo: Monorepo | undefined,
  options: MutationRunOptions,
  previousTexts: ReadonlyMap<string, string>,
  sources: ReadonlyArray<PlannedSource>,
): Effect.Effect<Map<string, TestName>, ProbeError> {
  const scripts = getTestScripts(previousTexts.keys());
  if (scripts.length === 0 || sources.length === 0) return Effect.succeed(new Map());
  // A command may accept no file names, so it runs its whole previous suite.
  const tests = options.command === undefined ? scripts : undefined;
  const overrides = { tests, overlay: previousTexts, onFailingBaseline: "drop", cache: false, verify: 0 } as const;
  return runPipeline(project, monorepo, { ...options, ...overrides }, Effect.succeed(sources)).pipe(
    withPhaseSuffix("(old tests)"),
    Effect.map(({ mutants }) => getKillingTests(mutants, scripts)),
    Effect.catchIf(
      ({ code }) => code === "no-tests",
      () => Effect.succeed(new Map<string, TestName>()),
    ),
    Effect.scoped,
  );
}
