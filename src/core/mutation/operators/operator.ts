import type { Node } from "oxc-parser";
import type { MutationEdit } from "../model/planned-mutant.ts";

/** The context of a node: the text of its file, and its ancestors from the program down to its parent. */
export interface NodeContext {
  readonly source: string;
  readonly ancestors: ReadonlyArray<Node>;
}

/** One mutation of a node. `text` is the node's new text, before `formatReplacement` adapts it to its context. */
export interface NodeChange {
  readonly edit: MutationEdit;
  readonly text: string;
}

/** Returns the changes that an operator makes to `node`. For most nodes there are none. */
export type MutationOperator = (node: Node, context: NodeContext) => ReadonlyArray<NodeChange>;

/** Replaces an expression with `text`, which contains none of its subexpressions. */
export function createConstantChange(text: string): NodeChange {
  return { edit: { kind: "constant", text }, text };
}

/** Replaces a statement, block or `case` with `text`, which is a no-op. */
export function createSkipChange(text: string): NodeChange {
  return { edit: { kind: "skip" }, text };
}

/** A change of no specific kind. A node may have at most one, because the mutant id does not depend on `text`. */
export function createOtherChange(text: string): NodeChange {
  return { edit: { kind: "other" }, text };
}

/**
 * Replaces `node` with `part`, its first or last operand, which keeps its parentheses unless an `if` or loop has some.
 */
export function createUnwrapChange(node: Node, part: Node, { source, ancestors }: NodeContext): NodeChange {
  const text = source.slice(part.start, part.end);
  const hasParenthesizedParent = /^(If|While|DoWhile)Statement$/.test(ancestors.at(-1)!.type);
  const omitsParentheses = hasParenthesizedParent || part.start === node.start || part.end === node.end;
  return { edit: { kind: "unwrap", part }, text: omitsParentheses ? text : `(${text})` };
}

/** Returns the text of `node` with the file offsets from `start` to `end` replaced by `text`. */
export function replaceInNode(node: Node, start: number, end: number, text: string, { source }: NodeContext): string {
  return source.slice(node.start, start) + text + source.slice(end, node.end);
}
