import * as Result from "effect/Result";
import type { Node } from "oxc-parser";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import { isExcludedNode } from "../ast/excluded-nodes.ts";
import { containsNode, walkTree } from "../ast/traversal.ts";
import { mutateMethodCall, mutateOptionalChaining } from "./calls.ts";
import { mutateBlock, mutateCondition, dropThrow, isDroppable, negateGuard } from "./control-flow.ts";
import {
  mutateArray,
  mutateArrowFunction,
  mutateBoolean,
  mutateObject,
  shiftConstant,
  mutateString,
} from "./literals.ts";
import { type MutationOperator, type NodeContext, createSkipChange } from "./operator.ts";
import { mutateRegex } from "./regex.ts";
import {
  mutateArithmetic,
  mutateAssignment,
  mutateBitwise,
  mutateEquality,
  flipComparison,
  mutateLogical,
  shiftBoundary,
  mutateUnary,
  mutateUpdate,
} from "./operator-tokens.ts";

/**
 * Removes a call or a throw, unless it contains another mutant, which already checks that tests observe the statement.
 * StrykerJS always removes a statement that contains type syntax, and so does this, to keep scores equal.
 */
const dropStatement: MutationOperator = (node, context) =>
  isDroppable(node) && (!containsMutant(node, context) || containsNode(node, isTypeSyntax))
    ? [createSkipChange(";")]
    : [];

const STRYKER_OPERATORS: Readonly<Record<string, MutationOperator>> = {
  ArithmeticOperator: mutateArithmetic,
  ArrayDeclaration: mutateArray,
  ArrowFunction: mutateArrowFunction,
  AssignmentOperator: mutateAssignment,
  BitwiseOperator: mutateBitwise,
  BlockStatement: mutateBlock,
  BooleanLiteral: mutateBoolean,
  CallExpression: dropStatement,
  ConditionalExpression: mutateCondition,
  EqualityOperator: mutateEquality,
  LogicalOperator: mutateLogical,
  MethodExpression: mutateMethodCall,
  ObjectLiteral: mutateObject,
  OptionalChaining: mutateOptionalChaining,
  Regex: mutateRegex,
  StringLiteral: mutateString,
  UnaryOperator: mutateUnary,
  UpdateOperator: mutateUpdate,
};

/** In order of priority. */
const GUARD_OPERATORS: Readonly<Record<string, MutationOperator>> = {
  NegateGuard: negateGuard,
  DropThrow: dropThrow,
  FlipComparison: flipComparison,
  ShiftBoundary: shiftBoundary,
  ShiftConstant: shiftConstant,
};

const OPERATORS = { ...STRYKER_OPERATORS, ...GUARD_OPERATORS };

/** The names of the operators in each set. */
export const OPERATOR_SETS: ReadonlyMap<string, ReadonlyArray<string>> = new Map([
  ["all", Object.keys(OPERATORS)],
  ["guards", Object.keys(GUARD_OPERATORS)],
  ["stryker", Object.keys(STRYKER_OPERATORS)],
]);

export interface SelectedOperator {
  readonly name: string;
  readonly mutate: MutationOperator;
  /** True if the operator also mutates logging calls, which it does unless it was selected only through `all`. */
  readonly mutatesLogging: boolean;
}

/**
 * Resolves `names` of sets and of single operators. An empty list means `all`. A mutant that two operators produce is
 * attributed to the earlier one in the result.
 */
export function selectOperators(
  names: ReadonlyArray<string>,
): Result.Result<ReadonlyArray<SelectedOperator>, ProbeError> {
  const knownNames = [...OPERATOR_SETS.keys(), ...Object.keys(OPERATORS)];
  const unknownName = names.find((name) => !knownNames.includes(name));
  if (unknownName !== undefined) {
    const suggestions = findClosestMatches(unknownName, knownNames);
    return Result.fail(
      new ProbeError({
        code: "unknown-operator",
        message: `Cannot use the operator "${unknownName}": no operator or set has that name.`,
        next: formatDidYouMean(suggestions) ?? `Choose from ${knownNames.join(", ")}.`,
      }),
    );
  }
  const includesAll = names.length === 0 || names.includes("all");
  const explicitNames = new Set(names.flatMap((name) => (name === "all" ? [] : (OPERATOR_SETS.get(name) ?? [name]))));
  return Result.succeed(
    Object.entries(OPERATORS)
      .filter(([name]) => includesAll || explicitNames.has(name))
      .map(([name, mutate]): SelectedOperator => ({ name, mutate, mutatesLogging: explicitNames.has(name) })),
  );
}

const TYPE_SYNTAX =
  /^(Decorator|TS(AsExpression|TypeAnnotation|TypeParameter(Instantiation|Declaration)|(Interface|TypeAlias|Enum)Declaration|DeclareFunction))$/;

function isTypeSyntax(node: Node): boolean {
  return TYPE_SYNTAX.test(node.type);
}

/** Returns true if an operator of the `stryker` set mutates a descendant of `statement`. */
function containsMutant(statement: Node, { source }: NodeContext): boolean {
  let found = false;
  walkTree(statement, (node, ancestors) => {
    if (node === statement) return true;
    if (found || isExcludedNode(node, ancestors.at(-1)!)) return false;
    found = Object.values(STRYKER_OPERATORS).some((mutate) => mutate(node, { source, ancestors }).length > 0);
    return !found;
  });
  return found;
}
