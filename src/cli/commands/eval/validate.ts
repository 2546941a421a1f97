import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Suite } from "../../../core/eval/model/suite.ts";
import { createInvalidSuiteError } from "../../../core/eval/suite/parse-suite.ts";
import { listSuiteWarnings } from "../../../core/eval/suite/warnings.ts";
import { escapeControlCharacters, joinParagraphs, formatCount } from "../../../core/text/format.ts";
import { checkSuite } from "../../../shell/eval/suite/load-suite.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import { type CliResult, createErrorResult } from "../../output/result.ts";

/** Reports an invalid suite with the same error as `probe eval run`, and adds `problems` to the JSON output. */
export const handleEvalValidate: CliHandler = Effect.fn("handleEvalValidate")(function* ({ operands }) {
  const suiteFile = operands[0]!;
  return Result.match(yield* checkSuite(suiteFile), {
    onSuccess: ({ suite }) => createValidSuiteResult(suiteFile, suite),
    onFailure: (problems): CliResult => {
      const result = createErrorResult(createInvalidSuiteError(suiteFile, problems));
      return { ...result, toJson: () => Object.assign({}, result.toJson(), { problems }) };
    },
  });
});

function createValidSuiteResult(suiteFile: string, suite: Suite): CliResult {
  const { id, tasks } = suite;
  const { targets, repeats } = suite.matrix;
  const trialCount = tasks.length * targets.length * repeats;
  const factors = [
    formatCount(tasks.length, "task"),
    formatCount(targets.length, "target"),
    formatCount(repeats, "repeat"),
  ];
  const summary = `${escapeControlCharacters(suiteFile)} is valid: ${factors.join(" x ")} = ${formatCount(trialCount, "trial")}.`;
  const warnings = listSuiteWarnings(suite);
  return {
    exitCode: 0,
    toText: (style) => joinParagraphs([[summary, ...warnings.map(escapeControlCharacters).map(style.yellow)]]),
    toJson: () => ({ id, tasks: tasks.length, targets: targets.length, repeats, trials: trialCount, warnings }),
  };
}
