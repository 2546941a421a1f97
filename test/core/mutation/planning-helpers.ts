import * as Result from "effect/Result";
import type { Node } from "oxc-parser";
import type { PlannedMutant } from "../../../src/core/mutation/model/planned-mutant.ts";
import { applyMutant } from "../../../src/core/mutation/model/mutant.ts";
import type { Span } from "../../../src/core/text/spans.ts";
import { selectOperators } from "../../../src/core/mutation/operators/sets.ts";
import { type ParsedSource, type PlannedSource, planSource } from "../../../src/core/mutation/planning/plan.ts";
import { parseSource } from "../../../src/shell/mutation/sources/parse.ts";

export function parseText(text: string, file = "a.ts"): ParsedSource {
  const result = parseSource(file, text);
  if ("error" in result) throw new Error(`${result.error.message} in:\n${text}`);
  return { file, text, ...result };
}

/** Plans the mutants of `text`. `operators` is a comma-separated list such as `guards,Regex`. */
export function planText(text: string, operators = "all", file = "a.ts", spans?: ReadonlyArray<Span>): PlannedSource {
  return planSource(parseText(text, file), Result.getOrThrow(selectOperators(operators.split(","))), spans);
}

/** Returns `text` with each of its mutants applied, in order. */
export function listMutatedTexts(text: string, operators = "all", file = "a.ts"): string[] {
  return planText(text, operators, file).plannedMutants.map(({ mutant }) => applyMutant(text, mutant));
}

const POSITION_KEYS = new Set(["start", "end", "raw", "sourceType", "directive"]);

/** Serializes `root` without positions and empty statements, after applying the edit of `planned`, if given. */
export function serializeTree(root: Node, planned?: PlannedMutant): string {
  return JSON.stringify(root, (key, original) => {
    if (POSITION_KEYS.has(key)) return undefined;
    const normalizeNode = (value: Node): unknown => {
      const node = planned !== undefined && value === planned.node ? applyEdit(planned) : value;
      return node?.type === "ChainExpression" ? normalizeNode(node.expression) : node;
    };
    if (typeof original === "bigint") return `${original}n`;
    if (!Array.isArray(original)) return normalizeNode(original);
    return original.filter(
      (item) => item?.type !== "EmptyStatement" && !(item === planned?.node && isDropped(planned!)),
    );
  });
}

function isDropped(planned: PlannedMutant): boolean {
  return applyEdit(planned).type === "EmptyStatement";
}

/** Returns the node that results from applying `edit` to `node`. */
function applyEdit({ node, edit, mutant }: PlannedMutant): Node {
  switch (edit.kind) {
    case "constant":
      return parseExpression(edit.text, mutant.file);
    case "operator":
      return { ...node, operator: edit.operator } as Node;
    case "negate":
      return { ...parseExpression("!x", mutant.file), argument: { ...node } } as Node;
    case "unwrap":
      return edit.part;
    case "required":
      return { ...node, optional: false } as Node;
    case "skip":
      if (node.type === "SwitchCase") return { ...node, consequent: [] };
      return node.type === "BlockStatement" ? { ...node, body: [] } : { type: "EmptyStatement", start: 0, end: 0 };
    case "canary":
    case "other":
      throw new Error(`Cannot derive a tree for ${mutant.replacement} from an edit of kind "${edit.kind}".`);
  }
}

function parseExpression(text: string, file: string): Node {
  return (parseText(`(${text})`, file).program.body[0] as { expression: Node }).expression;
}
