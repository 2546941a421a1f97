import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { ProbeConfig } from "../../core/config/config.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import {
  findAnnotatedIds,
  type InvariantAnnotation,
  mergeInvariantDeclarations,
  type Invariant,
} from "../../core/invariant/declaration.ts";
import { isScript, isGeneratedSource, createProductCodeMatcher } from "../../core/project/source-files.ts";
import { tryFileOperation } from "../platform/file-operations.ts";
import { readPackageLayouts } from "../mutation/sources/package-layouts.ts";
import type { Project } from "../project/project.ts";

export interface DeclaredInvariants {
  readonly invariants: ReadonlyArray<Invariant>;
  /** The text of each product source file. */
  readonly sourceTexts: ReadonlyMap<string, string>;
}

/**
 * Reads the invariants from `config` and from `@invariant` comments. A file whose annotations all satisfy `isTrusted`
 * is not parsed, so its invariants have no `symbol`.
 */
export const readDeclaredInvariants = Effect.fn("readDeclaredInvariants")(function* (
  { cwd, files }: Project,
  config: ProbeConfig,
  isTrusted: (annotation: InvariantAnnotation) => boolean = () => false,
): Effect.fn.Return<DeclaredInvariants, ProbeError> {
  const sources = files.filter(isScript).filter(createProductCodeMatcher(readPackageLayouts(cwd, files)));
  const sourceEntries = yield* tryFileOperation("read the sources", () =>
    sources.map((file) => [file, readFileSync(join(cwd, file), "utf8")] as const),
  );
  const texts = new Map(sourceEntries.filter(([, text]) => !isGeneratedSource(text)));
  const annotations: InvariantAnnotation[] = [];
  for (const [file, text] of texts) {
    const unparsedAnnotations = text.includes("@invariant") ? findAnnotatedIds(text).map((id) => ({ id, file })) : [];
    annotations.push(
      ...(unparsedAnnotations.every(isTrusted) ? unparsedAnnotations : yield* parseAnnotations(cwd, file)),
    );
  }
  return {
    invariants: yield* Effect.fromResult(mergeInvariantDeclarations(config.invariants ?? [], annotations)),
    sourceTexts: texts,
  };
});

function parseAnnotations(cwd: string, file: string): Effect.Effect<InvariantAnnotation[], ProbeError> {
  const modules = Effect.promise(() =>
    Promise.all([import("../mutation/sources/load-sources.ts"), import("../../core/invariant/symbols.ts")]),
  );
  return Effect.flatMap(modules, ([{ loadSource }, { findAnnotations: annotationsIn }]) =>
    Effect.fromResult(Result.flatMap(loadSource(cwd, file), annotationsIn)),
  );
}
