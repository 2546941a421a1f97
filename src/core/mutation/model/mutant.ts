import type { Position, Span } from "../../text/spans.ts";

/** One faulty version of one file. Writing `replacement` over the span gives exactly the mutated program. */
export interface Mutant extends Span {
  /** Unique in the project, and unchanged by edits elsewhere in the file. */
  readonly id: string;
  /** Relative to `cwd`, with `/`. */
  readonly file: string;
  readonly operator: string;
  readonly replacement: string;
  readonly location: { readonly start: Position; readonly end: Position };
  /** The nearest named declaration around it, such as `Cart.total`. Empty at the top level. */
  readonly symbol: string;
  /** Why it is not tested, if a comment or setting excludes it. */
  readonly ignored?: string;
}

/** Returns `source` with `mutant.replacement` in place of its span. */
export function applyMutant(source: string, mutant: Span & { readonly replacement: string }): string {
  return source.slice(0, mutant.start) + mutant.replacement + source.slice(mutant.end);
}
