import type { Node } from "oxc-parser";
import type { Span } from "../../text/spans.ts";
import { isTypeWrapper, walkTree, unwrapTypes } from "../ast/traversal.ts";

/** The nodes from the program down to a node, inclusive. */
export type NodePath = ReadonlyArray<Node>;

export function isFunction(node: Node): boolean {
  return node.type.includes("Function") && !node.type.startsWith("TS");
}

/** Returns the last node of `path` including its type wrappers, the parent of that, and the path to the parent. */
function skipTypeWrappers(path: NodePath): readonly [Node, Node, NodePath] {
  let index = path.length - 1;
  while (isTypeWrapper(path[index - 1]!)) index--;
  return [path[index]!, path[index - 1]!, path.slice(0, index)];
}

/**
 * Returns the path to the smallest expression or statement around `span` that a conditional can replace. A reference
 * cannot be replaced: it would lose its `this` binding, its short-circuiting or its role as an assignment target.
 */
export function findSwitchHost(path: NodePath, span: Span): NodePath | undefined {
  for (let length = path.length; length > 1; length--) {
    const candidate = path.slice(0, length);
    const node = path[length - 1]!;
    if (node.start > span.start || node.end < span.end) continue;
    if (node.type.endsWith("Statement")) return path[length - 2]!.type === "LabeledStatement" ? undefined : candidate;
    if (isReplaceableValue(candidate)) return candidate;
  }
  return undefined;
}

function isReplaceableValue(path: NodePath): boolean {
  const inner = unwrapTypes(path.at(-1)!);
  if (inner.type === "Identifier") return isCondition(path);
  if (!/Expression$|Literal$|^JSXElement$|^JSXFragment$/.test(inner.type)) return false;
  const [node, parent] = skipTypeWrappers(path);
  if (parent.type === "JSXAttribute" && inner.type === "Literal") return false;
  if (parent.type === "ChainExpression" || parent.type === "MethodDefinition") return false;
  if (parent.type === "TaggedTemplateExpression" && parent.quasi === node) return false;
  if ("key" in parent && parent.key === node && !("computed" in parent && parent.computed)) return false;
  const isChainLink = ("object" in parent && parent.object === node) || ("callee" in parent && parent.callee === node);
  if (isChainLink && isInOptionalChain(inner)) return false;
  if (inner.type !== "MemberExpression" && inner.type !== "ChainExpression") return true;
  if (parent.type === "CallExpression") return parent.callee !== node;
  if (parent.type === "UnaryExpression") return parent.operator !== "delete";
  if (/^(Assignment|ForIn|ForOf)/.test(parent.type)) return !("left" in parent && parent.left === node);
  return !/^(Update|TaggedTemplate)Expression$|Pattern$|^RestElement$/.test(parent.type);
}

function isInOptionalChain(node: Node): boolean {
  if (isTypeWrapper(node)) return isInOptionalChain(node.expression);
  if (node.type === "MemberExpression") return node.optional || isInOptionalChain(node.object);
  return node.type === "CallExpression" && (node.optional || isInOptionalChain(node.callee));
}

/** Returns true if only the truthiness of the expression at `path` is used. */
export function isCondition(path: NodePath): boolean {
  const [node, parent, parentPath] = skipTypeWrappers(path);
  if (parent.type === "LogicalExpression") return parent.operator !== "??" && isCondition(parentPath);
  if (parent.type === "UnaryExpression") return parent.operator === "!";
  return parent.type !== "SwitchCase" && "test" in parent && parent.test === node;
}

/** Returns the inferred name of the anonymous function at `path`: "" if it has none, undefined if it is computed. */
export function getInferredName(path: NodePath): string | undefined {
  const [node, parent] = skipTypeWrappers(path);
  if (parent.type === "ExportDefaultDeclaration") return "default";
  if ("key" in parent && "value" in parent && parent.value === node) {
    if (parent.key.type === "Literal") return String(parent.key.value);
    if (("computed" in parent && parent.computed) || !("name" in parent.key)) return undefined;
    return (parent.key.type === "PrivateIdentifier" ? "#" : "") + (parent.key.name as string);
  }
  const isAssigned = parent.type === "AssignmentExpression" || parent.type === "AssignmentPattern";
  const target = parent.type === "VariableDeclarator" ? parent.id : isAssigned ? parent.left : undefined;
  return target?.type === "Identifier" ? target.name : "";
}

/** Returns the name of each variable occurrence under `root`, including duplicates. */
export function listVariableNames(root: Node): string[] {
  const names: string[] = [];
  walkTree(root, (node, ancestors) => {
    if (node.type === "Identifier" && !isPropertyName(node, ancestors.at(-1))) names.push(node.name);
  });
  return names;
}

/** Returns true if the identifier `node` is a property name and not a variable. */
export function isPropertyName(node: Node, parent: Node | undefined): boolean {
  if (parent === undefined || !("computed" in parent) || parent.computed) return false;
  if ("shorthand" in parent && parent.shorthand) return false;
  return ("property" in parent && parent.property === node) || ("key" in parent && parent.key === node);
}
