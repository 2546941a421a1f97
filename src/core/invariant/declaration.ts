import * as Result from "effect/Result";
import { ProbeError } from "../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../text/suggestions.ts";

/**
 * An entry under `invariants` in `probe.config.json`. Without `symbol`, it extends the `@invariant` with the same id.
 */
export interface InvariantConfigEntry {
  readonly id: string;
  readonly symbol?: string;
  readonly file?: string;
  /** Restricts the run to these test files: paths, directories or globs. */
  readonly tests?: ReadonlyArray<string>;
  /** If true, the invariant is reported but never affects the exit code. */
  readonly advisory?: boolean;
}

/** An `@invariant` comment. `symbol` is set only if the file has been parsed. */
export interface InvariantAnnotation {
  readonly id: string;
  readonly file: string;
  readonly symbol?: string;
}

/** A rule, and the symbol that enforces it. `annotated` is true if an `@invariant` comment declares it. */
export interface Invariant extends InvariantConfigEntry {
  readonly annotated: boolean;
}

/** Returns the id after each `@invariant` in `text`. */
export function findAnnotatedIds(text: string): string[] {
  return Array.from(
    text.matchAll(/@invariant[\p{Zs}\t]+([\p{L}\p{N}_](?:[\p{L}\p{N}_.:/-]*[\p{L}\p{N}_])?)/gu),
    ([, id]) => id!,
  );
}

/**
 * Merges `entries` and `annotations`, with `entries` first. Fails on a duplicate id, or an entry that has no symbol.
 */
export function mergeInvariantDeclarations(
  entries: ReadonlyArray<InvariantConfigEntry>,
  annotations: ReadonlyArray<InvariantAnnotation>,
): Result.Result<Invariant[], ProbeError> {
  const declarations = [
    ...annotations.map(({ id, file }) => ({ id, file })),
    ...entries
      .filter(({ id, symbol }, index) => symbol !== undefined || entries.findIndex((other) => other.id === id) < index)
      .map(({ id }) => ({ id, file: "probe.config.json" })),
  ];
  const fileById = new Map<string, string>();
  for (const { id, file } of declarations) {
    if (fileById.has(id)) {
      return failInvalidInvariant(
        `"${id}" is declared twice, in ${fileById.get(id)} and in ${file}`,
        "Give each invariant a unique id.",
      );
    }
    fileById.set(id, file);
  }
  const orphan = entries.find(({ id }) => !fileById.has(id));
  if (orphan !== undefined) {
    const hint = formatDidYouMean(findClosestMatches(orphan.id, fileById.keys()).map((match) => `"${match}"`));
    const next = hint === undefined ? 'Give it a "symbol".' : `${hint} Otherwise give it a "symbol".`;
    return failInvalidInvariant(`"${orphan.id}" names no symbol, and no @invariant comment has that id`, next);
  }
  return Result.succeed([
    ...entries.filter(({ symbol }) => symbol !== undefined).map((entry) => ({ ...entry, annotated: false })),
    ...annotations.map((annotation) => ({
      ...entries.find(({ id }) => id === annotation.id),
      ...annotation,
      annotated: true,
    })),
  ]);
}

function failInvalidInvariant(cause: string, next: string): Result.Result<never, ProbeError> {
  return Result.fail(
    new ProbeError({ code: "invalid-invariant", message: `Cannot read the invariants: ${cause}`, next }),
  );
}

/** Returns the invariants with the given `ids`, or all of them if `ids` is empty. */
export function selectInvariants(
  invariants: ReadonlyArray<Invariant>,
  ids: ReadonlyArray<string>,
): Result.Result<Invariant[], ProbeError> {
  if (invariants.length === 0) {
    const message = "Cannot find any invariant: none is declared in this directory";
    return Result.fail(new ProbeError({ code: "no-invariants", message, next: DECLARATION_HINT }));
  }
  const declaredIds = invariants.map(({ id }) => id);
  const unknownId = ids.find((id) => !declaredIds.includes(id));
  if (unknownId === undefined)
    return Result.succeed(invariants.filter(({ id }) => ids.length === 0 || ids.includes(id)));
  const closestIds = findClosestMatches(unknownId, declaredIds);
  const idListHint = `The ids are ${declaredIds.slice(0, 20).join(", ")}.`;
  return Result.fail(
    new ProbeError({
      code: "unknown-invariant",
      message: `Cannot find the invariant "${unknownId}": nothing is declared with that id`,
      next: formatDidYouMean(closestIds) ?? idListHint,
    }),
  );
}

const DECLARATION_HINT =
  'Put /** @invariant some-id */ on a function, or list {"id", "symbol"} under "invariants" in probe.config.json.';
