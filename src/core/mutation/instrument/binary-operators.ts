/** Applies `operator` to `left` and `right`. It must be self-contained: workers evaluate its source in other realms. */
export function applyBinaryOperator(operator: string | undefined, left: unknown, right: unknown): unknown {
  const a = left as number;
  const b = right as number;
  // prettier-ignore
  switch (operator) {
    case "===": return a === b;
    case "!==": return a !== b;
    case "<": return a < b;
    case "<=": return a <= b;
    case ">": return a > b;
    case ">=": return a >= b;
    case "+": return a + b;
    case "-": return a - b;
    case "*": return a * b;
    case "/": return a / b;
    case "%": return a % b;
    case "==": return a == b; // oxlint-disable-line eqeqeq
    case "!=": return a != b; // oxlint-disable-line eqeqeq
    case "&": return a & b;
    case "|": return a | b;
    case "^": return a ^ b;
    case "<<": return a << b;
    case ">>": return a >> b;
    case ">>>": return a >>> b;
    case "**": return a ** b;
    default: throw new Error(`Cannot apply the operator ${operator}`);
  }
}
