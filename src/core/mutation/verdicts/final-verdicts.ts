// The rules that turn the results of the engines, and of a monorepo's suites, into the verdicts of a report.
import type { Mutant } from "../model/mutant.ts";
import type { TestedMutant, Verdict, WarmConclusion } from "../model/result.ts";
import { addDefaultCause } from "./survival-cause.ts";

/** The conclusion for a mutant that no warm worker has tested. */
export const NEEDS_COLD_RUN: WarmConclusion = { verdict: { status: "Survived", engine: "cold" }, cold: "all" };

/** The verdict of a mutant that no suite loads. */
export const NOT_REACHED: Verdict = { status: "NoCoverage", engine: "none", why: "not-reached" };

export function createSyntaxErrorVerdict(message: string): Verdict {
  return { status: "CompileError", engine: "none", reason: message };
}

/** A mutant that also survives cold keeps the coverage and the explanation of its warm conclusion. */
export function combineVerdicts(mutant: Mutant, warm: WarmConclusion, cold: Verdict | undefined): TestedMutant {
  if (cold !== undefined && cold.status !== "Survived") return { ...mutant, ...cold };
  return { ...mutant, ...warm.verdict, ...cold };
}

/** Makes a survivor in one of `unloadedFiles` NoCoverage, and gives every uncaught mutant a `why`. */
export function finalizeVerdict(mutant: TestedMutant, unloadedFiles: ReadonlySet<string>): TestedMutant {
  const isUnloaded = mutant.status === "Survived" && unloadedFiles.has(mutant.file);
  return addDefaultCause(isUnloaded ? { ...mutant, status: "NoCoverage" } : mutant);
}

/** Returns the reasons of the mutants whose write was blocked, which is the only cause for which an engine gives Ignored. */
export function listBlockedReasons(verdicts: ReadonlyArray<Verdict>): string[] {
  return verdicts.flatMap(({ status, reason }) => (status === "Ignored" ? [reason!] : []));
}
