import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import type { ParsedSource } from "../../core/mutation/planning/plan.ts";

/**
 * Parses JavaScript or TypeScript for `planMutants`.
 *
 * @param file A path whose extension selects the language, and which the mutants refer to. The file is not read.
 * @param text The source text.
 * @returns The text with its syntax tree and comments. Fails with `unparsable-source` for a syntax error.
 */
export function parse(file: string, text: string): Effect.Effect<ParsedSource, ProbeError> {
  return Effect.gen(function* () {
    const { parseSource } = yield* Effect.promise(() => import("../mutation/sources/parse.ts"));
    const parsed = parseSource(file, text);
    if (!("error" in parsed)) return { file, text, ...parsed };
    const { line, column, message, next } = parsed.error;
    return yield* new ProbeError({
      code: "unparsable-source",
      message: `Cannot parse ${file}:${line}:${column}: ${message}`,
      next: next ?? "Correct the text, or give the file the extension of its language.",
    });
  });
}
