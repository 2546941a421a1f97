import type { Node } from "oxc-parser";
import type { NodeChange, NodeContext } from "../operators/operator.ts";
import { getInfixOperator, needsParentheses } from "../ast/precedence.ts";
import { getChildren } from "../ast/traversal.ts";
import { getTokenSeparator, findNextToken } from "../ast/tokens.ts";

/** Text that parses as a block or declaration at the start of a statement, an arrow body or a default export. */
const DECLARATION_START = /^(\{|(async\s+)?function\b|class\b|let\s*\[)/;

/** Text that continues the previous statement if that has no semicolon. */
const CONTINUATION_START = /^[([`+\-/<]/;

/**
 * Returns the replacement text for `node`: `change.text` with the parentheses, semicolons and spaces that are needed
 * for the rest of the file to parse as before.
 */
export function formatReplacement(node: Node, change: NodeChange, context: NodeContext): string {
  if (change.edit.kind === "skip") return change.text;
  const { source } = context;
  let text = requiresParentheses(node, change, context) ? `(${change.text})` : change.text;
  const startsWithContinuation = text[0] !== source[node.start] && CONTINUATION_START.test(text);
  if (startsWithContinuation && followsUnterminatedStatement(node, context)) text = `;${text}`;
  if (endsUnterminatedStatement(node, context)) text = `${text};`;
  const nextCharacter = source.charAt(node.end);
  // An identifier directly after a regular expression would parse as its flags.
  const trailingSpace = getTokenSeparator(text.endsWith("/") ? "g" : text, nextCharacter);
  return getTokenSeparator(source.charAt(node.start - 1), text) + text + trailingSpace;
}

function requiresParentheses(node: Node, { edit, text }: NodeChange, { ancestors }: NodeContext): boolean {
  const parent = ancestors.at(-1)!;
  if (edit.kind === "operator") {
    const outerOperator = getInfixOperator(parent);
    if (outerOperator === undefined || getInfixOperator(node) === undefined) return false;
    if (node.start === parent.start) return needsParentheses(edit.operator, outerOperator, "left");
    return node.end === parent.end && needsParentheses(edit.operator, outerOperator, "right");
  }
  if (edit.kind === "unwrap") return DECLARATION_START.test(text) && startsStatementOrBody(node, ancestors);
  return (
    edit.kind === "constant" && /^\d/.test(text) && parent.type === "MemberExpression" && parent.start === node.start
  );
}

function startsStatementOrBody(node: Node, ancestors: ReadonlyArray<Node>): boolean {
  return ancestors.some(
    (ancestor) =>
      (ancestor.type === "ExpressionStatement" && ancestor.start === node.start) ||
      (ancestor.type === "ArrowFunctionExpression" && ancestor.body.start === node.start) ||
      (ancestor.type === "ExportDefaultDeclaration" && ancestor.declaration.start === node.start),
  );
}

const STATEMENT_LISTS = new Set(["Program", "BlockStatement", "StaticBlock", "SwitchCase", "TSModuleBlock"]);

/** Returns true if `node` starts a statement and the previous statement does not end with a semicolon. */
function followsUnterminatedStatement(node: Node, { source, ancestors }: NodeContext): boolean {
  const index = ancestors.findLastIndex((ancestor) => ancestor.type === "ExpressionStatement");
  const [list, statement] = [ancestors[index - 1], ancestors[index]];
  if (statement?.start !== node.start || list === undefined || !STATEMENT_LISTS.has(list.type)) return false;
  const siblings = list.type === "SwitchCase" ? list.consequent : getChildren(list);
  const previous = siblings.findLast((sibling) => sibling.end <= node.start);
  return previous !== undefined && source[previous.end - 1] !== ";";
}

/** Returns true if `node` ends a statement only because its last token cannot be continued, as in `i++`. */
function endsUnterminatedStatement(node: Node, { source, ancestors }: NodeContext): boolean {
  if (node.type === "ForStatement") return false;
  const statement = ancestors.findLast((ancestor) => /(Statement|Declaration|Definition)$/.test(ancestor.type));
  return statement?.end === node.end && CONTINUATION_START.test(source.charAt(findNextToken(source, node.end)));
}
