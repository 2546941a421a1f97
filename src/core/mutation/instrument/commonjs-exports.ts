import type { Node, Program } from "oxc-parser";
import { getDottedName } from "../ast/traversal.ts";

/**
 * Returns each top-level `module.exports = { … }` object of `program`, with an `exportHint`: dead code that lists the
 * same names. Node detects the named exports of a CommonJS module by scanning its text, which fails once the object is
 * wrapped in a switch.
 */
export function findExportedObjects(program: Program): Array<{ object: Node; exportHint: string }> {
  return program.body.flatMap((statement) => {
    const assignment = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    if (assignment?.type !== "AssignmentExpression" || assignment.right.type !== "ObjectExpression") return [];
    if (getDottedName(assignment.left) !== "module.exports") return [];
    const entries = assignment.right.properties.flatMap((property) => {
      if (property.type === "SpreadElement") return formatRequireCall(property.argument).map((call) => `...${call}`);
      const { key, computed } = property;
      const name = key.type === "Literal" ? String(key.value) : computed ? undefined : getDottedName(key);
      return name === undefined ? [] : [`${JSON.stringify(name)}:module`];
    });
    return [{ object: assignment.right, exportHint: `;0&&(module.exports={${entries.join()}});` }];
  });
}

function formatRequireCall(node: Node): string[] {
  const [argument] = node.type === "CallExpression" && getDottedName(node.callee) === "require" ? node.arguments : [];
  return argument?.type === "Literal" ? [`require(${JSON.stringify(argument.value)})`] : [];
}
