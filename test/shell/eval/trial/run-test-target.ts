import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import type { EvalTarget, EvalTask } from "../../../../src/core/eval/model/suite.ts";
import { prepareTarget, type PreparedTarget } from "../../../../src/shell/eval/trial/prepare-target.ts";
import { runTarget, type TargetRun } from "../../../../src/shell/eval/trial/target.ts";
import type { TrialContext } from "../../../../src/shell/eval/trial/trial-context.ts";
import { createTempDirectory, runScoped } from "../../../support/temp-directories.ts";

/** Creates a file in the workspace if a shell evaluates it. */
export const PROMPT = `--help "a" 'b' $(touch pwned) \`touch pwned\` $HOME \\ %PATH% é\r\n'; touch pwned #\n`;

export interface TargetTestResult extends TargetRun {
  readonly preparedTarget: PreparedTarget;
  readonly context: TrialContext;
  readonly transcript: string;
}

/** Prepares a target and runs it once in an empty workspace, on a task that `npm test` verifies. */
export function runTestTarget(
  fields: Partial<EvalTarget>,
  { timeoutMs = 60_000, maxCostUsd }: { timeoutMs?: number; maxCostUsd?: number } = {},
): Promise<TargetTestResult> {
  const target = { id: "it", args: [], env: [], home: [], ...fields };
  const task: EvalTask = {
    id: "task",
    tags: [],
    prompt: PROMPT,
    timeoutMs,
    workspace: { kind: "temp-copy", path: ".", excludes: [], setup: [] },
    verify: {
      protect: [],
      measure: [],
      commands: ["npm test", "sh $PROBE_SUITE_DIR/check"],
      forbidPaths: [],
      assertions: [],
    },
  };
  const suiteDirectory = createTempDirectory();
  const suite = { id: "suite", matrix: { targets: [target], repeats: 1 }, tasks: [task], thresholds: [] };
  const loaded = { suite, directory: suiteDirectory, file: `${suiteDirectory}/suite.yaml` };
  const directories = { workspace: createTempDirectory(), stateDirectory: createTempDirectory() };
  return runScoped(
    Effect.gen(function* () {
      const preparedTarget = yield* prepareTarget(target);
      const context = { loaded, task, repeat: 2, ...directories, secrets: preparedTarget.secrets, maxCostUsd };
      const result = yield* runTarget(preparedTarget, context);
      return { ...result, preparedTarget, context, transcript: fs.readFileSync(result.transcriptFile, "utf8") };
    }),
  );
}
