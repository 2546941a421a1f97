// An oxlint plugin. Its rule `no-directory-cycle` keeps the imports between the directories of `src` acyclic.
import * as fs from "node:fs";
import * as path from "node:path";
import { parseSync } from "oxc-parser";

interface ImportNode {
  readonly source?: { readonly value?: unknown } | null;
}

interface RuleContext {
  readonly filename: string;
  readonly report: (problem: { readonly node: ImportNode; readonly message: string }) => void;
}

const sourceRoot = path.join(import.meta.dirname, "..", "src");

/** Returns the directory that `specifier` resolves to from `file`, unless it is the directory of `file`. */
function resolveImportedDirectory(file: string, specifier: unknown): string | undefined {
  if (typeof specifier !== "string" || !specifier.startsWith(".")) return undefined;
  const directory = path.dirname(path.resolve(path.dirname(file), specifier));
  return directory === path.dirname(file) ? undefined : directory;
}

function listSpecifiers(file: string): string[] {
  const text = fs.readFileSync(file, "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => text.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
}

/** The directories that each directory imports, type imports included. */
const importedDirectories = new Map<string, Set<string>>();
for (const name of fs.globSync("**/*.ts", { cwd: sourceRoot })) {
  const file = path.join(sourceRoot, name);
  const imported = importedDirectories.getOrInsert(path.dirname(file), new Set());
  for (const specifier of listSpecifiers(file)) {
    const directory = resolveImportedDirectory(file, specifier);
    if (directory !== undefined) imported.add(directory);
  }
}

/** Returns the shortest chain of imports from the directory `from` to the directory `to`, if there is one. */
function findImportChain(from: string, to: string): string[] | undefined {
  const chains = new Map([[from, [from]]]);
  for (const [directory, chain] of chains) {
    for (const next of importedDirectories.get(directory) ?? []) chains.getOrInsert(next, [...chain, next]);
  }
  return chains.get(to);
}

function createCycleRule(context: RuleContext): Record<string, (node: ImportNode) => void> {
  const { filename } = context;
  const checkImport = (node: ImportNode): void => {
    const imported = resolveImportedDirectory(filename, node.source?.value);
    const chain = imported && findImportChain(imported, path.dirname(filename));
    if (!chain) return;
    const cycle = [path.dirname(filename), ...chain].map((directory) => path.relative(sourceRoot, directory) || ".");
    context.report({ node, message: `Directories import each other: ${cycle.join(" -> ")}.` });
  };
  const nodeTypes = ["ImportDeclaration", "ImportExpression", "ExportNamedDeclaration", "ExportAllDeclaration"];
  return Object.fromEntries(nodeTypes.map((type) => [type, checkImport]));
}

export default { meta: { name: "probe" }, rules: { "no-directory-cycle": { create: createCycleRule } } };
