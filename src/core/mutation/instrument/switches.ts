import type { Comment, Node } from "oxc-parser";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { findNextToken } from "../ast/tokens.ts";
import { lacksSemicolon, generateMutatedCopy } from "./mutated-copy.ts";
import { interpolateIfDefined, generateSafeRead } from "./safe-read-code.ts";
import { findSwitchHost, getInferredName, isCondition, isFunction, type NodePath } from "./node-paths.ts";
import { needsOriginalValue, getOperands, generateEqualityCheck } from "./infection-analysis.ts";
import { getOffsetAfterDirectives, WrapLayer, type TextPatch, SWITCH_GLOBAL } from "./text-patch.ts";
import { type IdentifierCounts, hasEscapingDeclaration } from "./scopes.ts";

/** A planned mutant with the index that activates its switch. */
export interface IndexedMutant extends PlannedMutant {
  readonly index: number;
}

/** The state of the instrumentation of one file. */
export interface InstrumentationContext {
  readonly text: string;
  readonly comments: ReadonlyArray<Comment>;
  readonly patch: TextPatch;
  /** Keys of the wraps that must be applied only once: statement separators, JSX braces and function switches. */
  readonly appliedWraps: Set<string>;
  readonly getIdentifierCounts: (scope: Node) => IdentifierCounts;
}

/**
 * Adds a switch for each of `mutants`, which belong to the node at `path`, and returns those that cannot have one.
 * `switchMethod` is the runtime method that reports whether a mutant is active.
 */
export function instrumentNode(
  context: InstrumentationContext,
  path: NodePath,
  mutants: ReadonlyArray<IndexedMutant>,
  switchMethod: "on" | "made",
): IndexedMutant[] {
  const node = path.at(-1)!;
  if (path.some((ancestor) => ancestor.type === "TSEnumDeclaration")) return [...mutants];
  const operatorMutants = switchMethod === "made" ? [] : mutants.filter(({ edit }) => edit.kind === "operator");
  const inlineMutants =
    node.type === "BinaryExpression"
      ? operatorMutants.slice(0, 2)
      : node.type === "LogicalExpression"
        ? operatorMutants
        : [];
  if (inlineMutants.length > 0) instrumentOperator(context, path, inlineMutants);
  return mutants.filter((planned) => {
    if (inlineMutants.includes(planned)) return false;
    if (planned.edit.kind === "skip") return !instrumentSkip(context, path, planned);
    if (planned.edit.kind !== "negate") return !instrumentConditional(context, path, planned, switchMethod);
    wrapExpression(context, path, WrapLayer.negate, `(${SWITCH_GLOBAL}.negate(${planned.index},(`, ")))");
    return false;
  });
}

/**
 * Surrounds the expression at `path` with `open` and `close`, which start and end with a parenthesis. Adds separators
 * so that the result cannot merge with an adjacent statement that has no semicolon.
 */
export function wrapExpression(
  { text, patch, appliedWraps }: InstrumentationContext,
  path: NodePath,
  layer: number,
  open: string,
  close: string,
): void {
  const node = path.at(-1)!;
  patch.wrap(node, layer, open, close);
  const markApplied = (key: string): boolean => appliedWraps.size < appliedWraps.add(key).size;
  path.forEach((ancestor, i) => {
    if (ancestor.type === "ExpressionStatement" && ancestor.start === node.start && markApplied(`<${ancestor.start}`)) {
      patch.wrap(ancestor, WrapLayer.statementPrefix, " void 0,", "");
    }
    if (ancestor.end === node.end && lacksSemicolon(text, ancestor, path[i - 1]) && markApplied(`>${ancestor.end}`)) {
      patch.wrap(ancestor, WrapLayer.braces, "", ";");
    }
  });
}

function generateActiveCheck(planned: IndexedMutant, path: NodePath, switchMethod: string): string {
  const equalityCheck = generateEqualityCheck(planned, path);
  if (equalityCheck === undefined || switchMethod === "made")
    return `${SWITCH_GLOBAL}.${switchMethod}(${planned.index})`;
  const operands = getOperands(planned, path).map((node) =>
    node.type === "Literal" ? "" : interpolateIfDefined`()=>${generateSafeRead(node)}`,
  );
  return `${SWITCH_GLOBAL}.${switchMethod}(${planned.index},${SWITCH_GLOBAL}.looking&&[()=>${equalityCheck},${operands.join()}])`;
}

/**
 * Compares the original's actual value with the mutant's `value`: only for truthiness if `compareTruthiness` is set.
 */
function instrumentValueComparison(
  context: InstrumentationContext,
  path: NodePath,
  mutantIndex: number,
  value: string,
  compareTruthiness: boolean,
): void {
  const open = `(${SWITCH_GLOBAL}.gave(${mutantIndex},${value},${compareTruthiness},(`;
  wrapExpression(context, path, WrapLayer.comparison, open, ")))");
}

/** Switches the operator at `path`. Each operand is emitted once, so an operator chain grows only linearly. */
function instrumentOperator(
  context: InstrumentationContext,
  path: NodePath,
  mutants: ReadonlyArray<IndexedMutant>,
): void {
  const node = path.at(-1) as Node & { left: Node; right: Node; operator: string };
  const start = findNextToken(context.text, node.left.end);
  const token = { start, end: start + node.operator.length };
  const formatOperator = ({ edit }: IndexedMutant): string => JSON.stringify("operator" in edit ? edit.operator : "");
  if (node.type === "BinaryExpression") {
    const alternatives = mutants.map((planned) => `${planned.index},${formatOperator(planned)}`).join(",");
    context.patch.replace(token, ",");
    wrapExpression(
      context,
      path,
      WrapLayer.operator,
      `(${SWITCH_GLOBAL}.binary(`,
      `,"${node.operator}",${alternatives}))`,
    );
  } else {
    const alternatives = mutants
      .map((planned) => `${generateActiveCheck(planned, path, "on")}?${formatOperator(planned)}:`)
      .join("");
    context.patch.replace(token, `,${alternatives}"${node.operator}")?(`);
    wrapExpression(context, path, WrapLayer.operator, `(${SWITCH_GLOBAL}.goesOn(`, `):${SWITCH_GLOBAL}.left())`);
    // When the right operand runs, the mutant would have returned the left one, whose truthiness is known.
    for (const planned of mutants) {
      if (node.operator === "??" || generateEqualityCheck(planned, path) !== undefined) continue;
      const open = `${SWITCH_GLOBAL}.gave(${planned.index},${node.operator === "&&"},true,(`;
      context.patch.wrap(node.right, WrapLayer.braces, open, "))");
    }
  }
}

function instrumentSkip(
  { patch, text, getIdentifierCounts }: InstrumentationContext,
  path: NodePath,
  { node, index }: IndexedMutant,
): boolean {
  const activeCheck = `${SWITCH_GLOBAL}.on(${index})`;
  if (node.type === "BlockStatement" && isFunction(path.at(-2)!)) {
    const offset = getOffsetAfterDirectives(node, text);
    patch.wrap({ start: offset, end: offset }, WrapLayer.skip, `;if(${activeCheck})return;`, "");
    return true;
  }
  // TypeScript emits field initializers directly after a top-level `super()` statement.
  if (node.type === "ExpressionStatement" && "callee" in node.expression && node.expression.callee.type === "Super") {
    return false;
  }
  if (hasEscapingDeclaration(path, getIdentifierCounts)) return false;
  if (node.type === "BlockStatement") patch.wrap(node, WrapLayer.skip, `{if(!${activeCheck})`, "}");
  else if (node.type !== "SwitchCase") patch.wrap(node, WrapLayer.statement, `{if(!${activeCheck}){`, "}}");
  else patch.wrap({ start: node.consequent[0]!.start, end: node.end }, WrapLayer.body, `if(!${activeCheck}){`, "}");
  return true;
}

/** The general switch: a conditional between a mutated copy and the original. Returns false if there is no host. */
function instrumentConditional(
  context: InstrumentationContext,
  path: NodePath,
  planned: IndexedMutant,
  switchMethod: string,
): boolean {
  const hostPath = findSwitchHost(path, planned.mutant);
  if (hostPath === undefined) return false;
  const host = hostPath.at(-1)!;
  const isStatement = host.type.endsWith("Statement");
  // A semicolon that separates the replacement from adjacent statements is invalid inside parentheses.
  const replacement = isStatement ? planned.mutant.replacement : planned.mutant.replacement.replaceAll(/^;|;$/g, "");
  const copy = generateMutatedCopy(context.text, context.comments, host, { ...planned.mutant, replacement });
  if (isStatement) {
    context.patch.wrap(host, WrapLayer.statement, `{if(${SWITCH_GLOBAL}.on(${planned.index})){${copy}}else{`, "}}");
    return true;
  }
  if (isFunction(host) || host.type === "ClassExpression") return instrumentFunction(context, hostPath, planned, copy);
  const isInJsx = /^JSX(Element|Fragment|Attribute)$/.test(hostPath.at(-2)!.type);
  if (isInJsx && !context.appliedWraps.has(`{${host.start}`)) {
    context.appliedWraps.add(`{${host.start}`);
    context.patch.wrap(host, WrapLayer.braces, "{", "}");
  }
  const comparesOriginal = host === planned.node && planned.edit.kind === "constant" && needsOriginalValue(planned);
  if (comparesOriginal) instrumentValueComparison(context, path, planned.index, planned.edit.text, isCondition(path));
  const activeCheck = generateActiveCheck(planned, path, comparesOriginal ? "ask" : switchMethod);
  wrapExpression(context, hostPath, WrapLayer.conditional, `(${activeCheck}?(${copy}):`, ")");
  return true;
}

/**
 * Switches between two functions, both of which keep their inferred name. A synchronous arrow function with an
 * expression body and simple parameters counts as covered when it is called, not when it is created.
 */
function instrumentFunction(
  context: InstrumentationContext,
  path: NodePath,
  { index, node }: IndexedMutant,
  copy: string,
): boolean {
  const host = path.at(-1)!;
  const name = getInferredName(path);
  if (name === undefined || node !== host || context.appliedWraps.has(`f${host.start}`)) return false;
  context.appliedWraps.add(`f${host.start}`);
  const key = `[${JSON.stringify(name)}]`;
  const [open, close] = name === "" ? ["(", ")"] : [`{${key}:`, `}${key}`];
  const isExpressionArrow = host.type === "ArrowFunctionExpression" && host.expression && !host.async;
  if (isExpressionArrow && host.params.every((parameter) => parameter.type === "Identifier")) {
    const conditionalPrefix = `(${SWITCH_GLOBAL}.is(${index})?${open}${copy}${close}:${SWITCH_GLOBAL}.arity(${index},${open}`;
    wrapExpression(context, path, WrapLayer.conditional, conditionalPrefix, `${close}))`);
    // A body that returns undefined may still have had side effects.
    const coverageMethod = generateSafeRead(host.body) === undefined ? "on" : "ask";
    context.patch.wrap(
      host.body,
      WrapLayer.braces,
      `(${SWITCH_GLOBAL}.${coverageMethod}(${index}),${SWITCH_GLOBAL}.gave(${index},void 0,false,(`,
      ")))",
    );
  } else {
    const conditionalPrefix = `(${SWITCH_GLOBAL}.on(${index})?${open}${copy}${close}:${open}`;
    wrapExpression(context, path, WrapLayer.conditional, conditionalPrefix, `${close})`);
  }
  return true;
}
