import type { PlannedMutant } from "../model/planned-mutant.ts";
import type { NodePath } from "./node-paths.ts";
import { WrapLayer, mentionsLastIndex, SWITCH_GLOBAL } from "./text-patch.ts";
import { type IndexedMutant, type InstrumentationContext, wrapExpression } from "./switches.ts";

/**
 * Makes the recording track the uses of the regular expression literal at `path`. `mutants` are those of the literal,
 * and must all be switched with `made`.
 */
export function instrumentRegex(
  context: InstrumentationContext,
  path: NodePath,
  mutants: ReadonlyArray<IndexedMutant>,
): void {
  const { start, end } = path.at(-1)!;
  const variants = [
    context.text.slice(start, end),
    ...mutants.map(({ edit }) => (edit.kind === "constant" ? edit.text : "")),
  ];
  const observation = `[[${mutants.map(({ index }) => index).join()}],()=>[${variants.join()}]]`;
  wrapExpression(
    context,
    path,
    WrapLayer.operator,
    `(${SWITCH_GLOBAL}.regex(`,
    `,${SWITCH_GLOBAL}.looking&&${observation}))`,
  );
}

/**
 * Returns a predicate for the mutants that `instrumentRegex` can track. If `text` mentions `lastIndex` there are none:
 * tracking would be abandoned at run time, and tracking the reads of its constants is more precise.
 */
export function createRegexMutantFilter(text: string): (planned: PlannedMutant) => boolean {
  const usesLastIndex = mentionsLastIndex(text);
  return ({ mutant, node }) => !usesLastIndex && mutant.operator === "Regex" && "regex" in node;
}
