import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { instrumentSource, type InstrumentedSource } from "../../../core/mutation/instrument/instrument.ts";
import type { Mutant } from "../../../core/mutation/model/mutant.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { getAssetPath } from "../../platform/assets.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import type { Workspace } from "../../workspace/copy.ts";
import type { SourceTexts } from "../runners/build.ts";

/** The instrumented sources of one suite. Mutants are identified by their index in `mutants`. */
export interface SuiteInstrumentation extends Omit<InstrumentedSource, "text"> {
  readonly mutants: ReadonlyArray<Mutant>;
  readonly texts: SourceTexts;
  /** Returns the mutants whose code has been executed by a process that no test run controls, such as a global set-up. */
  readonly readMutantsOutsideTestRuns: () => number[];
}

export const instrumentCopy = Effect.fn("instrumentCopy")(function* (
  workspace: Workspace,
  sources: ReadonlyArray<PlannedSource>,
): Effect.fn.Return<SuiteInstrumentation, ProbeError> {
  const runtimeFile = path.join(workspace.stateDirectory, "switch.cjs");
  const logFile = path.join(workspace.stateDirectory, "outside-test-runs.log");
  const runtimeCode = `module.exports = require(${JSON.stringify(getAssetPath("worker/outside.cjs"))}).attach(${JSON.stringify(logFile)});`;
  yield* tryFileOperation("prepare the copy", () => fs.writeFileSync(runtimeFile, runtimeCode));
  const instrumented: InstrumentedSource[] = [];
  const mutants: Mutant[] = [];
  for (const source of sources) {
    instrumented.push(instrumentSource(source, mutants.length, runtimeFile));
    yield* workspace.writeFile(source.file, instrumented.at(-1)!.text);
    for (const { mutant } of source.plannedMutants) mutants.push(mutant);
  }
  return {
    mutants,
    infectionAnalyses: instrumented.flatMap(({ infectionAnalyses }) => infectionAnalyses),
    uninstrumented: instrumented.flatMap(({ uninstrumented }) => uninstrumented),
    requiresRewrite: instrumented.flatMap(({ requiresRewrite }) => requiresRewrite),
    texts: new Map(sources.map(({ file }, index) => [file, instrumented[index]!.text])),
    readMutantsOutsideTestRuns: () => readTextIfExists(logFile)?.trim().split("\n").map(Number) ?? [],
  };
});
