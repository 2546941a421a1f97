import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean } from "../../text/suggestions.ts";
import { getLineSpan } from "../../text/positions.ts";
import type { Span } from "../../text/spans.ts";
import type { ParsedSource } from "../planning/plan.ts";
import { listDeclarations, findSymbol, suggestSymbols } from "../ast/symbols.ts";

/** The part of a file that a target selects. */
export type TargetRange =
  | { readonly kind: "whole" }
  | {
      readonly kind: "lines";
      readonly first: number;
      readonly last: number;
      /** The column offsets in the first and last line. Set only for a StrykerJS range, which may exceed the file. */
      readonly columns?: readonly [startColumn: number, endColumn: number];
    }
  | { readonly kind: "symbol"; readonly name: string };

export const WHOLE_FILE: TargetRange = { kind: "whole" };

/** Splits `target` into a path and a `#symbol` or `:10-40` suffix. A position such as `:10:5` selects its line. */
export function parseTarget(target: string): { path: string; range: TargetRange } {
  const symbol = /^(.*?\.\w+)#(.+)$/.exec(target);
  if (symbol !== null) return { path: symbol[1]!, range: { kind: "symbol", name: symbol[2]! } };
  const lines = /^(.*?):(\d+)(?:-(\d+)|:\d+)?$/.exec(target);
  if (lines === null) return { path: target, range: WHOLE_FILE };
  return { path: lines[1]!, range: { kind: "lines", first: Number(lines[2]), last: Number(lines[3] ?? lines[2]) } };
}

/** Resolves `range` to spans of the source. Fails if its lines or symbol do not exist, or the symbol is ambiguous. */
export function resolveTargetRange(
  range: TargetRange,
  { file, text, program }: ParsedSource,
): Result.Result<ReadonlyArray<Span>, ProbeError> {
  if (range.kind === "whole") return Result.succeed([{ start: 0, end: text.length }]);
  if (range.kind === "lines") {
    const { first, last, columns } = range;
    const isValidRange = first >= 1 && first <= last;
    const span = isValidRange ? getLineSpan(text, first, last) : undefined;
    if (span !== undefined)
      return Result.succeed([columns ? narrowToColumns(span, getLineSpan(text, last, last), columns) : span]);
    if (isValidRange && columns) return Result.succeed([]);
    const lineCount = text.replace(/\n$/, "").split("\n").length;
    const cause = isValidRange
      ? `the file ends at line ${lineCount}`
      : "line numbers start at 1, and the first must not exceed the last";
    return Result.fail(
      new ProbeError({
        code: "no-match",
        message: `Cannot mutate ${file}:${first === last ? first : `${first}-${last}`}: ${cause}.`,
        next: `Specify a line range within the file, as in ${file}:1-${lineCount}.`,
      }),
    );
  }
  const fileDeclarations = listDeclarations(program);
  const matches = findSymbol(fileDeclarations, range.name);
  const symbols = [...new Set(matches.map(({ symbol }) => symbol))];
  if (symbols.length === 1) return Result.succeed(matches);
  const suggestions = symbols.length > 1 ? symbols : suggestSymbols(fileDeclarations, range.name);
  return Result.fail(
    new ProbeError({
      code: symbols.length > 1 ? "ambiguous-symbol" : "symbol-not-found",
      message: `Cannot mutate ${file}#${range.name}: ${symbols.length > 1 ? "several symbols have" : "no function, class, member or constant has"} that name.`,
      next: formatDidYouMean(suggestions) ?? `Run \`probe mutate ${file} --list\` to see its symbols.`,
    }),
  );
}

function narrowToColumns(
  { start, end }: Span,
  lastLine: Span | undefined,
  [startColumn, endColumn]: readonly [number, number],
): Span {
  return { start: start + startColumn, end: Math.min(end, (lastLine?.start ?? end) + endColumn) };
}
