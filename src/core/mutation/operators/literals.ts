import type { Node } from "oxc-parser";
import { createConstantChange, type MutationOperator, createOtherChange, createUnwrapChange } from "./operator.ts";

/** The content for an empty string or array. It equals StrykerJS's, so that both tools reach the same verdicts. */
const PLACEHOLDER_TEXT = "Stryker was here";

export const mutateArray: MutationOperator = (node) => {
  if (node.type === "ArrayExpression")
    return [createConstantChange(node.elements.length > 0 ? "[]" : `["${PLACEHOLDER_TEXT}"]`)];
  if (node.type !== "CallExpression" && node.type !== "NewExpression") return [];
  if (node.callee.type !== "Identifier" || node.callee.name !== "Array") return [];
  const callee = node.type === "NewExpression" ? "new Array" : "Array";
  return [createOtherChange(callee + (node.arguments.length > 0 ? "()" : "([])"))];
};

export const mutateObject: MutationOperator = (node) =>
  node.type === "ObjectExpression" && node.properties.length > 0 ? [createConstantChange("{}")] : [];

export const mutateArrowFunction: MutationOperator = (node) => {
  if (node.type !== "ArrowFunctionExpression" || node.body.type === "BlockStatement") return [];
  return node.body.type === "Identifier" && node.body.name === "undefined"
    ? []
    : [createConstantChange("() => undefined")];
};

const flipBoolean: MutationOperator = (node) =>
  node.type === "Literal" && typeof node.value === "boolean" ? [createConstantChange(String(!node.value))] : [];

export const mutateBoolean: MutationOperator = (node, context) =>
  node.type === "UnaryExpression" && node.operator === "!"
    ? [createUnwrapChange(node, node.argument, context)]
    : flipBoolean(node, context);

export const mutateString: MutationOperator = (node, { ancestors }) => {
  if (node.type === "TemplateLiteral")
    return [createConstantChange(node.end - node.start === 2 ? `\`${PLACEHOLDER_TEXT}!\`` : "``")];
  if (node.type !== "Literal" || typeof node.value !== "string" || isNameOrLabel(node, ancestors.at(-1)!)) return [];
  return [createConstantChange(node.value === "" ? `"${PLACEHOLDER_TEXT}!"` : '""')];
};

/** Returns true if the string literal `node` is a name or a label and not a value. */
function isNameOrLabel(node: Node, parent: Node): boolean {
  switch (parent.type) {
    case "JSXAttribute":
    case "ExpressionStatement":
    case "ExportDefaultDeclaration":
      return true;
    case "Property":
    case "PropertyDefinition":
      return parent.key === node;
    case "CallExpression":
      return parent.callee.type === "Identifier" && parent.callee.name === "Symbol";
    default:
      return false;
  }
}

/** Increments a number or flips a boolean. A minus sign is part of its number, so `-1` becomes `0`. */
export const shiftConstant: MutationOperator = (node, context) => {
  const value = getNumericValue(node);
  if (value === undefined) return flipBoolean(node, context);
  const parent = context.ancestors.at(-1)!;
  if (parent.type === "UnaryExpression" && (parent.operator === "void" || getNumericValue(parent) !== undefined))
    return [];
  if (typeof value === "bigint") return [createConstantChange(`${value + 1n}n`)];
  const incremented = Number.isInteger(value) ? value + 1 : Number((value + 1).toPrecision(15));
  return incremented === value ? [] : [createConstantChange(String(incremented))];
};

function getNumericValue(node: Node): number | bigint | undefined {
  const isNegative = node.type === "UnaryExpression" && node.operator === "-";
  const literal = isNegative ? node.argument : node;
  if (literal.type !== "Literal") return undefined;
  if (typeof literal.value !== "number" && typeof literal.value !== "bigint") return undefined;
  return isNegative ? -literal.value : literal.value;
}
