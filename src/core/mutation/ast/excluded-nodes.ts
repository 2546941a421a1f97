import type { Node } from "oxc-parser";
import { getDottedName, unwrapTypes } from "./traversal.ts";

/** The TypeScript nodes that contain runtime code. All others are types, or enums, which compilers inline. */
const TYPESCRIPT_RUNTIME_NODES = new Set([
  "TSAsExpression",
  "TSSatisfiesExpression",
  "TSTypeAssertion",
  "TSNonNullExpression",
  "TSInstantiationExpression",
  "TSModuleDeclaration",
  "TSModuleBlock",
  "TSParameterProperty",
  "TSExportAssignment",
]);

const MODULE_SYNTAX = new Set(["ImportDeclaration", "ExportAllDeclaration", "ExportSpecifier", "ImportAttribute"]);

/** Functions whose literal arguments a bundler reads before the code runs. */
const MODULE_RESOLVERS = /^(require(\.(resolve|context))?|import\.meta\.(glob|globEager|resolve|hot\.accept))$/;

/** Calls that a test runner hoists to the top of the file. */
const HOISTED_CALLS = /^(vi|jest)\.(mock|unmock|hoisted)$/;

const LITERAL_TYPES = new Set(["Literal", "TemplateLiteral", "ArrayExpression", "ObjectExpression"]);

/** Returns true if `node` is a type, an enum or an ambient (`declare`) declaration. */
export function isTypeLevel(node: Node): boolean {
  if ("declare" in node && node.declare === true) return true;
  return node.type.startsWith("TS") && !TYPESCRIPT_RUNTIME_NODES.has(node.type);
}

/** Returns true if `node` and its descendants must not be mutated, because build tools read them statically. */
export function isExcludedNode(node: Node, parent: Node): boolean {
  if (isTypeLevel(node) || node.type === "Decorator" || MODULE_SYNTAX.has(node.type)) return true;
  if (node.type === "IfStatement") return getDottedName(node.test) === "import.meta.vitest";
  if (node.type === "ExpressionStatement") return isCallTo(node.expression, HOISTED_CALLS);
  if (node.type === "CallExpression") return isCallTo(node, HOISTED_CALLS);
  return LITERAL_TYPES.has(unwrapTypes(node).type) && isReadByTools(node, parent);
}

function isReadByTools(literal: Node, parent: Node): boolean {
  switch (parent.type) {
    case "ImportExpression":
    case "ExportNamedDeclaration":
    case "TSModuleDeclaration":
      return true;
    case "CallExpression":
      return isCallTo(parent, MODULE_RESOLVERS);
    case "NewExpression": {
      const base = parent.arguments[1];
      return getDottedName(parent.callee) === "URL" && base !== undefined && getDottedName(base) === "import.meta.url";
    }
    default:
      return "key" in parent && parent.key === literal && !("computed" in parent && parent.computed);
  }
}

function isCallTo(node: Node, calleePattern: RegExp): boolean {
  return node.type === "CallExpression" && calleePattern.test(getDottedName(node.callee) ?? "");
}
