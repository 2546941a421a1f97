import type { CallExpression } from "oxc-parser";
import { findNextToken } from "../ast/tokens.ts";
import { type MutationOperator, createOtherChange, replaceInNode, createUnwrapChange } from "./operator.ts";

/** Methods whose call is replaced by its receiver. */
const REMOVABLE_METHODS = new Set(["charAt", "filter", "reverse", "slice", "sort", "substr", "substring", "trim"]);

const OPPOSITE_METHOD_PAIRS = [
  ["startsWith", "endsWith"],
  ["some", "every"],
  ["min", "max"],
  ["toLowerCase", "toUpperCase"],
  ["toLocaleLowerCase", "toLocaleUpperCase"],
  ["trimStart", "trimEnd"],
  ["setDate", "setTime"],
  ["setFullYear", "setMonth"],
  ["setHours", "setMinutes"],
  ["setSeconds", "setMilliseconds"],
  ["setUTCFullYear", "setUTCMonth"],
  ["setUTCHours", "setUTCMinutes"],
  ["setUTCSeconds", "setUTCMilliseconds"],
] as const;

const OPPOSITE_METHODS = new Map<string, string>([
  ...OPPOSITE_METHOD_PAIRS,
  ...OPPOSITE_METHOD_PAIRS.map(([a, b]) => [b, a] as const),
  ["setUTCDate", "setTime"],
]);

export const mutateMethodCall: MutationOperator = (node, context) => {
  if (node.type !== "CallExpression") return [];
  const callee = node.callee.type === "ChainExpression" ? node.callee.expression : node.callee;
  if (callee.type !== "MemberExpression" || callee.computed || callee.property.type !== "Identifier") return [];
  const { name, start, end } = callee.property;
  const opposite = OPPOSITE_METHODS.get(name);
  if (opposite !== undefined) return [createOtherChange(replaceInNode(node, start, end, opposite, context))];
  // Neither `super` alone nor `delete name` parses.
  const parent = context.ancestors.findLast((ancestor) => ancestor.type !== "ChainExpression")!;
  const isDeleteOperand = parent.type === "UnaryExpression" && parent.operator === "delete";
  return REMOVABLE_METHODS.has(name) && callee.object.type !== "Super" && !isDeleteOperand
    ? [createUnwrapChange(node, callee.object, context)]
    : [];
};

/** Returns the method name that `mutateMethodCall` substitutes for that of `callee`, if any. */
export function getOppositeMethod({ callee }: CallExpression): string | undefined {
  const isNamedMethod = callee.type === "MemberExpression" && !callee.computed;
  return isNamedMethod ? OPPOSITE_METHODS.get(callee.property.name) : undefined;
}

export const mutateOptionalChaining: MutationOperator = (node, context) => {
  if ((node.type !== "MemberExpression" && node.type !== "CallExpression") || !node.optional) return [];
  const base = node.type === "MemberExpression" ? node.object : node.callee;
  const offset = context.source.indexOf("?.", findNextToken(context.source, base.end));
  // The first dot after digits would be a decimal point.
  const dot = base.type === "Literal" && typeof base.value === "number" ? " ." : ".";
  const access = node.type === "MemberExpression" && !node.computed ? dot : "";
  return [{ edit: { kind: "required" }, text: replaceInNode(node, offset, offset + 2, access, context) }];
};
