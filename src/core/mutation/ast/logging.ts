import type { Node } from "oxc-parser";
import { getDottedName } from "./traversal.ts";

const CONSOLE_CALLEE = /(^|\.)console\.\w+$/;
const LOGGER_CALLEE =
  /(^|[.#_])(log|LOG|logging|LOGGER|\w*[lL]ogger)\.(trace|debug|verbose|info|log|warn|warning|error|fatal)$/;

/** `log(x)` may be a logarithm, so these count as logging only when the return value is discarded. */
const AMBIGUOUS_CALLEE = /^(log|debug)$/;

/** Returns true if `node` is a logging call, a statement that makes one, or a block of only such statements. */
export function isLogging(node: Node): boolean {
  switch (node.type) {
    case "CallExpression": {
      const callee = getDottedName(node.callee) ?? "";
      return CONSOLE_CALLEE.test(callee) || LOGGER_CALLEE.test(callee);
    }
    case "ChainExpression":
      return isLogging(node.expression);
    case "ExpressionStatement": {
      const { expression } = node;
      return (
        isLogging(expression) ||
        (expression.type === "CallExpression" && AMBIGUOUS_CALLEE.test(getDottedName(expression.callee) ?? ""))
      );
    }
    case "BlockStatement":
      return node.body.length > 0 && node.body.every(isLogging);
    default:
      return false;
  }
}
