import type { Node } from "oxc-parser";

const OPERATORS_BY_ASCENDING_PRECEDENCE = [
  ["??"],
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!=", "===", "!=="],
  ["<", "<=", ">", ">=", "in", "instanceof"],
  ["<<", ">>", ">>>"],
  ["+", "-"],
  ["*", "/", "%"],
  ["**"],
];
const PRECEDENCE = new Map(
  OPERATORS_BY_ASCENDING_PRECEDENCE.flatMap((operators, precedence) =>
    operators.map((operator) => [operator, precedence] as const),
  ),
);

/** Returns the operator of `node` if it is a binary or logical expression. */
export function getInfixOperator(node: Node): string | undefined {
  return node.type === "BinaryExpression" || node.type === "LogicalExpression" ? node.operator : undefined;
}

/** Returns true if an expression with the operator `inner` needs parentheses as the `side` operand of `outer`. */
export function needsParentheses(inner: string | undefined, outer: string, side: "left" | "right"): boolean {
  if (inner === undefined) return false;
  if (outer === "??" && (inner === "&&" || inner === "||")) return true;
  const difference = PRECEDENCE.get(inner)! - PRECEDENCE.get(outer)!;
  return difference < 0 || (difference === 0 && side === "right");
}
