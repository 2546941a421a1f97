import type { Node } from "oxc-parser";

/** Returns the child nodes of `node` in source order. A shorthand `{ a }` yields both its key and its value. */
export function getChildren(node: Node): Node[] {
  const children: Node[] = [];
  for (const key in node) {
    const value: unknown = node[key as keyof Node];
    if (typeof value !== "object" || value === null) continue;
    if (Array.isArray(value)) {
      for (const item of value) if (isNode(item)) children.push(item);
    } else if (isNode(value)) children.push(value);
  }
  // Fields are in source order, except for the two lists of a template literal and a few TypeScript nodes.
  for (let i = 1; i < children.length; i++) {
    if (children[i]!.start < children[i - 1]!.start) return children.toSorted((a, b) => a.start - b.start);
  }
  return children;
}

/**
 * Calls `enter` on `root` and each descendant, in pre-order. If `enter` returns false, the node's descendants are
 * skipped. `ancestors` runs from `root` to the parent. The array is reused, so copy it to keep it.
 */
export function walkTree(root: Node, enter: (node: Node, ancestors: ReadonlyArray<Node>) => boolean | void): void {
  const ancestors: Node[] = [];
  const visitNode = (node: Node): void => {
    if (enter(node, ancestors) === false) return;
    ancestors.push(node);
    for (const child of getChildren(node)) visitNode(child);
    ancestors.pop();
  };
  visitNode(root);
}

function isNode(value: unknown): value is Node {
  return typeof (value as { type?: unknown } | null)?.type === "string";
}

/** Returns true if `root` or any descendant satisfies `predicate`. */
export function containsNode(root: Node, predicate: (node: Node) => boolean): boolean {
  return predicate(root) || getChildren(root).some((child) => containsNode(child, predicate));
}

const TYPE_WRAPPERS = [
  "TSAsExpression",
  "TSSatisfiesExpression",
  "TSNonNullExpression",
  "TSTypeAssertion",
  "TSInstantiationExpression",
] as const;
const TYPE_WRAPPER_SET = new Set<string>(TYPE_WRAPPERS);

/** Returns true if `node` is TypeScript syntax that compiles to just its `expression`. */
export function isTypeWrapper(node: Node): node is Extract<Node, { type: (typeof TYPE_WRAPPERS)[number] }> {
  return TYPE_WRAPPER_SET.has(node.type);
}

/** Returns the expression inside any casts, `satisfies` and `!` assertions of `node`. */
export function unwrapTypes(node: Node): Node {
  return isTypeWrapper(node) ? unwrapTypes(node.expression) : node;
}

/** Returns the text of an `expression` such as `a.b.c`, `this.#d` or `import.meta.url`, and undefined for any other. */
export function getDottedName(expression: Node): string | undefined {
  const node = unwrapTypes(expression);
  switch (node.type) {
    case "Identifier":
      return node.name;
    case "ThisExpression":
      return "this";
    case "MetaProperty":
      return `${node.meta.name}.${node.property.name}`;
    case "MemberExpression": {
      if (node.computed) return undefined;
      const object = getDottedName(node.object);
      return object && `${object}.${node.property.type === "PrivateIdentifier" ? "#" : ""}${node.property.name}`;
    }
    default:
      return undefined;
  }
}
