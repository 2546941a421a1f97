import type { Node, Program } from "oxc-parser";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { unwrapTypes } from "../ast/traversal.ts";
import { applyBinaryOperator } from "./binary-operators.ts";

/** The values, by name, of a file's top-level constants that are numbers or arithmetic on numbers. */
export type NumericConstants = ReadonlyMap<string, number>;

export function findNumericConstants(program: Program): NumericConstants {
  const numbers = new Map<string, number>();
  for (const statement of program.body) {
    if (statement.type !== "VariableDeclaration" || statement.kind !== "const") continue;
    for (const { id, init } of statement.declarations) {
      const value = init === null ? undefined : evaluateNumber(init, numbers);
      if (id.type === "Identifier" && value !== undefined) numbers.set(id.name, value);
    }
  }
  return numbers;
}

/** Evaluates a top-level `expression` if it is numeric. `replacementOperator` replaces its outermost operator. */
export function evaluateNumber(
  expression: Node,
  numbers: NumericConstants,
  replacementOperator?: string,
): number | undefined {
  const node = unwrapTypes(expression);
  if (node.type === "Literal") return typeof node.value === "number" ? node.value : undefined;
  if (node.type === "Identifier") return numbers.get(node.name);
  if (node.type === "UnaryExpression" && /^[-+]$/.test(node.operator)) {
    const value = evaluateNumber(node.argument, numbers);
    return value === undefined || (replacementOperator ?? node.operator) === "+" ? value : -value;
  }
  if (node.type !== "BinaryExpression" || !/^([-+*/%&|^]|\*\*|<<|>>>?)$/.test(node.operator)) return undefined;
  const [left, right] = [evaluateNumber(node.left, numbers), evaluateNumber(node.right, numbers)];
  return left === undefined || right === undefined
    ? undefined
    : Number(applyBinaryOperator(replacementOperator ?? node.operator, left, right));
}

/** Returns true if a top-level mutant provably evaluates to a different number than the original. */
export function changesNumericValue({ node, edit }: PlannedMutant, numbers: NumericConstants): boolean {
  return (
    edit.kind === "operator" && !Object.is(evaluateNumber(node, numbers), evaluateNumber(node, numbers, edit.operator))
  );
}
