import type { CallExpression, Node } from "oxc-parser";
import { isTypeWrapper } from "../ast/traversal.ts";
import { PURE_METHODS, SWITCH_GLOBAL } from "./text-patch.ts";

/** Longer expressions are not copied, because the total size of nested copies grows quadratically. */
const MAX_EXPRESSION_LENGTH = 240;

/**
 * Returns code that evaluates `node` without side effects, or undefined if that is not possible. The code throws where
 * the original would run a getter, a proxy trap or an object's `valueOf`.
 */
export function generateSafeRead(node: Node): string | undefined {
  if (node.end - node.start > MAX_EXPRESSION_LENGTH) return undefined;
  if (isTypeWrapper(node) || node.type === "ChainExpression") return generateSafeRead(node.expression);
  switch (node.type) {
    case "Identifier":
      return node.name === "arguments" ? undefined : node.name;
    case "ThisExpression":
      return "this";
    case "Literal":
      return "regex" in node || node.raw?.includes("\n") ? undefined : `(${node.raw})`;
    case "MemberExpression": {
      const key = node.property.type === "Identifier" ? JSON.stringify(node.property.name) : undefined;
      const reader = node.optional ? "maybe" : "member";
      return interpolateIfDefined`${SWITCH_GLOBAL}.${reader}(${generateSafeRead(node.object)},${node.computed ? generatePrimitiveRead(node.property) : key})`;
    }
    case "CallExpression":
      return generateSafeCall(node);
    case "UnaryExpression":
      if (node.operator === "delete") return undefined;
      return interpolateIfDefined`(${node.operator} ${/^[-+~]$/.test(node.operator) ? generatePrimitiveRead(node.argument) : generateSafeRead(node.argument)})`;
    case "LogicalExpression":
      return interpolateIfDefined`(${generateSafeRead(node.left)}${node.operator}${generateSafeRead(node.right)})`;
    case "BinaryExpression": {
      if (node.operator === "in" || node.operator === "instanceof") return undefined;
      const isNullCheck = /^[!=]=$/.test(node.operator) && node.right.type === "Literal" && node.right.raw === "null";
      const generateOperand =
        node.operator === "===" || node.operator === "!==" || isNullCheck ? generateSafeRead : generatePrimitiveRead;
      return interpolateIfDefined`(${generateOperand(node.left)} ${node.operator} ${generateOperand(node.right)})`;
    }
    default:
      return undefined;
  }
}

/** Like `generateSafeRead`, for a value that will be coerced to a primitive. */
export function generatePrimitiveRead(node: Node): string | undefined {
  return interpolateIfDefined`${SWITCH_GLOBAL}.primitive(${generateSafeRead(node)})`;
}

/**
 * Like `generateSafeRead`, for the method call `node`. `methodName` replaces the name of the method. At run time, only
 * a few pure built-in methods are allowed.
 */
export function generateSafeCall(node: CallExpression, methodName?: string): string | undefined {
  const { callee } = node;
  if (node.optional || callee.type !== "MemberExpression" || callee.optional || callee.computed) return undefined;
  const name = methodName ?? callee.property.name;
  if (!PURE_METHODS.has(name) || callee.property.type !== "Identifier") return undefined;
  const values = [callee.object, ...node.arguments].map(generateSafeRead);
  return values.includes(undefined) ? undefined : `${SWITCH_GLOBAL}.call("${name}",${values.join()})`;
}

/** A template tag that returns undefined if any of `parts` is undefined. */
export function interpolateIfDefined(
  strings: TemplateStringsArray,
  ...parts: Array<string | undefined>
): string | undefined {
  return parts.includes(undefined) ? undefined : String.raw(strings, ...parts);
}
