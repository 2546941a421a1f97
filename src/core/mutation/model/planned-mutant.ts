import type { Node } from "oxc-parser";
import type { Mutant } from "./mutant.ts";

/** What a mutant does to its node, which tells the instrumenter how to put it behind a switch. */
export type MutationEdit =
  /** An expression is replaced by `text`, which contains none of its parts: `true`, `""`, `{}`, `() => undefined`. */
  | { readonly kind: "constant"; readonly text: string }
  /** A binary, logical, unary, update or assignment expression keeps its operands under another operator. */
  | { readonly kind: "operator"; readonly operator: string }
  /** An expression's truth is inverted: `c` to `!(c)`, and `!c` to `c` is `unwrap`. */
  | { readonly kind: "negate" }
  /** An expression is replaced by one of its own parts: `!c` to `c`, `a.trim()` to `a`. */
  | { readonly kind: "unwrap"; readonly part: Node }
  /** A member or call expression loses its own `?.`. */
  | { readonly kind: "required" }
  /** A block, or the body of a `case`, loses its statements; or one statement is dropped. */
  | { readonly kind: "skip" }
  /** No change. It only reports whether the start of a file or function is executed. */
  | { readonly kind: "canary" }
  /** Any other change of an expression. */
  | { readonly kind: "other" };

/** A mutant with its node in the syntax tree. */
export interface PlannedMutant {
  readonly mutant: Mutant;
  /** The node that `edit` applies to. The mutant's span equals or encloses this node's. */
  readonly node: Node;
  readonly edit: MutationEdit;
}

/** A mutant with the unmutated text of its file. */
export interface SourcedMutant {
  readonly mutant: Mutant;
  readonly text: string;
}

/** Lists the mutants of `sources` in order. The position in this list is the mutant's index in a warm run. */
export function listSourcedMutants(
  sources: ReadonlyArray<{ readonly text: string; readonly plannedMutants: ReadonlyArray<PlannedMutant> }>,
): SourcedMutant[] {
  return sources.flatMap(({ text, plannedMutants }) => plannedMutants.map(({ mutant }) => ({ mutant, text })));
}
