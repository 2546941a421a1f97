import { type EvidenceCheck, type EvidenceCheckResult, hasPassingEvidence } from "../../invariant/evidence.ts";
import {
  escapeControlCharacters,
  joinParagraphs,
  formatCount,
  truncateList,
  type TerminalStyle,
} from "../../text/format.ts";

const MAX_CAUSES = 5;

/** Advice for each verdict reason that no mutant or test failure explains. */
export const ADVICE_BY_REASON: Partial<Record<string, string>> = {
  "declaration-only": "It is a type or a bare class, with no code of its own. Name a function, a constant or a method.",
  "file-not-loaded": "No test loads this file. Add a test, or check that the tests do not load a built copy of it.",
  "never-called": "Its file is loaded, and no test runs it. Add a test that does.",
  "no-site": "It contains no guard, throw, comparison or constant to mutate. Name the symbol that makes the decision.",
};

/**
 * Formats the result of `--check`: each invariant without up-to-date `killed` evidence, the cause, and the next step.
 */
export function formatEvidenceCheck({ invariants, undeclared }: EvidenceCheckResult, style: TerminalStyle): string {
  const failedChecks = invariants.filter((check) => !hasPassingEvidence(check));
  const formatCheck = (check: EvidenceCheck): string[] => {
    const { id, advisory, verdict, stale } = check;
    const state = verdict === null ? "missing" : stale.length > 0 ? "stale" : verdict;
    const color = advisory ? style.yellow : style.red;
    const heading = `${style.bold(color(escapeControlCharacters(state)))}  ${escapeControlCharacters(id)}${advisory ? style.dim("  (advisory)") : ""}`;
    return [heading, ...listCauses(check).map((cause) => `  ${escapeControlCharacters(cause)}`)];
  };
  const undeclaredNote = `${style.yellow("Note:")} Recorded, and no longer declared: ${escapeControlCharacters(undeclared.join(", "))}.`;
  const total = `${invariants.length - failedChecks.length} of ${formatCount(invariants.length, "invariant")} verified by up-to-date evidence`;
  const nextStepPrefix = failedChecks.some(({ stale }) => stale.length === 0) ? "Then run" : "Run";
  const next =
    failedChecks.length > 0
      ? [`${nextStepPrefix} \`probe invariants --write\`, and commit .probe/invariants.json.`]
      : [];
  return joinParagraphs([
    ...failedChecks.map(formatCheck),
    undeclared.length > 0 ? [undeclaredNote] : [],
    [style.bold(total), ...next],
  ]);
}

function listCauses({ id, reason, stale }: EvidenceCheck): string[] {
  if (stale.length === 0)
    return [
      ADVICE_BY_REASON[reason!] ??
        `The recorded run found no test that enforces it. \`probe invariants ${id}\` shows what to fix.`,
    ];
  return [...truncateList(stale, MAX_CAUSES)];
}
