import type { Node, Program } from "oxc-parser";
import { findClosestMatches } from "../../text/suggestions.ts";
import type { Span } from "../../text/spans.ts";
import { isTypeLevel } from "./excluded-nodes.ts";
import { getDottedName, walkTree, unwrapTypes } from "./traversal.ts";

/** A named declaration. Several can share a symbol: a getter and its setter, or the blocks of a namespace. */
export interface SymbolDeclaration extends Span {
  /** The name, qualified by those of the enclosing declarations: `Cart.total`. */
  readonly symbol: string;
  readonly node: Node;
}

const FUNCTION_EXPRESSIONS = new Set(["FunctionExpression", "ArrowFunctionExpression", "ClassExpression"]);

/**
 * Returns the name that `node` declares, if it is a function, a class, a namespace, a class member, a module-level
 * variable, or a variable, property or assignment whose value contains functions.
 */
export function getDeclaredName(node: Node, ancestors: ReadonlyArray<Node>): string | undefined {
  switch (node.type) {
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return node.id?.name ?? "default";
    case "FunctionExpression":
    case "ClassExpression": {
      const parentIndex = ancestors.findLastIndex((ancestor) => unwrapTypes(ancestor) === ancestor);
      const isNamedByParent = getDeclaredName(ancestors[parentIndex]!, ancestors.slice(0, parentIndex)) !== undefined;
      return isNamedByParent ? undefined : node.id?.name;
    }
    case "ExportDefaultDeclaration":
      return FUNCTION_EXPRESSIONS.has(unwrapTypes(node.declaration).type) ? "default" : undefined;
    case "TSModuleDeclaration":
      return getNamespaceName(node.id);
    case "MethodDefinition":
    case "PropertyDefinition":
    case "AccessorProperty":
      return getKeyName(node);
    case "Property":
      return containsFunctions(node.value) ? getKeyName(node) : undefined;
    case "VariableDeclarator":
      if (node.id.type !== "Identifier" || node.init === null) return undefined;
      return containsFunctions(node.init) || isModuleLevel(ancestors) ? node.id.name : undefined;
    case "AssignmentExpression":
      return containsFunctions(node.right) ? getAssignedName(node.left) : undefined;
    default:
      return undefined;
  }
}

/** Returns every named declaration of `program`, in source order. */
export function listDeclarations(program: Program): SymbolDeclaration[] {
  const found: SymbolDeclaration[] = [];
  const symbols = [""];
  walkTree(program, (node, ancestors) => {
    if (isTypeLevel(node)) return false;
    const outerSymbol = symbols[ancestors.length]!;
    const name = getDeclaredName(node, ancestors);
    const symbol = name === undefined ? outerSymbol : qualifySymbol(outerSymbol, name);
    symbols[ancestors.length + 1] = symbol;
    if (name !== undefined) found.push({ symbol, start: node.start, end: node.end, node });
    return true;
  });
  return found;
}

/** Returns the `candidates` whose symbol equals `name`, or else those that end in it (`Cart.total` for `total`). */
export function findSymbol<D extends SymbolDeclaration>(candidates: ReadonlyArray<D>, name: string): D[] {
  const requested = name.replace(".prototype.", ".");
  const exactMatches = candidates.filter(({ symbol }) => symbol === requested);
  return exactMatches.length > 0 ? exactMatches : candidates.filter(({ symbol }) => symbol.endsWith(`.${requested}`));
}

/** Returns the symbols of `candidates` that are similar to `name`, as a whole or in their last segment. */
export function suggestSymbols(candidates: ReadonlyArray<SymbolDeclaration>, name: string): string[] {
  const symbols = [...new Set(candidates.map(({ symbol }) => symbol))];
  const suggestions = findClosestMatches(name, symbols);
  if (suggestions.length > 0) return suggestions;
  const getLastSegment = (symbol: string): string => symbol.slice(symbol.lastIndexOf(".") + 1);
  const segments = findClosestMatches(getLastSegment(name), symbols.map(getLastSegment));
  return symbols.filter((symbol) => segments.includes(getLastSegment(symbol))).slice(0, 3);
}

/** Returns the symbol of a declaration called `name` inside `outerSymbol`, which is empty at the top level. */
export function qualifySymbol(outerSymbol: string, name: string): string {
  return outerSymbol === "" ? name : `${outerSymbol}.${name}`;
}

function containsFunctions(value: Node): boolean {
  const node = unwrapTypes(value);
  if (node.type !== "ObjectExpression") return FUNCTION_EXPRESSIONS.has(node.type);
  return node.properties.some((property) => property.type === "Property" && containsFunctions(property.value));
}

function isModuleLevel(ancestors: ReadonlyArray<Node>): boolean {
  const type = ancestors.at(-2)?.type;
  return type === "Program" || type === "TSModuleBlock" || type === "ExportNamedDeclaration";
}

function getKeyName({ key, computed }: { readonly key: Node; readonly computed: boolean }): string | undefined {
  if (key.type === "Literal") return String(key.value);
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  const name = getDottedName(key);
  return computed && name !== undefined ? `[${name}]` : name;
}

function getNamespaceName(id: Node): string | undefined {
  return id.type === "TSQualifiedName" ? `${getNamespaceName(id.left)}.${id.right.name}` : getDottedName(id);
}

/** `Cart.prototype.total` declares `Cart.total`, and `exports.total` declares `total`. */
function getAssignedName(target: Node): string | undefined {
  const name = getDottedName(target)?.replace(/^(module\.exports|exports|this)(\.|$)|\.prototype(?=\.|$)/g, "");
  return name === "" ? undefined : name;
}
