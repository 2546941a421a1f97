import { createCanary } from "../mutation/instrument/canary.ts";
import type { PlannedMutant } from "../mutation/model/planned-mutant.ts";
import { isFunction } from "../mutation/instrument/node-paths.ts";
import type { SelectedOperator } from "../mutation/operators/sets.ts";
import { type ParsedSource, type PlannedSource, planSource } from "../mutation/planning/plan.ts";
import type { Invariant } from "./declaration.ts";
import { getDeclaredValue, type SourceDeclaration } from "./symbols.ts";

/** The mutants and canaries that are tested for one invariant. */
export interface InvariantProbes {
  readonly mutants: ReadonlyArray<PlannedMutant>;
  /** Detects whether a test loads the file. */
  readonly loadCanary: PlannedMutant;
  /** Detect whether a test calls the symbol. Empty for a constant, which is evaluated when its file loads. */
  readonly callCanaries: ReadonlyArray<PlannedMutant>;
}

/** An invariant whose symbol has executable code. */
export interface InvariantTarget {
  readonly invariant: Invariant;
  readonly symbol: string;
  readonly source: ParsedSource;
  readonly probes: InvariantProbes;
  /** The test files that `invariant.tests` matches, or `undefined` for the whole suite. */
  readonly testFiles: ReadonlyArray<string> | undefined;
}

/** Plans the `guards` mutants in the `declarations` of one symbol. */
export function planSymbolMutants(
  declarations: ReadonlyArray<SourceDeclaration>,
  guards: ReadonlyArray<SelectedOperator>,
): PlannedSource {
  return planSource(declarations[0]!.source, guards, declarations);
}

export function createProbes(
  declarations: ReadonlyArray<SourceDeclaration>,
  { plannedMutants }: PlannedSource,
): InvariantProbes {
  const { source } = declarations[0]!;
  const functions = declarations.map(({ node }) => getDeclaredValue(node)!).filter(isFunction);
  return {
    mutants: plannedMutants,
    loadCanary: createCanary(source, source.program),
    callCanaries: functions.map((node) => createCanary(source, node)),
  };
}

/** Groups the probes of `targets` by file, without duplicates: mutants in source order, then canaries. */
export function mergeProbes(targets: ReadonlyArray<InvariantTarget>): PlannedSource[] {
  const deduplicate = (sites: PlannedMutant[]): PlannedMutant[] => [
    ...new Map(sites.map((planned) => [planned.mutant.id, planned])).values(),
  ];
  return Array.from(
    Map.groupBy(targets, ({ source }) => source),
    ([source, fileTargets]) => {
      const fileProbes = fileTargets.map(({ probes }) => probes);
      const mutants = deduplicate(fileProbes.flatMap((probes) => probes.mutants)).toSorted(
        ({ node: a }, { node: b }) => a.start - b.start || b.end - a.end,
      );
      return {
        ...source,
        plannedMutants: [
          ...mutants,
          ...deduplicate(fileProbes.flatMap(({ loadCanary, callCanaries }) => [loadCanary, ...callCanaries])),
        ],
      };
    },
  );
}
