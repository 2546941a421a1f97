import type { Node } from "oxc-parser";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { getOppositeMethod } from "../operators/calls.ts";
import { containsNode, isTypeWrapper, unwrapTypes } from "../ast/traversal.ts";
import { interpolateIfDefined, generateSafeRead, generateSafeCall, generatePrimitiveRead } from "./safe-read-code.ts";
import { isCondition, type NodePath } from "./node-paths.ts";
import { SWITCH_GLOBAL } from "./text-patch.ts";

const MAX_SAMPLED_OPERANDS = 6;

/** What static analysis shows about whether a mutant infects the program state, that is, changes a value. */
export interface InfectionAnalysis {
  /** True if the mutant changes a value, or skips a statement, every time it is executed. */
  readonly alwaysInfects: boolean;
  /** The text of the expression whose value is compared. */
  readonly subject: string;
  /** The text of each sampled operand. It is empty for a literal. */
  readonly operands: ReadonlyArray<string>;
}

export function analyzeInfection(planned: PlannedMutant, path: NodePath, source: string): InfectionAnalysis {
  const getText = (node: Node): string => source.slice(node.start, node.end).replaceAll(/\s+/g, " ");
  const operands = getOperands(planned, path).map((node) =>
    "regex" in node && node === planned.node
      ? "input"
      : isLiteral(node) || getText(node) === "undefined"
        ? ""
        : getText(node),
  );
  return { alwaysInfects: isAlwaysInfecting(planned, path), subject: getText(planned.node), operands };
}

function isAlwaysInfecting(planned: PlannedMutant, path: NodePath): boolean {
  const { node, edit } = planned;
  if (edit.kind === "skip" || edit.kind === "negate" || node.type === "UpdateExpression") return true;
  if (edit.kind === "unwrap") return node.type === "UnaryExpression";
  if (edit.kind !== "constant" || findEnclosingComparison(planned, path) !== undefined) return false;
  const isNotSpread = (child: Node | null): boolean => child?.type !== "SpreadElement";
  if (node.type === "ArrayExpression") return node.elements.length === 0 || node.elements.some(isNotSpread);
  if (node.type === "ObjectExpression") return node.properties.some(isNotSpread);
  if (node.type === "TemplateLiteral")
    return node.expressions.length === 0 || node.quasis.some(({ value }) => value.raw);
  return isLiteral(node);
}

function isLiteral(node: Node): boolean {
  return node.type === "UnaryExpression"
    ? node.operator === "-" && isLiteral(node.argument)
    : node.type === "Literal" && !("regex" in node);
}

/**
 * If the mutant replaces a literal that is only compared, returns the other operand and a generator for the comparison.
 * Such a mutant has an effect only if the result of the comparison changes.
 */
function findEnclosingComparison(
  { node, edit }: PlannedMutant,
  path: NodePath,
): { otherOperand: Node; generateComparison: (literal: string) => string | undefined } | undefined {
  const parent = path.at(-2)!;
  if (edit.kind !== "constant" || !isLiteral(node) || isTypeWrapper(parent) || isCondition(path)) return undefined;
  const outer = path.at(-3);
  if (parent.type === "SwitchCase" && outer?.type === "SwitchStatement") {
    const otherOperand = outer.discriminant;
    return {
      otherOperand,
      generateComparison: (literal) => interpolateIfDefined`(${generateSafeRead(otherOperand)}===${literal})`,
    };
  }
  if (parent.type !== "BinaryExpression" || !/^([<>]=?|[!=]==?)$/.test(parent.operator)) return undefined;
  const { left, operator } = parent;
  const otherOperand = left === node ? parent.right : left;
  const value = operator.length === 3 ? generateSafeRead(otherOperand) : generatePrimitiveRead(otherOperand);
  return {
    otherOperand,
    generateComparison: (literal) =>
      left === node
        ? interpolateIfDefined`(${literal}${operator}${value})`
        : interpolateIfDefined`(${value}${operator}${literal})`,
  };
}

/** Returns side-effect-free code that is true when the mutant and the original have the same value, if possible. */
export function generateEqualityCheck(planned: PlannedMutant, path: NodePath): string | undefined {
  const { node, edit } = planned;
  if (edit.kind === "required") return interpolateIfDefined`${generateSafeRead(getChainBase(node))}!=null`;
  const comparison = findEnclosingComparison(planned, path);
  if (comparison !== undefined && edit.kind === "constant") {
    const original = generateSafeRead(node);
    return (
      original &&
      interpolateIfDefined`${comparison.generateComparison(original)}===${comparison.generateComparison(`(${edit.text})`)}`
    );
  }
  const [original, mutated] = generateValues(planned);
  return isCondition(path) && node.type !== "AssignmentExpression"
    ? interpolateIfDefined`!${original}===!${mutated}`
    : interpolateIfDefined`${SWITCH_GLOBAL}.same(${original},${mutated})`;
}

/** Returns side-effect-free code for the original value and for the mutated value. */
function generateValues(planned: PlannedMutant): [string | undefined, string | undefined] {
  const { node, edit } = planned;
  if (edit.kind === "constant") return [generateSafeRead(node), isFixedCondition(planned) ? edit.text : undefined];
  if (node.type === "CallExpression") {
    const oppositeMethod = edit.kind === "other" ? getOppositeMethod(node) : undefined;
    return [
      generateSafeRead(node),
      edit.kind === "unwrap" ? generateSafeRead(edit.part) : oppositeMethod && generateSafeCall(node, oppositeMethod),
    ];
  }
  if (edit.kind !== "operator") return [undefined, undefined];
  const generateWithOperator = (operator: string): string | undefined => {
    if (node.type === "LogicalExpression")
      return interpolateIfDefined`(${generateSafeRead(node.left)}${operator}${generateSafeRead(node.right)})`;
    if (node.type === "UnaryExpression")
      return interpolateIfDefined`(${operator} ${generatePrimitiveRead(node.argument)})`;
    if (node.type !== "AssignmentExpression" || /^(&&|\|\||\?\?)/.test(operator)) return undefined;
    return interpolateIfDefined`(${generatePrimitiveRead(node.left)} ${operator.slice(0, -1)} ${generatePrimitiveRead(node.right)})`;
  };
  return ["operator" in node ? generateWithOperator(node.operator) : undefined, generateWithOperator(edit.operator)];
}

/** Returns true if the mutant replaces a computed expression with `true` or `false`. */
function isFixedCondition({ node, edit }: PlannedMutant): boolean {
  return edit.kind === "constant" && /^(true|false)$/.test(edit.text) && node.type !== "Literal";
}

/** Returns true if a side-effect-free copy may be inconclusive, so the original's actual value must be compared. */
export function needsOriginalValue(planned: PlannedMutant): boolean {
  const hasCallOrMember = containsNode(
    planned.node,
    ({ type }) => type === "CallExpression" || type === "MemberExpression",
  );
  return isFixedCondition(planned) && (hasCallOrMember || generateSafeRead(planned.node) === undefined);
}

function getChainBase(node: Node): Node {
  return node.type === "MemberExpression" ? node.object : "callee" in node ? node.callee : node;
}

/** Returns the operands on which the value of the mutant depends. */
export function getOperands(planned: PlannedMutant, path: NodePath): Node[] {
  if (planned.edit.kind === "required") return [getChainBase(planned.node)];
  const comparison = findEnclosingComparison(planned, path);
  if (comparison !== undefined) return [comparison.otherOperand];
  const collectOperands = (outer: Node): Node[] => {
    const node = unwrapTypes(outer);
    if (node.type === "UnaryExpression" && node.operator !== "typeof") return collectOperands(node.argument);
    if (node.type === "LogicalExpression") return [...collectOperands(node.left), ...collectOperands(node.right)];
    if (node.type === "BinaryExpression" || node.type === "AssignmentExpression") return [node.left, node.right];
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return [node];
    const { object } = node.callee;
    return object.type === "Identifier" && /^(Math|Number|Array|Object)$/.test(object.name)
      ? node.arguments
      : [object, ...node.arguments];
  };
  return collectOperands(planned.node).slice(0, MAX_SAMPLED_OPERANDS);
}
