import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import type { Node } from "oxc-parser";
import { createConstantChange, type MutationOperator } from "./operator.ts";

/** Each mutant repeats the whole pattern, and a longer pattern is almost certainly generated. */
const MAX_PATTERN_LENGTH = 10_000;

export const mutateRegex: MutationOperator = (node, { ancestors }) => {
  if (node.type !== "Literal") return [];
  if ("regex" in node) {
    const { pattern, flags } = node.regex;
    return mutatePattern(pattern, flags).map((mutated) => createConstantChange(`/${mutated || "(?:)"}/${flags}`));
  }
  const parent = ancestors.at(-1)!;
  if (parent.type !== "NewExpression" || parent.arguments[0] !== node) return [];
  if (parent.callee.type !== "Identifier" || parent.callee.name !== "RegExp") return [];
  return mutatePattern(getStringValue(node), getStringValue(parent.arguments[1])).map((mutated) =>
    createConstantChange(JSON.stringify(mutated)),
  );
};

function getStringValue(node: Node | undefined): string {
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : "";
}

/**
 * Returns each valid variant of `pattern` with one anchor or quantifier removed, or one class or lookaround negated.
 */
function mutatePattern(pattern: string, flags: string): string[] {
  const tree = pattern.length > MAX_PATTERN_LENGTH ? undefined : parsePattern(pattern, flags);
  if (tree === undefined) return [];
  const patterns: string[] = [];
  const addReplacement = (start: number, end: number, text: string): void => {
    patterns.push(pattern.slice(0, start) + text + pattern.slice(end));
  };
  visitRegExpAST(tree, {
    onAssertionEnter(node) {
      if (node.kind === "start" || node.kind === "end") addReplacement(node.start, node.end, "");
      if (node.kind !== "lookahead" && node.kind !== "lookbehind") return;
      const offset = node.start + (node.kind === "lookahead" ? "(?" : "(?<").length;
      addReplacement(offset, offset + 1, node.negate ? "=" : "!");
    },
    onQuantifierEnter: (node) => addReplacement(node.element.end, node.end, ""),
    onCharacterClassEnter: negateClass,
    onExpressionCharacterClassEnter: negateClass,
    onCharacterSetEnter(node) {
      if (node.kind === "any") return;
      const letter = node.raw[1]!;
      addReplacement(node.start + 1, node.start + 2, node.negate ? letter.toLowerCase() : letter.toUpperCase());
    },
  });
  return patterns.filter((mutated) => parsePattern(mutated, flags) !== undefined);

  function negateClass({ start, negate }: AST.CharacterClass | AST.ExpressionCharacterClass): void {
    addReplacement(start, start + (negate ? 2 : 1), negate ? "[" : "[^");
  }
}

function parsePattern(pattern: string, flags: string): AST.Pattern | undefined {
  const mode = { unicode: flags.includes("u"), unicodeSets: flags.includes("v") };
  try {
    return new RegExpParser().parsePattern(pattern, 0, pattern.length, mode);
  } catch {
    return undefined;
  }
}
