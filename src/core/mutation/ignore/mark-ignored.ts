import * as Result from "effect/Result";
import type { Node } from "oxc-parser";
import { ProbeError } from "../../errors/probe-error.ts";
import { memoize } from "../../collections/memoize.ts";
import { findFirstDifference } from "../../report/mutation/diff.ts";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { formatReplacement } from "../planning/replacement-text.ts";
import { type IgnoreComment, type IgnoreCommentError, parseIgnoreComment } from "./probe-comments.ts";
import { findNextCodeOffset, type CommentLayout, computeCommentLayout, getCoveredLines } from "./comment-layout.ts";
import { parseStrykerComments, type StrykerReasonLookup } from "./stryker-comments.ts";
import { createPositionFinder } from "../../text/positions.ts";
import type { Mutant } from "../model/mutant.ts";
import type { Span } from "../../text/spans.ts";
import type { NodeContext } from "../operators/operator.ts";
import { selectOperators, OPERATOR_SETS } from "../operators/sets.ts";
import type { PlannedSource } from "../planning/plan.ts";
import { createSpanFinder } from "../../text/spans.ts";
import { walkTree } from "../ast/traversal.ts";

interface IgnoredRegion extends Span, Omit<IgnoreComment, "scope"> {}

/** The closest StrykerJS family for the `guards` mutants that no StrykerJS operator produces. */
const STRYKER_FAMILY_BY_GUARD: Readonly<Record<string, string>> = {
  NegateGuard: "ConditionalExpression",
  DropThrow: "CallExpression",
};

/**
 * Sets `ignored` on each mutant of `source` that a `probe-ignore` or `Stryker disable` comment covers, independently of
 * the selected operators. Fails with `invalid-ignore` if a `probe-ignore` comment is malformed.
 */
export function markIgnoredMutants(source: PlannedSource): Result.Result<PlannedSource, ProbeError> {
  const { text, program, comments } = source;
  if (!comments.some(({ value }) => /probe-ignore|Stryker\s/.test(value))) return Result.succeed(source);
  const layout = computeCommentLayout(source);
  return Result.map(findIgnoredRegions(source, layout), (regions): PlannedSource => {
    const getStrykerReason = parseStrykerComments(comments, layout);
    const indexedRegions = regions.map((region, index) => ({ ...region, index }));
    const getRegionLookup = memoize((name) =>
      createSpanFinder(indexedRegions.filter(({ operators }) => operators.includes(name))),
    );
    const nodes = new Set(source.plannedMutants.map(({ node }) => node));
    const contexts = new Map<Node, NodeContext>();
    walkTree(program, (node, ancestors) => {
      if (nodes.has(node)) contexts.set(node, { source: text, ancestors: [...ancestors] });
    });
    const marked = source.plannedMutants.map((planned) => {
      const operatorNames = findEquivalentOperators(planned, contexts.get(planned.node)!);
      const offsets = [planned.mutant.start, getChangeOffset(planned, text, layout)];
      const regionIndexes = operatorNames.flatMap((name) =>
        offsets.map((offset) => getRegionLookup(name)(offset)?.index ?? -1),
      );
      const ignored =
        regions[Math.max(...regionIndexes)]?.reason ??
        getStrykerDisableReason(getStrykerReason, planned.mutant, operatorNames);
      return ignored === undefined ? planned : { ...planned, mutant: { ...planned.mutant, ignored } };
    });
    return { ...source, plannedMutants: marked };
  });
}

function findIgnoredRegions(
  { file, text, comments }: PlannedSource,
  layout: CommentLayout,
): Result.Result<IgnoredRegion[], ProbeError> {
  const failAt = (offset: number, { cause, next }: IgnoreCommentError): Result.Result<never, ProbeError> => {
    const { line, column } = createPositionFinder(text)(offset);
    const message = `Cannot use the probe-ignore comment at ${file}:${line}:${column}: ${cause}.`;
    return Result.fail(new ProbeError({ code: "invalid-ignore", message, next }));
  };
  const regions: IgnoredRegion[] = [];
  const openRanges: IgnoredRegion[] = [];
  for (const comment of comments) {
    const directive = parseIgnoreComment(comment.value);
    if (directive === undefined) continue;
    if ("cause" in directive) return failAt(comment.start, directive);
    if (directive.scope === "here") regions.push({ ...directive, ...getCoveredLines(layout, comment) });
    else if (directive.scope === "file") regions.push({ ...directive, start: 0, end: text.length });
    else if (directive.scope === "start") openRanges.push({ ...directive, start: comment.start, end: text.length });
    else if (openRanges.length > 0) regions.push({ ...openRanges.pop()!, end: comment.start });
    else {
      const next = "Put // probe-ignore-start: <reason> before the code to ignore, or remove this comment.";
      return failAt(comment.start, { cause: "it has no matching probe-ignore-start", next });
    }
  }
  if (openRanges[0] === undefined) return Result.succeed(regions.toSorted((a, b) => a.start - b.start));
  const next = "Put // probe-ignore-end after the code to ignore, or write probe-ignore-file for the whole file.";
  return failAt(openRanges[0].start, { cause: "it has no matching probe-ignore-end", next });
}

const ALL_OPERATORS = Result.getOrThrow(selectOperators(["all"]));

/** Returns the name of every operator, selected or not, that produces the same replacement as `mutant`. */
function findEquivalentOperators({ mutant, node }: PlannedMutant, context: NodeContext): string[] {
  return ALL_OPERATORS.filter(
    ({ name, mutate }) =>
      name === mutant.operator ||
      mutate(node, context).some((change) => formatReplacement(node, change, context) === mutant.replacement),
  ).map(({ name }) => name);
}

/** Returns the offset of the first changed token. In a call or operator chain it can be lines below `mutant.start`. */
function getChangeOffset({ mutant, edit }: PlannedMutant, text: string, layout: CommentLayout): number {
  if (edit.kind === "constant" || edit.kind === "skip") return mutant.start;
  return findNextCodeOffset(
    layout,
    mutant.start + findFirstDifference(text.slice(mutant.start, mutant.end), mutant.replacement),
  );
}

/**
 * Returns the reason why `Stryker disable` comments cover `mutant`, if they do. StrykerJS creates one mutant for each
 * family that produces the change, so it tests the change unless all those families are disabled.
 */
function getStrykerDisableReason(
  getStrykerReason: StrykerReasonLookup,
  mutant: Mutant,
  operatorNames: ReadonlyArray<string>,
): string | undefined {
  const strykerNames = operatorNames.filter((name) => OPERATOR_SETS.get("stryker")!.includes(name));
  const families =
    strykerNames.length > 0 ? strykerNames : [STRYKER_FAMILY_BY_GUARD[mutant.operator] ?? mutant.operator];
  const reasons = families.map((family) => getStrykerReason(family, mutant.start));
  return reasons.includes(undefined) ? undefined : reasons[0];
}
