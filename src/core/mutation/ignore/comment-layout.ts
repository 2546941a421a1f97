import type { Node } from "oxc-parser";
import type { Span } from "../../text/spans.ts";
import type { ParsedSource } from "../planning/plan.ts";
import { walkTree } from "../ast/traversal.ts";

/** The positions of a file's code relative to its comments. */
export interface CommentLayout {
  /** The source text, with comments and `jsxCommentBraces` replaced by spaces. */
  readonly code: string;
  /** The outermost node that starts at each offset. Nodes inside types, imports and decorators are omitted. */
  readonly nodesByOffset: ReadonlyMap<number, Node>;
  /** The JSX expression containers that contain only comments. */
  readonly jsxCommentBraces: ReadonlyArray<Span>;
}

const OPAQUE_NODE_TYPES = /^(ImportDeclaration|Decorator|TS(TypeAnnotation|(Interface|TypeAlias|Enum)Declaration))$/;

export function computeCommentLayout({ text, program, comments }: ParsedSource): CommentLayout {
  const codeUnits = text.split("");
  const blankSpan = ({ start, end }: Span): void => {
    for (let position = start; position < end; position++) if (codeUnits[position] !== "\n") codeUnits[position] = " ";
  };
  const jsxCommentBraces: Span[] = [];
  const nodesByOffset = new Map<number, Node>();
  walkTree(program, (node) => {
    if (node.type === "JSXExpressionContainer" && node.expression.type === "JSXEmptyExpression")
      jsxCommentBraces.push(node);
    if (node !== program && node.type !== "TemplateElement" && !nodesByOffset.has(node.start))
      nodesByOffset.set(node.start, node);
    return !OPAQUE_NODE_TYPES.test(node.type);
  });
  [...comments, ...jsxCommentBraces].forEach(blankSpan);
  return { code: codeUnits.join(""), nodesByOffset, jsxCommentBraces };
}

/** Returns the offset of the first code at or after `offset`, or the length of the file. */
export function findNextCodeOffset({ code }: CommentLayout, offset: number): number {
  const whitespace = /\s*/y;
  whitespace.lastIndex = offset;
  return offset + whitespace.exec(code)![0].length;
}

/** Returns the node that starts at the first code after `offset`, skipping opening parentheses. */
export function findNextNode(layout: CommentLayout, offset: number): Node | undefined {
  const position = findNextCodeOffset(layout, offset);
  return (
    layout.nodesByOffset.get(position) ??
    (layout.code[position] === "(" ? findNextNode(layout, position + 1) : undefined)
  );
}

/**
 * Returns the whole lines that the `probe-ignore` `comment` covers: its own line if it follows code, and otherwise the
 * lines of the next statement, member or expression. For a control-flow statement, only the header is covered.
 */
export function getCoveredLines(layout: CommentLayout, comment: Span): Span {
  const { code } = layout;
  const expandToLines = (from: number, to: number): Span => ({
    start: code.lastIndexOf("\n", from) + 1,
    end: code.indexOf("\n", to) + 1 || code.length,
  });
  const commentLine = expandToLines(comment.start, comment.start);
  if (code.slice(commentLine.start, comment.start).trim() !== "") return commentLine;
  const nextOffset = findNextCodeOffset(layout, comment.end);
  const node = findNextNode(layout, nextOffset);
  return expandToLines(nextOffset, node === undefined ? nextOffset : getHeaderEnd(node));
}

function getHeaderEnd(node: Node): number {
  const getEndBeforeBody = (body: Node, header: Node): number =>
    body.type === "BlockStatement" ? body.start : header.end;
  switch (node.type) {
    case "IfStatement":
      return getEndBeforeBody(node.consequent, node.test);
    case "WhileStatement":
      return getEndBeforeBody(node.body, node.test);
    case "ForInStatement":
    case "ForOfStatement":
      return getEndBeforeBody(node.body, node.right);
    case "ForStatement":
      return getEndBeforeBody(node.body, node.update ?? node.test ?? node.init ?? node.body);
    case "SwitchStatement":
      return node.discriminant.end;
    case "LabeledStatement":
      return getHeaderEnd(node.body);
    case "SwitchCase":
    case "TryStatement":
    case "DoWhileStatement":
      return node.start;
    default:
      return node.end;
  }
}
