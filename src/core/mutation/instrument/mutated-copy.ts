import type { Comment, Node } from "oxc-parser";
import type { Mutant } from "../model/mutant.ts";
import type { Span } from "../../text/spans.ts";
import { walkTree } from "../ast/traversal.ts";

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;

const ENDS_IN_SEMICOLON = new Set([
  "BreakStatement",
  "ContinueStatement",
  "DoWhileStatement",
  "ExportDefaultDeclaration",
  "ExpressionStatement",
  "PropertyDefinition",
  "ReturnStatement",
  "ThrowStatement",
  "TSTypeAliasDeclaration",
  "TSPropertySignature",
  "TSMethodSignature",
  "VariableDeclaration",
]);

/** Returns true if `node` relies on automatic semicolon insertion. */
export function lacksSemicolon(text: string, node: Node, parent: Node | undefined): boolean {
  const isInLoopHeader = parent?.type.startsWith("For") === true && "body" in parent && parent.body !== node;
  return ENDS_IN_SEMICOLON.has(node.type) && !isInLoopHeader && !";,".includes(text[node.end - 1]!);
}

/**
 * Returns the text of `host` with `mutant` applied, on one line so that later lines keep their numbers. The line breaks
 * are kept if one is part of a value and cannot be escaped.
 */
export function generateMutatedCopy(
  text: string,
  comments: ReadonlyArray<Comment>,
  host: Node,
  mutant: Mutant,
): string {
  const multilineCopy = text.slice(host.start, mutant.start) + mutant.replacement + text.slice(mutant.end, host.end);
  if (multilineCopy.search(LINE_BREAK) === -1) return multilineCopy;
  const change = trimUnchangedText(text, mutant);
  const edits: Array<Span & { text: string }> = comments
    .filter(({ start, end }) => start >= host.start && end <= host.end)
    .map(({ start, end }) => ({ start, end, text: " " }));
  let canFlatten = change.text.search(LINE_BREAK) === -1;
  walkTree(host, (node, ancestors) => {
    const hasLineBreak = (): boolean => text.slice(node.start, node.end).search(LINE_BREAK) !== -1;
    if (lacksSemicolon(text, node, ancestors.at(-1))) edits.push({ start: node.end, end: node.end, text: ";" });
    if (node.type === "TemplateElement" && hasLineBreak()) {
      if (ancestors.at(-2)?.type === "TaggedTemplateExpression" || node.value.raw.includes("\\")) canFlatten = false;
      const escaped = text.slice(node.start, node.end).replaceAll(/\r?\n/g, "\\n");
      edits.push({ start: node.start, end: node.end, text: escaped });
    }
    if ((node.type === "JSXText" || node.type === "Literal") && hasLineBreak()) canFlatten = false;
  });
  const outsideEdits = edits.filter(({ start, end }) => end <= change.start || start >= change.end);
  const overlapsChange = edits.some(
    (edit) => !outsideEdits.includes(edit) && (edit.start < change.start || edit.end > change.end),
  );
  if (!canFlatten || overlapsChange) return multilineCopy;
  let flattened = "";
  let offset = host.start;
  for (const edit of [change, ...outsideEdits].toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    flattened += text.slice(offset, edit.start) + edit.text;
    offset = edit.end;
  }
  return (flattened + text.slice(offset, host.end)).replaceAll(LINE_BREAK, " ");
}

/** Returns the mutant's change without the prefix and suffix that `replacement` shares with the original `text`. */
function trimUnchangedText(text: string, { start, end, replacement }: Mutant): Span & { text: string } {
  const maxLength = Math.min(end - start, replacement.length);
  let prefixLength = 0;
  while (prefixLength < maxLength && text[start + prefixLength] === replacement[prefixLength]) prefixLength++;
  let suffixLength = 0;
  while (prefixLength + suffixLength < maxLength && text[end - 1 - suffixLength] === replacement.at(-1 - suffixLength))
    suffixLength++;
  return {
    start: start + prefixLength,
    end: end - suffixLength,
    text: replacement.slice(prefixLength, replacement.length - suffixLength),
  };
}
