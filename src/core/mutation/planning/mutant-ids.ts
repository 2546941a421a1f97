import type { Node } from "oxc-parser";
import type { MutationEdit } from "../model/planned-mutant.ts";
import { isTypeLevel } from "../ast/excluded-nodes.ts";
import { getDeclaredName, qualifySymbol } from "../ast/symbols.ts";
import { getChildren, walkTree } from "../ast/traversal.ts";

/** The identity of a node, which edits elsewhere in the file do not change. */
export interface NodeAddress {
  readonly symbol: string;
  /** Unique among all nodes of a project. */
  readonly key: string;
}

/** The keys of the scopes in which identical statements (`body`) and expressions (`statement`) are numbered. */
interface KeyScope {
  readonly body: string;
  readonly statement: string;
}

/**
 * Returns a function that resolves a node of `file` to its address. The key consists of the file, the enclosing named
 * declarations, the normalized prefixes of the node's statement and of the node, and an occurrence number. It therefore
 * changes only if that statement changes, or an identical statement is inserted earlier in the function.
 */
export function createAddressResolver(
  file: string,
  source: string,
): (node: Node, ancestors: ReadonlyArray<Node>) => NodeAddress {
  const addresses = new Map<Node, NodeAddress>();

  /** Assigns addresses to the descendants of `declaration`, without entering nested declarations. */
  const assignAddresses = (declaration: Node, outerAncestors: ReadonlyArray<Node>): void => {
    const { symbol, key: declarationKey } = addresses.get(declaration) ?? { symbol: "", key: file };
    const counts = new Map<string, number>();
    const path = [...outerAncestors];
    const keyScopes: KeyScope[] = [{ body: declarationKey, statement: declarationKey }];
    walkTree(declaration, (node, { length: depth }) => {
      path.length = outerAncestors.length + depth;
      if (node !== declaration) {
        if (isTypeLevel(node)) return false;
        const keyScope = keyScopes[depth - 1]!;
        const name = getDeclaredName(node, path);
        const parentKey = name !== undefined || isStatement(node) ? keyScope.body : keyScope.statement;
        const label = `${parentKey}\n${name ?? `${node.type} ${getNormalizedPrefix(node, source)}`}`;
        const count = counts.get(label) ?? 0;
        counts.set(label, count + 1);
        const key = `${label}\n${count}`;
        addresses.set(node, { symbol: name === undefined ? symbol : qualifySymbol(symbol, name), key });
        if (name !== undefined) return false;
        keyScopes[depth] = getChildKeyScope(node, key, keyScope);
      }
      path.push(node);
      return true;
    });
  };

  return (node, ancestors) => {
    if (!addresses.has(node)) {
      // The last ancestor with an address is a declaration whose descendants have none yet.
      const path = [...ancestors, node];
      for (let i = 1; i < path.length; i++)
        if (!addresses.has(path[i]!)) assignAddresses(path[i - 1]!, path.slice(0, i - 1));
    }
    return addresses.get(node)!;
  };
}

/** Returns the id of the mutant that applies `edit` at the address `key`: nine base-36 digits. */
export function computeMutantId({ key }: NodeAddress, edit: MutationEdit): string {
  const detail = edit.kind === "constant" ? edit.text : edit.kind === "operator" ? edit.operator : "";
  return computeHash(`${key}\n${edit.kind} ${detail}`);
}

function isStatement({ type }: Node): boolean {
  return (
    type === "SwitchCase" || type === "VariableDeclaration" || (type.endsWith("Statement") && type !== "BlockStatement")
  );
}

/** An anonymous function is identified by its enclosing statement, and a property is treated as a statement. */
function getChildKeyScope(node: Node, key: string, keyScope: KeyScope): KeyScope {
  if (isStatement(node) || node.type === "Property") return { body: keyScope.body, statement: key };
  const isFunction = node.type === "FunctionExpression" || node.type === "ArrowFunctionExpression";
  return isFunction ? { body: keyScope.statement, statement: keyScope.statement } : keyScope;
}

const MAX_PREFIX_LENGTH = 80;

/** Returns the start of the text of `node`, without the whitespace, quotes and separators that formatters change. */
function getNormalizedPrefix(node: Node, source: string): string {
  if (node.type === "Identifier") return node.name;
  const isStatementNode = isStatement(node);
  const end = isStatementNode ? getHeaderEnd(node) : node.type === "Property" ? node.key.end : node.end;
  let prefix = "";
  for (let offset = node.start; offset < end && prefix.length < MAX_PREFIX_LENGTH; offset++) {
    const character = source[offset]!;
    if (character === "{" && !isStatementNode) break;
    if (character > " " && !";,'\"".includes(character)) prefix += character;
  }
  return prefix;
}

/** Returns the start of the first statement or body inside `node`, or `node.end` if there is none. */
function getHeaderEnd(node: Node): number {
  if (node.type === "SwitchCase") return node.test?.end ?? node.start;
  if (node.type === "IfStatement") return getHeaderEnd(node.test);
  for (const child of getChildren(node)) {
    if (child.type === "SwitchCase" || child.type === "ClassBody" || child.type.endsWith("Statement"))
      return child.start;
    const end = getHeaderEnd(child);
    if (end < child.end) return end;
  }
  return node.end;
}

/** Two multiplicative hashes, truncated to 46 bits. With 100,000 mutants, the collision probability is 1 in 14,000. */
function computeHash(text: string): string {
  let a = 0x811c9dc5;
  let b = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    const codeUnit = text.charCodeAt(i);
    a = Math.imul(a ^ codeUnit, 0x85ebca6b);
    a ^= a >>> 15;
    b = Math.imul(b ^ codeUnit, 0xc2b2ae35);
    b ^= b >>> 13;
  }
  const high = Math.imul(a ^ (b >>> 16), 0x27d4eb2f) >>> 18;
  return (high * 2 ** 32 + (b >>> 0)).toString(36).padStart(9, "0");
}
