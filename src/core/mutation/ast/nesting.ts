import type { Node } from "oxc-parser";
import { getChildren } from "./traversal.ts";

/** The maximum depth of a syntax tree. Every traversal is recursive, in probe and in the user's compiler. */
export const MAX_NESTING_DEPTH = 1000;

/** Returns a node more than `MAX_NESTING_DEPTH` levels below `root`, if there is one. It does not recurse. */
export function findTooDeepNode(root: Node): Node | undefined {
  let level = [root];
  for (let depth = 0; depth <= MAX_NESTING_DEPTH && level.length > 0; depth++) level = level.flatMap(getChildren);
  return level[0];
}

const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\S/g;
const OPENING_BRACKETS = new Set("([{");
const CLOSING_BRACKETS = new Set(")]}");
const STATEMENT_BOUNDARIES = new Set([";", ",", "const", "let", "var", "case", "export", "import", "return"]);

/**
 * Estimates the depth of the syntax tree of `text` without parsing it: returns the maximum number of tokens in
 * unfinished statements, and the offset where it occurs. Stops as soon as `MAX_NESTING_DEPTH` is exceeded. A token
 * rarely adds a level to the tree, and never more than a few.
 */
export function estimateNestingDepth(text: string): { readonly depth: number; readonly offset: number } {
  const deepest = { depth: 0, offset: 0 };
  const stack: Array<readonly [depth: number, baseDepth: number]> = [];
  let depth = 0;
  let baseDepth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (OPENING_BRACKETS.has(token)) {
      stack.push([++depth, baseDepth]);
      baseDepth = depth;
    } else if (CLOSING_BRACKETS.has(token)) [depth, baseDepth] = stack.pop() ?? [depth, baseDepth];
    else if (STATEMENT_BOUNDARIES.has(token)) depth = baseDepth;
    else {
      depth++;
      // An `else` branch continues past a semicolon, and a type argument list past a comma.
      if (token === "else" || token === "<") baseDepth++;
    }
    if (depth > deepest.depth) [deepest.depth, deepest.offset] = [depth, index];
    if (depth > MAX_NESTING_DEPTH) break;
  }
  return deepest;
}
