import type { Node } from "oxc-parser";
import { walkTree } from "../ast/traversal.ts";
import { isFunction, listVariableNames, type NodePath } from "./node-paths.ts";

/** For each name, the number of function-scoped declarations and of occurrences under a node. */
export interface IdentifierCounts {
  readonly declarations: ReadonlyMap<string, number>;
  readonly occurrences: ReadonlyMap<string, number>;
}

/** Counts the identifiers under `root`. For a function, its parameters count as declarations. */
export function countIdentifiers(root: Node): IdentifierCounts {
  const parameters = "params" in root ? (root.params as Node[]).flatMap(listVariableNames) : [];
  return {
    declarations: countNames([...parameters, ...listHoistedNames(root)]),
    occurrences: countNames(listVariableNames(root)),
  };
}

/**
 * Returns true if code outside the block or `case` at `path` uses a name that only it declares. A switch that skips the
 * block would keep that binding, unlike the rewritten file. `getScopeCounts` is a memoized `countIdentifiers`.
 */
export function hasEscapingDeclaration(path: NodePath, getScopeCounts: (scope: Node) => IdentifierCounts): boolean {
  const block = path.at(-1)!;
  const names = listHoistedNames(block);
  for (const statement of block.type === "SwitchCase" ? block.consequent : []) {
    if (statement.type === "ClassDeclaration") names.push(statement.id!.name);
    if (statement.type === "VariableDeclaration")
      names.push(...statement.declarations.flatMap(({ id }) => listVariableNames(id)));
  }
  if (names.length === 0) return false;
  const [blockCounts, scopeCounts] = [countIdentifiers(block), getScopeCounts(path.findLast(isFunction) ?? path[0]!)];
  const occursOutsideBlock = (kind: keyof IdentifierCounts, name: string): boolean =>
    (scopeCounts[kind].get(name) ?? 0) > (blockCounts[kind].get(name) ?? 0);
  return names.some((name) => occursOutsideBlock("occurrences", name) && !occursOutsideBlock("declarations", name));
}

function listHoistedNames(root: Node): string[] {
  const names: string[] = [];
  walkTree(root, (node) => {
    if (node === root) return true;
    if (node.type === "FunctionDeclaration" && node.id !== null) names.push(node.id.name);
    if (node.type === "VariableDeclaration" && node.kind === "var") {
      for (const { id } of node.declarations) names.push(...listVariableNames(id));
    }
    return !isFunction(node);
  });
  return names;
}

function countNames(names: ReadonlyArray<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
