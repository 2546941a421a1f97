import { formatCount, formatTruncatedList } from "../../text/format.ts";
import type { Notice } from "../model/result.ts";
import { isExclusive, type SchedulerState, type TestFileState } from "./scheduler-state.ts";

const MAX_LISTED_FILES = 3;

/** Returns what the summary says about flaky tests, and about files and mutants that could not use a reused worker. */
export function getWarmNotices(
  state: SchedulerState,
  workerCount: number,
  mutantsOutsideTestRuns: ReadonlySet<number>,
): Notice[] {
  const slowFiles = Map.groupBy(
    state.files.filter(({ tier }) => tier !== "warm"),
    ({ tier, fallbackReason }) =>
      `${tier === "cold" ? "cold" : "in a new worker for each test run"}, which is slower: ${fallbackReason}`,
  );
  const deferredMutants = [...state.coldFiles.keys()].filter(
    (mutant) => !state.verdicts.has(mutant) && !mutantsOutsideTestRuns.has(mutant),
  );
  const exclusiveFiles = state.files.filter((file) => file.tier !== "cold" && isExclusive(file));
  const serialMessage = `${formatPaths(exclusiveFiles)} ran one mutant at a time, for using a port, a child process or the project's files.`;
  return [
    ...state.files.flatMap(getFlakinessNotices),
    ...[...slowFiles].map(([how, files]): Notice => ({
      kind: "fallback",
      message: `${formatPaths(files)} ran ${how}.`,
    })),
    ...getColdMutantNotices(
      mutantsOutsideTestRuns.size,
      "their code runs in a global set-up, in configuration or in a child with an emptied environment",
    ),
    ...getColdMutantNotices(
      deferredMutants.length,
      "they need a rewritten source file, or their warm run was inconclusive",
    ),
    ...(exclusiveFiles.length > 0 && workerCount > 1 ? [{ kind: "serial", message: serialMessage } as const] : []),
  ];
}

function getFlakinessNotices({ path, flakyTests, suspectTests }: TestFileState): Notice[] {
  const formatLabel = (name: string): string => [path, name].filter(Boolean).join(" > ") || "The suite";
  const messages = [
    ...[...flakyTests].map((name) => `${formatLabel(name)} fails by chance, so it kills no mutant.`),
    ...[...suspectTests.difference(flakyTests)].map(
      (name) =>
        `${formatLabel(name)} failed once with no mutant and then passed, so it kills only by failing repeatedly.`,
    ),
  ];
  return messages.map((message) => ({ kind: "flaky-test", message }));
}

function getColdMutantNotices(mutantCount: number, cause: string): Notice[] {
  const message = `${formatCount(mutantCount, "mutant")} ran cold, which is slower: ${cause}.`;
  return mutantCount > 0 ? [{ kind: "fallback", message }] : [];
}

function formatPaths(files: ReadonlyArray<TestFileState>): string {
  return (
    formatTruncatedList(
      files.map(({ path }) => path),
      MAX_LISTED_FILES,
    ) || "The suite"
  );
}
