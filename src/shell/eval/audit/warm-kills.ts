import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findRunnerScript } from "../../../core/eval/audit/mutants.ts";
import { parseJsonFields } from "../../../core/eval/model/metric-lines.ts";
import { createDefaultRunOptions } from "../../../core/mutation/model/options.ts";
import type { PlannedSource } from "../../../core/mutation/planning/plan.ts";
import { isCaught } from "../../../core/mutation/model/score.ts";
import { quoteShellArgument } from "../../../core/posix-shell/words.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { readManifest } from "../../project/manifest.ts";
import { runPipeline } from "../../mutation/pipeline.ts";
import { locateProject } from "../../project/project.ts";
import { writeAtomic } from "../../platform/atomic-write.ts";
import type { AttemptContext } from "../trial/workspace.ts";

/**
 * Returns the IDs of the mutants that the mutation engine kills with the test runner that grades `task`, or none if no
 * known runner does. `workspace` must contain the solution and the hidden files. Overwrites its `test` script with the
 * grading command.
 */
export function findWarmKills(
  { task, workspace }: AttemptContext,
  sources: ReadonlyArray<PlannedSource>,
  jobs: number,
  allowWrite: ReadonlyArray<string>,
): Effect.Effect<ReadonlySet<string>, ProbeError> {
  return Effect.gen(function* () {
    const { scripts = {} } = (yield* readManifest(workspace)) ?? {};
    const script = findRunnerScript(task.verify, scripts);
    if (script === undefined || sources.length === 0) return new Set<string>();
    const file = path.join(workspace, "package.json");
    const manifest = parseJsonFields(
      (yield* tryFileOperation("read package.json", () => readTextIfExists(file)))?.trim() ?? "",
    );
    const test = `export PROBE_TASK=${quoteShellArgument(task.id)} && ${script}`;
    yield* writeAtomic(file, JSON.stringify({ ...manifest, scripts: { ...scripts, test } }));

    const { mutants } = yield* runPipeline(
      yield* locateProject(workspace),
      undefined,
      { ...createDefaultRunOptions(workspace, [], jobs), allowWrite },
      Effect.succeed(sources),
    );
    return new Set(mutants.filter(({ status }) => isCaught(status)).map(({ id }) => id));
  }).pipe(Effect.scoped);
}
