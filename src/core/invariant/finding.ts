import type { PlannedMutant } from "../mutation/model/planned-mutant.ts";
import type { TestedMutant, Notice, TestFileDependencies } from "../mutation/model/result.ts";
import { collectTestInputs } from "../project/test-inputs.ts";
import type { Invariant } from "./declaration.ts";
import type { InvariantTarget } from "./plan.ts";
import { collectFacts, decideVerdict, type InvariantDecision, createUntestedFacts } from "./verdict.ts";

/** The result of testing one invariant. */
export interface InvariantFinding extends InvariantDecision {
  readonly invariant: Invariant;
  /** The file that declares `symbol`, or `undefined` if the symbol was not found. */
  readonly file: string | undefined;
  /** The qualified name of the symbol. */
  readonly symbol: string;
  readonly mutants: ReadonlyArray<TestedMutant>;
  /** An explanation in full sentences, if `reason` alone is not enough. */
  readonly detail: string | undefined;
  /** The test files that execute the symbol. */
  readonly tests: ReadonlyArray<string>;
  /** The files that `tests` load or read, or `undefined` if they may depend on any file. */
  readonly uses: ReadonlyArray<string> | undefined;
}

/** The result of `probe invariants`, with one finding for each selected invariant. */
export interface InvariantRunResult {
  readonly findings: ReadonlyArray<InvariantFinding>;
  /** The source text of each file that declares one of the symbols. */
  readonly sources: ReadonlyMap<string, string>;
  readonly notices: ReadonlyArray<Notice>;
  readonly durationMs: number;
}

const NO_TEST_RESULTS = { mutants: [], tests: [], uses: [] };

/** Creates the finding for an `invariant` whose symbol no source declares. */
export function createMissingSymbolFinding(invariant: Invariant, detail: string): InvariantFinding {
  return {
    invariant,
    ...NO_TEST_RESULTS,
    ...decideVerdict(createUntestedFacts("missing")),
    symbol: invariant.symbol!,
    file: undefined,
    detail,
  };
}

/** Creates the finding for an `invariant` whose `symbol` has no executable code. */
export function createDeclarationOnlyFinding(invariant: Invariant, symbol: string, file: string): InvariantFinding {
  return {
    invariant,
    ...NO_TEST_RESULTS,
    ...decideVerdict(createUntestedFacts("declaration")),
    symbol,
    file,
    detail: undefined,
  };
}

/** Creates the finding for a target from the results of its mutants and canaries, which `resultsById` must contain. */
export function createFinding(
  { invariant, symbol, source, probes }: InvariantTarget,
  resultsById: ReadonlyMap<string, TestedMutant>,
  dependencies: TestFileDependencies,
): InvariantFinding {
  const getResult = ({ mutant }: PlannedMutant): TestedMutant => resultsById.get(mutant.id)!;
  const mutants = probes.mutants.map(getResult);
  const callCanaries = probes.callCanaries.map(getResult);
  const loadCanary = getResult(probes.loadCanary);
  const symbolResults = [...mutants, ...(callCanaries.length > 0 ? callCanaries : [loadCanary])];
  const coveringTests = symbolResults.flatMap(({ killedBy, coveredBy = [] }) => [
    ...(killedBy ? [killedBy] : []),
    ...coveredBy,
  ]);
  const testFiles = [...new Set(coveringTests.map(({ file }) => file))].toSorted();
  return {
    ...decideVerdict(collectFacts(mutants, loadCanary, callCanaries)),
    invariant,
    symbol,
    file: source.file,
    mutants: mutants.filter(({ baseline }) => baseline === undefined),
    detail: [loadCanary, ...symbolResults].find(({ baseline }) => baseline !== undefined)?.reason,
    // An empty path denotes the whole suite, and is not a file.
    tests: testFiles.filter(Boolean),
    uses: collectTestInputs(testFiles, dependencies)?.filter(Boolean),
  };
}
