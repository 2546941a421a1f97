import type { ForStatement, Node, SwitchCase } from "oxc-parser";
import { getInfixOperator } from "../ast/precedence.ts";
import { containsNode } from "../ast/traversal.ts";
import { findNextToken } from "../ast/tokens.ts";
import {
  type NodeChange,
  createConstantChange,
  type MutationOperator,
  createOtherChange,
  type NodeContext,
  replaceInNode,
  createSkipChange,
  createUnwrapChange,
} from "./operator.ts";
import { OPPOSITE_EQUALITY, createOperatorChange } from "./operator-tokens.ts";

const CONDITION_OPERATORS = new Set(["==", "!=", "===", "!==", "<", "<=", ">", ">=", "&&", "||"]);

export const mutateCondition: MutationOperator = (node, context) => {
  const parent = context.ancestors.at(-1)!;
  switch (parent.type) {
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      if (parent.test === node) return [createConstantChange("false")];
      break;
    case "IfStatement":
      if (parent.test === node) return [createConstantChange("true"), createConstantChange("false")];
  }
  if (node.type === "ForStatement" && node.test === null) return [createFalseLoopCondition(node, context)];
  if (node.type === "SwitchCase" && node.consequent.length > 0) return [createEmptyCase(node, context)];
  if (!CONDITION_OPERATORS.has(getInfixOperator(node) ?? "")) return [];
  // The opposite constant would determine the whole `&&` or `||` expression, which has its own mutants.
  if (getInfixOperator(parent) === "&&") return [createConstantChange("true")];
  if (getInfixOperator(parent) === "||") return [createConstantChange("false")];
  return [createConstantChange("true"), createConstantChange("false")];
};

function createFalseLoopCondition(node: ForStatement, context: NodeContext): NodeChange {
  const initEnd = node.init?.end ?? findNextToken(context.source, node.start + "for".length) + 1;
  const offset = findNextToken(context.source, initEnd) + 1;
  return createOtherChange(replaceInNode(node, offset, offset, " false", context));
}

function createEmptyCase(node: SwitchCase, { source }: NodeContext): NodeChange {
  const colonOffset = findNextToken(source, node.test?.end ?? node.start + "default".length);
  return createSkipChange(source.slice(node.start, colonOffset + 1));
}

export const mutateBlock: MutationOperator = (node, { ancestors }) => {
  if (node.type !== "BlockStatement" || node.body.every(isDirective)) return [];
  return hasInitializersAfterSuper(node, ancestors) ? [] : [createSkipChange("{}")];
};

function isDirective(node: Node): boolean {
  return node.type === "ExpressionStatement" && typeof node.directive === "string";
}

function isSuperCall(node: Node): boolean {
  return node.type === "CallExpression" && node.callee.type === "Super";
}

/** Returns true if `body` is a constructor's and compilers need its `super()` call to insert field initializers. */
function hasInitializersAfterSuper(body: Node, ancestors: ReadonlyArray<Node>): boolean {
  const [classBody, method] = ancestors.slice(-3);
  if (classBody?.type !== "ClassBody" || method?.type !== "MethodDefinition") return false;
  if (method.kind !== "constructor") return false;
  const hasInitializers =
    method.value.params.some((parameter) => parameter.type === "TSParameterProperty") ||
    classBody.body.some(
      (member) =>
        member.type === "PropertyDefinition" && member.value !== null && member.key.type !== "PrivateIdentifier",
    );
  return hasInitializers && containsNode(body, isSuperCall);
}

/** Returns true if `node` is a call statement other than `super()`, or throws a `new` expression. */
export function isDroppable(node: Node): boolean {
  if (node.type === "ThrowStatement") return node.argument.type === "NewExpression";
  return (
    node.type === "ExpressionStatement" && node.expression.type === "CallExpression" && !isSuperCall(node.expression)
  );
}

export const dropThrow: MutationOperator = (node) => (node.type === "ThrowStatement" ? [createSkipChange(";")] : []);

/**
 * Negates the condition of an `if` that returns or throws. If another operator produces the same negation, this returns
 * that operator's change, so that the two are deduplicated.
 */
export const negateGuard: MutationOperator = (node, context) => {
  const parent = context.ancestors.at(-1)!;
  if (parent.type !== "IfStatement" || parent.test !== node) return [];
  if (!exitsFunction(parent.consequent) && !exitsFunction(parent.alternate)) return [];
  if (node.type === "UnaryExpression" && node.operator === "!")
    return [createUnwrapChange(node, node.argument, context)];
  if (node.type === "BinaryExpression") {
    const [opposite] = OPPOSITE_EQUALITY[node.operator] ?? [];
    if (opposite !== undefined) return [createOperatorChange(node, opposite, context)];
  }
  return [{ edit: { kind: "negate" }, text: `!(${context.source.slice(node.start, node.end)})` }];
};

function exitsFunction(branch: Node | null): boolean {
  if (branch?.type === "BlockStatement") return branch.body.some(exitsFunction);
  return branch?.type === "ThrowStatement" || branch?.type === "ReturnStatement";
}
