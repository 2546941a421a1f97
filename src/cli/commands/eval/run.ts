import * as Effect from "effect/Effect";
import type { evalRunFlags } from "../../../core/options/eval-flags.ts";
import { evaluate } from "../../../shell/api/evaluate.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import { createRunResult } from "./run-result.ts";

export const handleEvalRun: CliHandler<typeof evalRunFlags> = ({ operands: [suiteFile], flags }) =>
  Effect.map(evaluate(suiteFile!, flags), (saved) => createRunResult(saved.run));
