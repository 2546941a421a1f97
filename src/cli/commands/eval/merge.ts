import * as Effect from "effect/Effect";
import { mergeRuns } from "../../../shell/eval/run/merge.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import { createRunResult } from "./run-result.ts";

/** Needs neither the suite nor its fixtures. */
export const handleEvalMerge: CliHandler = ({ operands }) =>
  Effect.map(mergeRuns(operands, process.cwd()), (saved) => createRunResult(saved.run));
