import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { getFirstIssue } from "../errors/schema-issue.ts";
import { ProbeError } from "../errors/probe-error.ts";
import type { Invariant } from "./declaration.ts";
import type { InvariantFinding } from "./finding.ts";

export const EVIDENCE_FILE = ".probe/invariants.json";

const EVIDENCE_VERSION = 1;

const EvidenceRow = Schema.Struct({
  id: Schema.String,
  verdict: Schema.String,
  reason: Schema.String,
  symbol: Schema.String,
  file: Schema.optional(Schema.String),
  /** The number of mutants that were tested. */
  mutants: Schema.Number,
  /** The test files that execute the symbol. */
  tests: Schema.Array(Schema.String),
  /** This field and the next two are digests of the verdict's inputs. Paths are relative to the parent of `.probe`. */
  declaration: Schema.String,
  operators: Schema.String,
  files: Schema.Record(Schema.String, Schema.String),
});

/** The recorded verdict of one invariant. */
export type EvidenceRow = typeof EvidenceRow.Type;

const Evidence = Schema.Struct({ version: Schema.Literal(EVIDENCE_VERSION), invariants: Schema.Array(EvidenceRow) });

export function decodeEvidence(text: string): Result.Result<ReadonlyArray<EvidenceRow>, ProbeError> {
  const createError = (cause: string, next: string): ProbeError =>
    new ProbeError({ code: "invalid-evidence", message: `Cannot read ${EVIDENCE_FILE}: ${cause}`, next });
  const regenerateHint = "Remove it, and run `probe invariants --write`.";
  return Result.gen(function* () {
    const json = yield* Result.try({
      try: () => JSON.parse(text) as { readonly version?: unknown } | null,
      catch: () =>
        createError(/^<{7} /m.test(text) ? "it contains a merge conflict" : "it is not JSON", regenerateHint),
    });
    if (typeof json?.version === "number" && json.version > EVIDENCE_VERSION) {
      return yield* Result.fail(
        createError(`it has format ${json.version}, from a newer version of probe`, "Upgrade probe-kit."),
      );
    }
    const { invariants } = yield* Result.mapError(Schema.decodeUnknownResult(Evidence)(json), (error) => {
      const { path, message } = getFirstIssue(error);
      return createError(`${path.join(".")} ${message}`.trim(), regenerateHint);
    });
    return invariants;
  });
}

/** Serializes the evidence of the `declaredIds`, sorted by id. A row in `rows` replaces the one in `previousRows`. */
export function encodeEvidence(
  previousRows: ReadonlyArray<EvidenceRow>,
  rows: ReadonlyArray<EvidenceRow>,
  declaredIds: ReadonlyArray<string>,
): string {
  const rowsById = new Map([...previousRows, ...rows].map((row) => [row.id, row]));
  const invariants = declaredIds.toSorted().flatMap((id) => rowsById.get(id) ?? []);
  return `${JSON.stringify({ version: EVIDENCE_VERSION, invariants }, null, 2)}\n`;
}

/**
 * Returns the text that is hashed for `EvidenceRow.declaration`. It omits an annotation's symbol, which the digest of
 * its file covers, and `advisory`, which affects no verdict.
 */
export function serializeDeclaration(
  { annotated, symbol, file, tests }: Invariant,
  settings: ReadonlyArray<unknown>,
): string {
  return JSON.stringify([annotated ? null : symbol, file, tests, settings]);
}

/** The current digests of a row's inputs. `getDigest` returns `undefined` for a deleted file. */
export interface EvidenceInputs {
  readonly declaration: string;
  readonly operators: string;
  readonly getDigest: (file: string) => string | undefined;
  /** The configuration files that currently apply to the symbol and its tests. */
  readonly configuration: ReadonlyArray<string>;
}

/**
 * Returns one phrase for each input of `row` that differs in `current`. An empty array means that `row` is up to date.
 */
export function findStaleInputs(row: EvidenceRow, current: EvidenceInputs): string[] {
  const describeFile = (file: string): string => {
    if (file === row.file) return `which declares ${row.symbol}`;
    if (row.tests.includes(file)) return "a test that covers it";
    return current.configuration.includes(file) ? "which configures the tests" : "which its tests use";
  };
  const changed = Object.entries(row.files).filter(
    ([file, recordedDigest]) => current.getDigest(file) !== recordedDigest,
  );
  const getSortRank = (file: string): number => (file === row.file ? 0 : row.tests.includes(file) ? 1 : 2);
  return [
    ...(row.declaration === current.declaration ? [] : ["its declaration, or the configured runner, has changed"]),
    ...(row.operators === current.operators ? [] : ["probe's operators have changed"]),
    ...changed
      .map(([file]) => file)
      .toSorted((a, b) => getSortRank(a) - getSortRank(b))
      .map(
        (file) =>
          `${file}, ${describeFile(file)}, ${current.getDigest(file) === undefined ? "was deleted" : "has changed"}`,
      ),
    ...current.configuration
      .filter((file) => !Object.hasOwn(row.files, file))
      .map((file) => `${file}, ${describeFile(file)}, is new`),
  ];
}

/** The result of `--check` for one invariant. */
export interface EvidenceCheck {
  readonly id: string;
  readonly advisory: boolean;
  /** The recorded verdict, or `null` if there is no row. */
  readonly verdict: string | null;
  readonly reason: string | null;
  readonly stale: ReadonlyArray<string>;
}

export interface EvidenceCheckResult {
  readonly invariants: ReadonlyArray<EvidenceCheck>;
  /** The ids of rows whose invariant is no longer declared. */
  readonly undeclared: ReadonlyArray<string>;
}

/** Compares the recorded `row` of `invariant` with the inputs that `readInputs` returns for it. */
export function checkEvidenceRow(
  { id, advisory = false }: Invariant,
  row: EvidenceRow | undefined,
  readInputs: (row: EvidenceRow) => EvidenceInputs,
): EvidenceCheck {
  if (row === undefined) return { id, advisory, verdict: null, reason: null, stale: ["it has no recorded evidence"] };
  return { id, advisory, verdict: row.verdict, reason: row.reason, stale: findStaleInputs(row, readInputs(row)) };
}

/**
 * Returns the files that the tests of `finding` depend on, or `undefined` if they may depend on any file. That includes
 * tests that use a generated file, which is absent from a new clone and may be derived from any other file.
 */
export function getKnownDependencies(
  { uses }: InvariantFinding,
  isGenerated: (file: string) => boolean,
): ReadonlyArray<string> | undefined {
  return uses?.some(isGenerated) ? undefined : uses;
}

/** Creates the row for `finding`, with a digest of each existing file among its source, configuration and `dependencies`. */
export function createEvidenceRow(
  { invariant, verdict, reason, symbol, file, mutants, tests }: InvariantFinding,
  { declaration, operators, configuration, getDigest }: EvidenceInputs,
  dependencies: ReadonlyArray<string>,
): EvidenceRow {
  const inputFiles = [...(file === undefined ? [] : [file]), ...configuration, ...dependencies].toSorted();
  const files = Object.fromEntries(
    inputFiles.flatMap((input) => (getDigest(input) ? [[input, getDigest(input)!]] : [])),
  );
  return {
    id: invariant.id,
    verdict,
    reason,
    symbol,
    file,
    mutants: mutants.length,
    tests,
    declaration,
    operators,
    files,
  };
}

/** Returns true if the recorded verdict is `killed` and none of its inputs has changed. */
export function hasPassingEvidence({ verdict, stale }: EvidenceCheck): boolean {
  return verdict === "killed" && stale.length === 0;
}
