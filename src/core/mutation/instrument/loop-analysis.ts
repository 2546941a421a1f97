import type { Node } from "oxc-parser";
import { getDottedName, walkTree, unwrapTypes } from "../ast/traversal.ts";
import { interpolateIfDefined, generateSafeRead, generatePrimitiveRead } from "./safe-read-code.ts";
import { isFunction, listVariableNames } from "./node-paths.ts";

export type LoopStatement = Extract<Node, { type: `${"For" | "ForIn" | "ForOf" | "While" | "DoWhile"}Statement` }>;

export function isLoop(node: Node): node is LoopStatement {
  return /^(For(In|Of)?|While|DoWhile)Statement$/.test(node.type);
}

/**
 * Returns, for each `&&` operand of `condition`, side-effect-free code for its numeric distance from becoming false, or
 * undefined if it has no such distance.
 */
export function generateExitDistances(condition: Node): Array<string | undefined> {
  const test = unwrapTypes(condition);
  if (test.type === "LogicalExpression" && test.operator === "&&") {
    return [...generateExitDistances(test.left), ...generateExitDistances(test.right)];
  }
  if (test.type === "MemberExpression" && /\.(length|size)$/.test(getDottedName(test) ?? ""))
    return [generatePrimitiveRead(test)];
  if (test.type !== "BinaryExpression" || !/^([<>]=?|!==?)$/.test(test.operator)) return [undefined];
  return [interpolateIfDefined`${generatePrimitiveRead(test.left)}-${generatePrimitiveRead(test.right)}`];
}

/** Returns true if the condition of `loop` is its only syntactic exit. */
export function hasSingleExit(loop: LoopStatement): boolean {
  let isSingleExit = true;
  walkTree(loop.body, (node, ancestors) => {
    const isNested = ancestors.some((ancestor) => isLoop(ancestor) || ancestor.type === "SwitchStatement");
    if (node.type === "BreakStatement" && !isNested) isSingleExit = false;
    if ((node.type === "BreakStatement" || node.type === "ContinueStatement") && node.label !== null)
      isSingleExit = false;
    if (/^(Return|Throw)Statement$|^YieldExpression$/.test(node.type)) isSingleExit = false;
    return !isFunction(node);
  });
  return isSingleExit;
}

/** The state that controls a loop, as far as static analysis shows. */
export interface LoopControl {
  /** The variables that the loop assigns, that persist across iterations, and that can affect one of its conditions. */
  readonly variableNames: ReadonlyArray<string>;
  /** True if no other state can affect the loop: it calls no function and modifies no object. */
  readonly isComplete: boolean;
}

export function analyzeLoopControl(loop: LoopStatement): LoopControl {
  const controlVariables = new Set<string>();
  const blockScoped = new Set<string>();
  const assignments = new Map<string, Node[]>();
  let isComplete = true;
  const addControlVariables = (node: Node): void =>
    listVariableNames(node).forEach((name) => controlVariables.add(name));
  const recordAssignment = (target: Node, assignment: Node): void => {
    if (!isVariableTarget(target)) isComplete = false;
    else for (const name of listVariableNames(target)) assignments.getOrInsert(name, []).push(assignment);
  };
  walkTree(loop, (node) => {
    if ("init" in loop && node === loop.init) return false;
    if ("test" in node && node.test) addControlVariables(node.test);
    if (node.type === "SwitchStatement") addControlVariables(node.discriminant);
    if (node.type === "LogicalExpression") addControlVariables(node.left);
    if (node.type === "AssignmentExpression") recordAssignment(node.left, node);
    if (node.type === "UpdateExpression") recordAssignment(node.argument, node);
    if (node.type === "VariableDeclaration") {
      for (const declarator of node.declarations) {
        recordAssignment(declarator.id, declarator);
        if (node.kind !== "var") for (const name of listVariableNames(declarator.id)) blockScoped.add(name);
      }
    }
    if (mayHaveSideEffects(node)) isComplete = false;
    return !isFunction(node);
  });
  // Computes the transitive closure: the iteration also visits the names that it adds.
  for (const name of controlVariables) assignments.get(name)?.forEach(addControlVariables);
  const variableNames = [...assignments.keys()].filter(
    (name) => controlVariables.has(name) && !blockScoped.has(name) && name !== "arguments",
  );
  return { variableNames, isComplete };
}

/** Returns true if `target` is a variable or an object pattern of variables. An array pattern runs an iterator. */
function isVariableTarget(target: Node): boolean {
  if (target.type !== "ObjectPattern") return unwrapTypes(target).type === "Identifier";
  return target.properties.every(
    (property) => property.type === "Property" && !property.computed && isVariableTarget(property.value),
  );
}

function mayHaveSideEffects(node: Node): boolean {
  if (node.type === "CallExpression") return !/^Math\.(?!random)/.test(getDottedName(node.callee) ?? "");
  if (node.type === "UnaryExpression") return node.operator === "delete";
  return /^(New|Await|Yield|TaggedTemplate|Import)Expression$|^For(In|Of)Statement$|^(Spread|JSX)Element$/.test(
    node.type,
  );
}

/** Returns true if the condition of `loop` cannot change once its body is empty. */
export function dependsOnlyOnBody(loop: LoopStatement): boolean {
  const test = "test" in loop ? loop.test : null;
  return test !== null && generateSafeRead(test) !== undefined && !("update" in loop && loop.update !== null);
}
