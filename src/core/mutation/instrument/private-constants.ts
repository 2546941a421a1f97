import type { Node, Program } from "oxc-parser";
import { getDottedName, isTypeWrapper } from "../ast/traversal.ts";
import { isPropertyName, listVariableNames, type NodePath } from "./node-paths.ts";
import { evaluateNumber, type NumericConstants } from "./numeric-constants.ts";

/** The number of ancestors of a top-level initializer: the program, a declaration and a declarator. */
export const CONSTANT_DEPTH = 3;

/**
 * Returns the initializers, by variable name, of the top-level variables of `program` that are not exported and whose
 * initialization has no side effects. Every test that loads the file executes a mutant in such an initializer, but it
 * can affect only the tests that read the variable.
 */
export function findPrivateConstants(program: Program, numbers: NumericConstants): Map<string, Node> {
  const constants = new Map<string, Node>();
  if (!program.body.some(isModuleSyntax)) return constants;
  const scope: TopLevelScope = { numbers, declaredNames: new Set(program.body.flatMap(listDeclaredNames)) };
  for (const statement of program.body) {
    if (statement.type !== "VariableDeclaration" || !/^(const|let|var)$/.test(statement.kind)) continue;
    for (const { id, init } of statement.declarations) {
      if (id.type === "Identifier" && init !== null && isSideEffectFree(init, scope)) constants.set(id.name, init);
    }
  }
  return constants;
}

/** Returns true if `node` cannot occur in a classic script, which shares its variables with other scripts. */
function isModuleSyntax(node: Node): boolean {
  if (node.type !== "ExpressionStatement") return /Import|Export/.test(node.type);
  const { expression } = node;
  return (
    expression.type === "AssignmentExpression" && /^(module\.)?exports\b/.test(getDottedName(expression.left) ?? "")
  );
}

interface TopLevelScope {
  readonly numbers: NumericConstants;
  /** The names that the file declares at the top level. */
  readonly declaredNames: ReadonlySet<string>;
}

function listDeclaredNames(node: Node): string[] {
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => listVariableNames(id));
  if ("declaration" in node && node.declaration) return listDeclaredNames(node.declaration);
  return "id" in node && node.id ? listVariableNames(node.id) : [];
}

function isSideEffectFree(node: Node | null, scope: TopLevelScope): boolean {
  const isPureChild = (child: Node | null): boolean => isSideEffectFree(child, scope);
  if (node === null || node.type === "Literal" || evaluateNumber(node, scope.numbers) !== undefined) return true;
  if (isTypeWrapper(node)) return isPureChild(node.expression);
  if (node.type === "TemplateLiteral") return node.expressions.length === 0;
  if (node.type === "UnaryExpression") return node.argument.type === "Literal" && !("bigint" in node.argument);
  if (node.type === "ArrayExpression") return node.elements.every(isPureChild);
  if (node.type === "Property") return !node.computed && isPureChild(node.value);
  if (node.type !== "CallExpression" && node.type !== "NewExpression") {
    return node.type === "ObjectExpression" && node.properties.every(isPureChild);
  }
  // `Map` is excluded: its constructor throws if a mutant makes an entry a non-object.
  const name = getDottedName(node.callee);
  const isPureBuiltIn = name === (node.type === "NewExpression" ? "Set" : "Object.freeze");
  return isPureBuiltIn && !scope.declaredNames.has(name.split(".")[0]!) && node.arguments.every(isPureChild);
}

const READING_NODE_TYPES =
  /^(Member|Call|New|Binary|Logical|Conditional|Array|Unary)Expression$|^(Return|If|Switch)Statement$|^(TemplateLiteral|SpreadElement|SwitchCase|JSXExpressionContainer)$/;

/** Classifies the identifier at `path`, which has a constant's name. `other` is any use that cannot be tracked. */
export function classifyIdentifierUse(path: NodePath): "none" | "read" | "other" {
  const node = path.at(-1)!;
  const parent = path.at(-2)!;
  if (isPropertyName(node, parent) || /^TS(TypeQuery|TypeReference|QualifiedName)$/.test(parent.type)) return "none";
  if (parent.type === "VariableDeclarator") return parent.init === node ? "read" : "none";
  if (isTypeWrapper(parent)) return classifyIdentifierUse(path.slice(0, -1));
  if (parent.type === "Property")
    return !parent.shorthand && path.at(-3)!.type === "ObjectExpression" ? "read" : "other";
  const isRightOperand = "right" in parent && parent.right === node;
  return isRightOperand || READING_NODE_TYPES.test(parent.type) || ("body" in parent && parent.body === node)
    ? "read"
    : "other";
}
