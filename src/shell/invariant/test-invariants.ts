import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { Invariant } from "../../core/invariant/declaration.ts";
import {
  createDeclarationOnlyFinding,
  createFinding,
  createMissingSymbolFinding,
  type InvariantFinding,
  type InvariantRunResult,
} from "../../core/invariant/finding.ts";
import { type InvariantTarget, mergeProbes, planSymbolMutants, createProbes } from "../../core/invariant/plan.ts";
import { getDeclaredValue } from "../../core/invariant/symbols.ts";
import { markIgnoredMutants } from "../../core/mutation/ignore/mark-ignored.ts";
import { mergeIgnoredMutants, removeIgnoredMutants } from "../../core/mutation/ignore/ignored-mutants.ts";
import { selectOperators } from "../../core/mutation/operators/sets.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";
import type { Notice } from "../../core/mutation/model/result.ts";
import { runPipeline, detectMonorepo } from "../mutation/pipeline.ts";
import { Progress } from "../platform/progress.ts";
import type { Project } from "../project/project.ts";
import { createSymbolFinder, resolveInvariantTests } from "./locate.ts";

/** Tests the `guards` mutants of each invariant's symbol. Invariants with the same `tests` share one mutation run. */
export const testInvariants = Effect.fn("testInvariants")(function* (
  project: Project,
  invariants: ReadonlyArray<Invariant>,
  sourceTexts: ReadonlyMap<string, string>,
  options: MutationRunOptions,
): Effect.fn.Return<InvariantRunResult, ProbeError> {
  const startMs = performance.now();
  yield* (yield* Progress).report({ phase: "Starting", done: 0, total: 0 });
  const guards = yield* Effect.fromResult(selectOperators(["guards"]));
  const findSymbol = createSymbolFinder(project, sourceTexts);
  const findings: InvariantFinding[] = [];
  const targets: InvariantTarget[] = [];
  for (const invariant of invariants) {
    const lookup = yield* Effect.fromResult(findSymbol(invariant));
    if ("notFoundMessage" in lookup) {
      findings.push(createMissingSymbolFinding(invariant, lookup.notFoundMessage));
      continue;
    }
    const { declarations } = lookup;
    const { source, symbol, node } = declarations[0]!;
    if (getDeclaredValue(node) === undefined) {
      findings.push(createDeclarationOnlyFinding(invariant, symbol, source.file));
      continue;
    }
    const plannedSource = yield* Effect.fromResult(markIgnoredMutants(planSymbolMutants(declarations, guards)));
    const testFiles = yield* Effect.fromResult(resolveInvariantTests(project, invariant));
    targets.push({ invariant, symbol, source, probes: createProbes(declarations, plannedSource), testFiles });
  }
  const notices: Notice[] = [];
  for (const group of Map.groupBy(targets, ({ testFiles }) => JSON.stringify(testFiles ?? null)).values()) {
    const groupResult = yield* testTargets(project, group, options);
    findings.push(...groupResult.findings);
    notices.push(...groupResult.notices);
  }
  return {
    findings: invariants.map((invariant) => findings.find((finding) => finding.invariant === invariant)!),
    sources: new Map(targets.map(({ source }) => [source.file, source.text])),
    notices: [...new Map(notices.map((notice) => [notice.message, notice])).values()],
    durationMs: performance.now() - startMs,
  };
});

/** Tests `targets`, which must all have the same `testFiles`, in one mutation run. */
const testTargets = Effect.fn("testTargets")(function* (
  project: Project,
  targets: ReadonlyArray<InvariantTarget>,
  options: MutationRunOptions,
) {
  const sources = mergeProbes(targets);
  const runOptions: MutationRunOptions = { ...options, tests: targets[0]!.testFiles, onFailingBaseline: "mark" };
  const outcome = yield* runPipeline(
    project,
    yield* detectMonorepo(project),
    runOptions,
    Effect.succeed(removeIgnoredMutants(sources)),
  );
  const resultsById = new Map(mergeIgnoredMutants(sources, outcome.mutants).map((mutant) => [mutant.id, mutant]));
  return {
    findings: targets.map((target) => createFinding(target, resultsById, outcome.uses)),
    notices: outcome.notices(),
  };
}, Effect.scoped);
