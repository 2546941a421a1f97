import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { redactNotice, redactVerdict } from "../../core/mutation/cache/redact-results.ts";
import type { Project } from "../project/project.ts";
import { getSecretTracker } from "../secrets/tracker.ts";
import type { PipelineOutcome } from "./suite/suite.ts";

/**
 * Redacts the outcome or the error of a run of the engines. It comes last, because the engines compare test names and
 * classify failure messages, and because only then is it known which private files were read.
 */
export function redactOutcome(
  project: Project,
): <R>(run: Effect.Effect<PipelineOutcome, ProbeError, R>) => Effect.Effect<PipelineOutcome, ProbeError, R> {
  const { getRedactor } = getSecretTracker(project);
  // The error's `cause` may hold unredacted output, so it is dropped.
  const redactError = ({ code, message, next }: ProbeError): ProbeError =>
    new ProbeError({ code, message: getRedactor().redactText(message), next });
  const redactResults = ({ testMutantCold, ...outcome }: PipelineOutcome): PipelineOutcome => {
    const { redactText } = getRedactor();
    return {
      ...outcome,
      mutants: outcome.mutants.map((mutant) => redactVerdict(mutant, redactText)),
      notices: () => outcome.notices().map((notice) => redactNotice(notice, redactText)),
      // `--verify` calls it later, and reports only its status or its error.
      testMutantCold: testMutantCold && ((mutant) => Effect.mapError(testMutantCold(mutant), redactError)),
    };
  };
  return (run) => Effect.mapBoth(run, { onFailure: redactError, onSuccess: redactResults });
}
