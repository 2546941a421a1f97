import type { Node } from "oxc-parser";
import { getInfixOperator, needsParentheses } from "../ast/precedence.ts";
import { getTokenSeparator, findNextToken } from "../ast/tokens.ts";
import { type NodeChange, type MutationOperator, type NodeContext, createUnwrapChange } from "./operator.ts";

type OperatorExpression = Extract<
  Node,
  {
    type: "BinaryExpression" | "LogicalExpression" | "AssignmentExpression" | "UnaryExpression" | "UpdateExpression";
  }
>;

/** Maps an operator to its replacements. */
export type OperatorReplacements = Readonly<Partial<Record<string, ReadonlyArray<string>>>>;

/** Creates a mutation operator that applies `replacements` to the expressions of the node type `type`. */
function createSwapOperator(type: OperatorExpression["type"], replacements: OperatorReplacements): MutationOperator {
  return (node, context) => {
    if (node.type !== type) return [];
    return (replacements[node.operator] ?? []).map((operator) => createOperatorChange(node, operator, context));
  };
}

/** Replaces the operator of `node` with `operator`, adding parentheses to preserve the grouping of its operands. */
export function createOperatorChange(node: OperatorExpression, operator: string, { source }: NodeContext): NodeChange {
  const offset = getOperatorOffset(node, source);
  let before = source.slice(node.start, offset);
  let after = source.slice(offset + node.operator.length, node.end);
  if (node.type === "BinaryExpression" || node.type === "LogicalExpression") {
    const { left, right } = node;
    if (left.start === node.start && needsParentheses(getInfixOperator(left), operator, "left")) {
      before = `(${source.slice(left.start, left.end)})${source.slice(left.end, offset)}`;
    }
    if (right.end === node.end && needsParentheses(getInfixOperator(right), operator, "right")) {
      after = `${source.slice(offset + node.operator.length, right.start)}(${source.slice(right.start, right.end)})`;
    }
  }
  const text = before + getTokenSeparator(before, operator) + operator + getTokenSeparator(operator, after) + after;
  return { edit: { kind: "operator", operator }, text };
}

function getOperatorOffset(node: OperatorExpression, source: string): number {
  if ("left" in node) return findNextToken(source, node.left.end);
  return node.prefix ? node.start : node.end - node.operator.length;
}

function isStringLiteral(node: Node): boolean {
  return node.type === "TemplateLiteral" || (node.type === "Literal" && typeof node.value === "string");
}

const swapArithmetic = createSwapOperator("BinaryExpression", {
  "+": ["-"],
  "-": ["+"],
  "*": ["/"],
  "/": ["*"],
  "%": ["*"],
});

/** Skips an operator next to a string literal, because that is a concatenation. */
export const mutateArithmetic: MutationOperator = (node, context) => {
  if (node.type !== "BinaryExpression") return [];
  const leftOperand = node.left.type === "BinaryExpression" ? node.left.right : node.left;
  return isStringLiteral(leftOperand) || isStringLiteral(node.right) ? [] : swapArithmetic(node, context);
};

const swapNumericAssignment = createSwapOperator("AssignmentExpression", {
  "+=": ["-="],
  "-=": ["+="],
  "*=": ["/="],
  "/=": ["*="],
  "%=": ["*="],
  "<<=": [">>="],
  ">>=": ["<<="],
  ">>>=": [">>="],
  "&=": ["|="],
  "|=": ["&="],
  "^=": ["&="],
});
const swapLogicalAssignment = createSwapOperator("AssignmentExpression", {
  "&&=": ["||="],
  "||=": ["&&="],
  "??=": ["&&="],
});

export const mutateAssignment: MutationOperator = (node, context) => {
  if (node.type !== "AssignmentExpression") return [];
  return [
    ...swapLogicalAssignment(node, context),
    ...(isStringLiteral(node.right) ? [] : swapNumericAssignment(node, context)),
  ];
};

export const mutateBitwise = createSwapOperator("BinaryExpression", {
  "&": ["|"],
  "|": ["&"],
  "^": ["&"],
  "<<": [">>"],
  ">>": ["<<"],
  ">>>": [">>"],
});

export const mutateLogical = createSwapOperator("LogicalExpression", { "&&": ["||"], "||": ["&&"], "??": ["&&"] });

/** Maps each equality operator to its negation. */
export const OPPOSITE_EQUALITY: OperatorReplacements = { "===": ["!=="], "!==": ["==="], "==": ["!="], "!=": ["=="] };

export const flipComparison = createSwapOperator("BinaryExpression", {
  "<": [">="],
  ">=": ["<"],
  ">": ["<="],
  "<=": [">"],
  ...OPPOSITE_EQUALITY,
});

export const shiftBoundary = createSwapOperator("BinaryExpression", {
  "<": ["<="],
  "<=": ["<"],
  ">": [">="],
  ">=": [">"],
});

export const mutateEquality: MutationOperator = (node, context) =>
  node.type === "BinaryExpression" ? [...shiftBoundary(node, context), ...flipComparison(node, context)] : [];

const swapSign = createSwapOperator("UnaryExpression", { "+": ["-"], "-": ["+"] });

export const mutateUnary: MutationOperator = (node, context) =>
  node.type === "UnaryExpression" && node.operator === "~"
    ? [createUnwrapChange(node, node.argument, context)]
    : swapSign(node, context);

export const mutateUpdate = createSwapOperator("UpdateExpression", { "++": ["--"], "--": ["++"] });
