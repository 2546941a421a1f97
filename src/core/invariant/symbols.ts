import * as Result from "effect/Result";
import type { Node } from "oxc-parser";
import { ProbeError } from "../errors/probe-error.ts";
import { createPositionFinder } from "../text/positions.ts";
import { isTypeLevel } from "../mutation/ast/excluded-nodes.ts";
import type { ParsedSource } from "../mutation/planning/plan.ts";
import { type SymbolDeclaration, listDeclarations, findSymbol, qualifySymbol } from "../mutation/ast/symbols.ts";
import { getDottedName, walkTree, unwrapTypes } from "../mutation/ast/traversal.ts";
import { findAnnotatedIds, type InvariantAnnotation } from "./declaration.ts";

/** A declaration in a parsed file. */
export interface SourceDeclaration extends SymbolDeclaration {
  readonly source: ParsedSource;
}

/** Returns every declaration in `source` that an invariant can name, including types, in source order. */
export function listSourceDeclarations(source: ParsedSource): SourceDeclaration[] {
  const values = listDeclarations(source.program);
  const types: SymbolDeclaration[] = [];
  walkTree(source.program, (node) => {
    const isSignature = node.type === "TSAbstractMethodDefinition" || node.type === "TSAbstractPropertyDefinition";
    if (!isTypeLevel(node) && !isSignature) return true;
    const nameNode = isSignature ? node.key : "id" in node ? node.id : undefined;
    const name = nameNode ? getDottedName(nameNode) : undefined;
    const enclosingSymbol = values.findLast(({ start, end }) => start <= node.start && node.end <= end)?.symbol ?? "";
    if (name !== undefined)
      types.push({ symbol: qualifySymbol(enclosingSymbol, name), start: node.start, end: node.end, node });
    return false;
  });
  return [...values, ...types].map((declaration) => ({ ...declaration, source })).toSorted((a, b) => a.start - b.start);
}

/** Returns the function or value that `node` declares, or `undefined` for a type, a class or a missing initializer. */
export function getDeclaredValue(node: Node): Node | undefined {
  if (isTypeLevel(node) || node.type.startsWith("TS")) return undefined;
  const initializer =
    "init" in node
      ? node.init
      : "value" in node
        ? node.value
        : "right" in node
          ? node.right
          : "declaration" in node
            ? node.declaration
            : node;
  const value = initializer ? unwrapTypes(initializer as Node) : undefined;
  return value === undefined || /^(Class|TS)/.test(value.type) ? undefined : value;
}

/** Returns the declarations that match `name`. Fails if they belong to more than one symbol or file. */
export function resolveSymbol(
  candidateDeclarations: ReadonlyArray<SourceDeclaration>,
  name: string,
  id: string,
): Result.Result<SourceDeclaration[], ProbeError> {
  const matched = findSymbol(candidateDeclarations, name);
  const executable = matched.filter(({ node }) => getDeclaredValue(node) !== undefined);
  const results = executable.length > 0 ? executable : matched;
  const candidates = [...new Set(results.map(({ source, symbol }) => `${symbol} in ${source.file}`))];
  if (candidates.length <= 1) return Result.succeed(results);
  return Result.fail(
    new ProbeError({
      code: "ambiguous-symbol",
      message: `Cannot tell which symbol "${name}" of the invariant "${id}" means:\n  ${candidates.join("\n  ")}`,
      next: 'Give the invariant a "file", or the qualified name of its symbol.',
    }),
  );
}

const MODIFIERS = /^(?:\s|\/\/.*|\/\*[^]*?\*\/|@[\w.]+(?:\([^)]*\))?|(?:export|default|declare|const|let|var)\b)*/;

/** Compares the match with `text`, because a `$` anchor would make a failing match backtrack exponentially. */
function isOnlyModifiers(text: string): boolean {
  return MODIFIERS.exec(text)![0] === text;
}

/** Returns the `@invariant` comments of `source`, each with the symbol that is declared directly after it. */
export function findAnnotations(source: ParsedSource): Result.Result<InvariantAnnotation[], ProbeError> {
  const symbols = listSourceDeclarations(source);
  const results = source.comments.flatMap((comment) =>
    findAnnotatedIds(comment.value).map((id): Result.Result<InvariantAnnotation, ProbeError> => {
      const nextDeclaration = symbols.find(({ start }) => start >= comment.end);
      if (nextDeclaration !== undefined && isOnlyModifiers(source.text.slice(comment.end, nextDeclaration.start))) {
        return Result.succeed({ id, file: source.file, symbol: nextDeclaration.symbol });
      }
      const { line, column } = createPositionFinder(source.text)(comment.start);
      return Result.fail(
        new ProbeError({
          code: "invalid-invariant",
          message: `Cannot read @invariant ${id} at ${source.file}:${line}:${column}: no declaration follows it`,
          next: "Put the comment right above a named function, a constant, or a member of a class or object.",
        }),
      );
    }),
  );
  return Result.all(results);
}
