import type { Comment, Program } from "oxc-parser";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { formatReplacement } from "./replacement-text.ts";
import { createAddressResolver, computeMutantId } from "./mutant-ids.ts";
import { createPositionFinder } from "../../text/positions.ts";
import { isLogging } from "../ast/logging.ts";
import type { Span } from "../../text/spans.ts";
import { isExcludedNode } from "../ast/excluded-nodes.ts";
import type { SelectedOperator } from "../operators/sets.ts";
import { walkTree } from "../ast/traversal.ts";

/** A source file with its syntax tree, as returned by `parse` and accepted by `planMutants`. */
export interface ParsedSource {
  /** The path of the file. It determines the language and is part of each mutant's id. */
  readonly file: string;
  /** The content of the file, including any byte order mark. */
  readonly text: string;
  /** The ESTree syntax tree. Its offsets are UTF-16 indexes into `text`. */
  readonly program: Program;
  /** The comments, in source order. */
  readonly comments: ReadonlyArray<Comment>;
}

export interface PlannedSource extends ParsedSource {
  /** Sorted by start offset, with outer nodes before inner nodes. */
  readonly plannedMutants: ReadonlyArray<PlannedMutant>;
}

/**
 * Plans the mutants that `operators` produce for the nodes of `parsed` that are entirely inside one of `spans`. No
 * mutant is a duplicate or equals the original, and ids do not depend on `operators` or `spans`.
 */
export function planSource(
  parsed: ParsedSource,
  operators: ReadonlyArray<SelectedOperator>,
  spans: ReadonlyArray<Span> = [{ start: 0, end: parsed.text.length }],
): PlannedSource {
  const { file, text: source, program } = parsed;
  const getPosition = createPositionFinder(source);
  const getAddress = createAddressResolver(file, source);
  const loggingOperators = operators.filter(({ mutatesLogging }) => mutatesLogging);
  const operatorsAtDepth = [operators];
  const mutantsById = new Map<string, PlannedMutant>();

  walkTree(program, (node, ancestors) => {
    if (node === program) return true;
    const { start, end } = node;
    if (!spans.some((span) => span.start < end && start < span.end)) return false;
    if (isExcludedNode(node, ancestors.at(-1)!)) return false;
    const activeOperators = isLogging(node) ? loggingOperators : operatorsAtDepth[ancestors.length - 1]!;
    operatorsAtDepth[ancestors.length] = activeOperators;
    if (!spans.some((span) => span.start <= start && end <= span.end)) return true;

    const context = { source, ancestors };
    for (const { name, mutate } of activeOperators) {
      for (const change of mutate(node, context)) {
        const address = getAddress(node, ancestors);
        const id = computeMutantId(address, change.edit);
        if (mutantsById.has(id) || change.text === source.slice(start, end)) continue;
        const mutant = {
          id,
          file,
          operator: name,
          start,
          end,
          replacement: formatReplacement(node, change, context),
          location: { start: getPosition(start), end: getPosition(end) },
          symbol: address.symbol,
        };
        mutantsById.set(id, { mutant, node, edit: change.edit });
      }
    }
    return true;
  });
  return { ...parsed, plannedMutants: [...mutantsById.values()] };
}
