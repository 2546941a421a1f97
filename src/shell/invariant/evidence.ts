import { statSync } from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeConfig } from "../../core/config/config.ts";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { type Invariant, selectInvariants } from "../../core/invariant/declaration.ts";
import {
  type EvidenceCheckResult,
  checkEvidenceRow,
  createEvidenceRow,
  serializeDeclaration,
  decodeEvidence,
  encodeEvidence,
  EVIDENCE_FILE,
  type EvidenceRow,
  getKnownDependencies,
  type EvidenceInputs,
} from "../../core/invariant/evidence.ts";
import type { InvariantFinding } from "../../core/invariant/finding.ts";
import { GUARDS_REVISION } from "../../core/mutation/operators/revision.ts";
import { createEvidenceFileReader, type EvidenceFileReader } from "./evidence-file-reader.ts";
import { tryFileOperation, readTextIfExists } from "../platform/file-operations.ts";
import { computeSha256 } from "../platform/hash.ts";
import type { Project } from "../project/project.ts";
import { writeAtomic } from "../platform/atomic-write.ts";
import { readDeclaredInvariants } from "./read-declarations.ts";

/** Reads the recorded rows. Returns an empty array if the evidence file does not exist. */
export function readEvidence(cwd: string): Effect.Effect<ReadonlyArray<EvidenceRow>, ProbeError> {
  const readText = tryFileOperation(`read ${EVIDENCE_FILE}`, () => readTextIfExists(path.join(cwd, EVIDENCE_FILE)));
  return Effect.flatMap(readText, (text) =>
    text === undefined ? Effect.succeed([]) : Effect.fromResult(decodeEvidence(text)),
  );
}

function readCurrentInputs(
  reader: EvidenceFileReader,
  { mutate }: ProbeConfig,
  invariant: Invariant,
  { file, tests }: Pick<EvidenceRow, "file" | "tests">,
): EvidenceInputs {
  return {
    declaration: computeSha256(serializeDeclaration(invariant, [mutate?.runner, mutate?.command])).slice(0, 32),
    operators: computeSha256(GUARDS_REVISION).slice(0, 32),
    getDigest: reader.getDigest,
    configuration: reader.findConfigurationFiles([file ?? "package.json", ...tests]),
  };
}

/** Compares the recorded row of each invariant in `ids` (all, if empty) with the current files. Runs no project code. */
export const checkEvidence = Effect.fn("checkEvidence")(function* (
  project: Project,
  config: ProbeConfig,
  ids: ReadonlyArray<string>,
): Effect.fn.Return<EvidenceCheckResult, ProbeError> {
  const rowsById = new Map((yield* readEvidence(project.cwd)).map((row) => [row.id, row]));
  const { invariants } = yield* readDeclaredInvariants(
    project,
    config,
    ({ id, file }) => rowsById.get(id)?.file === file,
  );
  const selected = yield* Effect.fromResult(selectInvariants(invariants, ids));
  const reader = createEvidenceFileReader(project);
  const checks = yield* tryFileOperation("read the files that the evidence depends on", () =>
    selected.map((invariant) =>
      checkEvidenceRow(invariant, rowsById.get(invariant.id), (row) =>
        readCurrentInputs(reader, config, invariant, row),
      ),
    ),
  );
  const declaredIds = new Set(invariants.map(({ id }) => id));
  return { invariants: checks, undeclared: [...rowsById.keys()].filter((id) => !declaredIds.has(id)) };
});

/**
 * Records `findings`, and keeps the existing rows of the other `declared` invariants. Fails if an input file was
 * modified after `beganMs`, the start of the run, because the verdict may then apply to its previous content.
 */
export const writeEvidence = Effect.fn("writeEvidence")(function* (
  project: Project,
  config: ProbeConfig,
  findings: ReadonlyArray<InvariantFinding>,
  { declared, beganMs }: { readonly declared: ReadonlyArray<string>; readonly beganMs: number },
): Effect.fn.Return<void, ProbeError> {
  const reader = createEvidenceFileReader(project);
  const listAllInputs = yield* Effect.cached(reader.listAllInputs);
  const isGenerated = (file: string): boolean => reader.isIgnored(file) && reader.getDigest(file) !== undefined;
  const rows: EvidenceRow[] = [];
  for (const finding of findings) {
    const { invariant } = finding;
    const inputs = readCurrentInputs(reader, config, invariant, finding);
    const dependencies = getKnownDependencies(finding, isGenerated) ?? (yield* listAllInputs);
    rows.push(
      yield* tryFileOperation(`read the files that "${invariant.id}" depends on`, () =>
        createEvidenceRow(finding, inputs, dependencies),
      ),
    );
  }
  const isModifiedDuringRun = (file: string): boolean => {
    const { mtimeMs } = statSync(path.resolve(project.cwd, file));
    return mtimeMs > beganMs && mtimeMs <= Date.now();
  };
  const modifiedFile = new Set(rows.flatMap(({ files }) => Object.keys(files))).values().find(isModifiedDuringRun);
  if (modifiedFile !== undefined) {
    const message = `Cannot record the evidence: ${modifiedFile} changed while the tests ran`;
    return yield* new ProbeError({ code: "edited-meanwhile", message, next: "Run it again." });
  }
  const previousRows = rows.length < declared.length ? yield* readEvidence(project.cwd) : [];
  yield* writeAtomic(path.join(project.cwd, EVIDENCE_FILE), encodeEvidence(previousRows, rows, declared));
});
