import type { Node } from "oxc-parser";
import { memoize } from "../../collections/memoize.ts";
import type { PlannedSource } from "../planning/plan.ts";
import { walkTree } from "../ast/traversal.ts";
import { CONSTANT_DEPTH, findPrivateConstants, classifyIdentifierUse } from "./private-constants.ts";
import { findExportedObjects } from "./commonjs-exports.ts";
import type { NodePath } from "./node-paths.ts";
import { isLoop } from "./loop-analysis.ts";
import { instrumentLoop } from "./loops.ts";
import { changesNumericValue, findNumericConstants } from "./numeric-constants.ts";
import { type InfectionAnalysis, analyzeInfection } from "./infection-analysis.ts";
import { getOffsetAfterDirectives, WrapLayer, createTextPatch, SWITCH_GLOBAL } from "./text-patch.ts";
import { createRegexMutantFilter, instrumentRegex } from "./regexes.ts";
import { countIdentifiers } from "./scopes.ts";
import { type IndexedMutant, type InstrumentationContext, instrumentNode, wrapExpression } from "./switches.ts";

export interface InstrumentedSource {
  readonly text: string;
  /**
   * The indexes of the mutants that have no switch. They count as covered wherever the file is loaded, and are tested
   * by rewriting the file.
   */
  readonly uninstrumented: ReadonlyArray<number>;
  /**
   * The indexes of the mutants whose source text has an effect that their switch lacks. A kill is valid, but a survivor
   * must be tested again by rewriting the file.
   */
  readonly requiresRewrite: ReadonlyArray<number>;
  /** One analysis for each planned mutant, in order. They are lazy because only survivors need one. */
  readonly infectionAnalyses: ReadonlyArray<() => InfectionAnalysis>;
}

/**
 * Compiles every mutant of `source` into its text, each behind a runtime switch.
 *
 * @param firstIndex The switch index of the first mutant. The others follow in order.
 * @param runtimePath The CommonJS module that installs the switch in a process that has none yet.
 */
export function instrumentSource(source: PlannedSource, firstIndex: number, runtimePath: string): InstrumentedSource {
  const context: InstrumentationContext = {
    text: source.text,
    comments: source.comments,
    patch: createTextPatch(source.text),
    appliedWraps: new Set(),
    getIdentifierCounts: memoize(countIdentifiers),
  };
  const indexedMutants = source.plannedMutants.map((planned, i): IndexedMutant => ({
    ...planned,
    index: firstIndex + i,
  }));
  const mutantsByNode = new Map<Node, IndexedMutant[]>();
  for (const planned of indexedMutants) {
    const { mutant } = planned;
    const coverageCall = `${SWITCH_GLOBAL}.made(${planned.index})`;
    if (planned.edit.kind !== "canary") mutantsByNode.getOrInsert(planned.node, []).push(planned);
    else if (mutant.start === mutant.end) context.patch.wrap(mutant, WrapLayer.body, `;${coverageCall};`, "");
    else context.patch.wrap(mutant, WrapLayer.braces, `(${coverageCall},`, ")");
  }

  const numbers = findNumericConstants(source.program);
  const constants = findPrivateConstants(source.program, numbers);
  const readsByName = new Map<string, NodePath[]>();
  const mutatedPaths: NodePath[] = [];
  const mutantsByInitializer = new Map<Node, IndexedMutant[]>();
  walkTree(source.program, (node, ancestors) => {
    if (mutantsByNode.has(node)) mutatedPaths.push([...ancestors, node]);
    for (const planned of mutantsByNode.get(node) ?? [])
      mutantsByInitializer.getOrInsert(ancestors[CONSTANT_DEPTH] ?? node, []).push(planned);
    if (isLoop(node)) {
      const emptyBodyMutant = mutantsByNode.get(node.body)?.find(({ edit }) => edit.kind === "skip")?.index;
      instrumentLoop(context.patch, node, ancestors, `${firstIndex}:${node.start}`, emptyBodyMutant);
    }
    if (node.type !== "Identifier" && node.type !== "JSXIdentifier") return;
    if (node.name === "eval") constants.clear();
    if (!constants.has(node.name)) return;
    const path = [...ancestors, node];
    const use = node.type === "Identifier" ? classifyIdentifierUse(path) : "other";
    if (use === "other") constants.delete(node.name);
    if (use === "read") readsByName.getOrInsert(node.name, []).push(path);
  });

  // The mutants of these nodes are covered by the tests that use the value, not by those that create it.
  const trackedNodes = new Set<Node>();
  const isTrackableRegex = createRegexMutantFilter(source.text);
  for (const path of mutatedPaths) {
    const nodeMutants = mutantsByNode.get(path.at(-1)!)!;
    if (!nodeMutants.every(isTrackableRegex)) continue;
    trackedNodes.add(path.at(-1)!);
    instrumentRegex(context, path, nodeMutants);
  }
  for (const [name, initializer] of constants) {
    const initializerMutants =
      mutantsByInitializer.get(initializer)?.filter(({ node }) => !trackedNodes.has(node)) ?? [];
    if (initializerMutants.length === 0) continue;
    for (const { node } of initializerMutants) trackedNodes.add(node);
    const open = `(${SWITCH_GLOBAL}.read(${initializerMutants[0]!.index},${initializerMutants.at(-1)!.index}),`;
    for (const path of readsByName.get(name) ?? []) wrapExpression(context, path, WrapLayer.operator, open, ")");
  }

  const uninstrumentedIndexes = mutatedPaths
    .flatMap((path) =>
      instrumentNode(context, path, mutantsByNode.get(path.at(-1)!)!, trackedNodes.has(path.at(-1)!) ? "made" : "on"),
    )
    .map(({ index }) => index);
  addHeader(context, source, runtimePath, uninstrumentedIndexes);
  const exportedObjects = findExportedObjects(source.program);
  const { end } = source.program.body.at(-1) ?? { end: 0 };
  for (const { exportHint } of exportedObjects)
    context.patch.wrap({ start: end, end }, WrapLayer.header, exportHint, "");
  const rewriteIndexes = exportedObjects
    .flatMap(({ object }) => mutantsByNode.get(object) ?? [])
    .map(({ index }) => index);
  const pathsByNode = new Map(mutatedPaths.map((path) => [path.at(-1), path]));
  const analyses = indexedMutants.map((planned) => (): InfectionAnalysis => {
    const analysis = analyzeInfection(planned, pathsByNode.get(planned.node)!, source.text);
    const changesConstant = trackedNodes.has(planned.node) && changesNumericValue(planned, numbers);
    return changesConstant ? { ...analysis, alwaysInfects: true } : analysis;
  });
  return {
    text: context.patch.apply(),
    uninstrumented: uninstrumentedIndexes,
    requiresRewrite: rewriteIndexes,
    infectionAnalyses: analyses,
  };
}

/** Inserts the header on the line of the first statement, so that line numbers do not change. */
function addHeader(
  context: InstrumentationContext,
  { program, text }: PlannedSource,
  runtimePath: string,
  uninstrumentedIndexes: number[],
): void {
  const offset = getOffsetAfterDirectives(program, text);
  const path = JSON.stringify(runtimePath);
  const requireRuntime = `globalThis.process.getBuiltinModule("module").createRequire(${path})(${path})`;
  context.patch.wrap(
    { start: offset, end: offset },
    WrapLayer.header,
    `;(globalThis.${SWITCH_GLOBAL}||${requireRuntime}).load([${uninstrumentedIndexes.join(",")}]);`,
    "",
  );
}
