import { createHash } from "node:crypto";
import type { Node } from "oxc-parser";
import type { Position } from "../src/core/text/spans.ts";
import { parseSource } from "../src/shell/mutation/sources/parse.ts";
import type { Report, ReportedMutant } from "./result.ts";

/**
 * Returns a line for each mutant in `peerReport` that has no equal in `probeReport`. Tools differ in spacing, quotes,
 * parentheses and how much they replace, so mutants whose texts differ are compared by their syntax trees.
 */
export function findMissingMutants(peerReport: Report, probeReport: Report): string[] {
  return Object.entries(peerReport.files).flatMap(([file, { source, mutants }]) => {
    const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
    const getOffset = ({ line, column }: Position) => lineStarts[line - 1]! + column - 1;
    const applyMutant = ({ location }: ReportedMutant, text: string) =>
      source.slice(0, getOffset(location.start)) + text + source.slice(getOffset(location.end));
    const hasOverlap = ({ location: a }: ReportedMutant, { location: b }: ReportedMutant) =>
      getOffset(a.start) <= getOffset(b.end) && getOffset(b.start) <= getOffset(a.end);

    const isPlanned = (mutant: ReportedMutant): boolean => {
      const overlapping = (probeReport.files[file]?.mutants ?? []).filter((other) => hasOverlap(mutant, other));
      const programs = overlapping.map((other) => applyMutant(other, other.replacement));
      // Stryker replaces a node, and leaves out the parentheses that its text would need.
      const variants = [applyMutant(mutant, mutant.replacement), applyMutant(mutant, `(${mutant.replacement})`)];
      if (variants.some((variant) => programs.includes(variant))) return true;
      const trees = variants.flatMap((variant) => hashSyntaxTree(file, variant) ?? []);
      return programs.some((text) => trees.includes(hashSyntaxTree(file, text) ?? ""));
    };
    return mutants
      .filter((mutant) => !isPlanned(mutant))
      .map(({ location: { start }, mutatorName, replacement }) => {
        return `${file}:${start.line}:${start.column} ${mutatorName} ${JSON.stringify(replacement.slice(0, 60))}`;
      });
  });
}

function hashSyntaxTree(file: string, text: string): string | undefined {
  const parsed = parseSource(file, text);
  if ("error" in parsed) return undefined;
  const tree = JSON.stringify(parsed.program, (key, value: unknown) => {
    if (key === "start" || key === "end" || key === "raw") return undefined;
    const node = value as Node | null;
    if (node?.type === "LogicalExpression") return [node.operator, ...flattenOperands(node, node.operator)];
    return typeof value === "bigint" ? `${value}n` : value;
  });
  return createHash("sha256").update(tree).digest("hex");
}

/** Flattens a chain of `operator`, so that `a && (b && c)` compares equal to `a && b && c`. */
function flattenOperands(node: Node, operator: string): Node[] {
  if (node.type !== "LogicalExpression" || node.operator !== operator) return [node];
  return [...flattenOperands(node.left, operator), ...flattenOperands(node.right, operator)];
}
