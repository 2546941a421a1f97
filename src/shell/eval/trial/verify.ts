import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { type GraderOutput, EMPTY_GRADER_OUTPUT, applyGraderLine } from "../../../core/eval/model/metric-lines.ts";
import type { EvalTarget } from "../../../core/eval/model/suite.ts";
import { classifyLaunchFailure } from "../../../core/eval/grading/outcome-rules.ts";
import { createCommandCheck } from "../../../core/eval/grading/command-check.ts";
import type { GradingCheck, GradingResults } from "../../../core/eval/grading/verdict.ts";
import { createTrialDirectories, setUpWorkspace, type AttemptContext } from "./workspace.ts";
import { createGraderEnvironment, runShellCommand } from "./shell-command.ts";
import { type TaskFixture, overlayDirectory } from "../fixture/fixture.ts";

/** A trial whose target has exited. */
export interface GradingContext {
  readonly fixture: TaskFixture;
  readonly target: EvalTarget;
  readonly context: AttemptContext;
  readonly transcriptFile: string;
}

/** Copies the hidden files of `task` over `workspace`. */
export function overlayHiddenFiles({ loaded, task, workspace }: AttemptContext): Effect.Effect<void, ProbeError> {
  return task.verify.hidden === undefined ? Effect.void : overlayDirectory(loaded, task.verify.hidden, workspace);
}

/** Runs every grader, then the commands up to the first that does not pass. */
export function runChecks(
  gradingContext: GradingContext,
): Effect.Effect<GraderOutput & Omit<GradingResults, "forbidden">, ProbeError> {
  return Effect.gen(function* () {
    const { task, workspace, stateDirectory, secrets, graderGuard } = gradingContext.context;
    const guardOptions = {
      confinement: graderGuard?.confine([workspace, stateDirectory]),
      onGuardEvents: graderGuard?.onEvents,
    };
    const { timeoutMs, verify } = task;
    const env = createGraderEnvironment(gradingContext, gradingContext.context, gradingContext.transcriptFile);
    let graderOutput = EMPTY_GRADER_OUTPUT;
    const runCheck = (role: "grader" | "command", commandLine: string): Effect.Effect<GradingCheck, ProbeError> =>
      Effect.gen(function* () {
        const onLine =
          role === "grader" ? (text: string) => void (graderOutput = applyGraderLine(graderOutput, text)) : undefined;
        const result = yield* runShellCommand(commandLine, { cwd: workspace, env, timeoutMs, onLine, ...guardOptions });
        const check = createCommandCheck(`The ${role} \`${commandLine}\``, result, timeoutMs, secrets);
        if (check.status !== "not_started") return check;
        const status =
          classifyLaunchFailure(role, result.stderr) ??
          classifyLaunchFailure(role, result.stderr, yield* canStartInFreshCopy(gradingContext, commandLine))!;
        return { ...check, status };
      });
    const graders = yield* Effect.forEach(verify.measure, (commandLine) => runCheck("grader", commandLine));
    const commands: GradingCheck[] = [];
    for (const commandLine of verify.commands) {
      commands.push(yield* runCheck("command", commandLine));
      if (commands.at(-1)!.status !== "passed") break;
    }
    return { ...graderOutput, graders, commands };
  });
}

/** Returns true if `commandLine` can be launched in a fresh copy of the fixture. Always true with `--in-place`. */
function canStartInFreshCopy(
  { fixture, target, context, transcriptFile }: GradingContext,
  commandLine: string,
): Effect.Effect<boolean, ProbeError> {
  if (fixture.inPlace !== undefined) return Effect.succeed(true);
  return Effect.gen(function* () {
    const freshContext = {
      ...context,
      ...(yield* createTrialDirectories(fixture, false)),
      stateDirectory: context.stateDirectory,
    };
    if ("failure" in (yield* setUpWorkspace(fixture, target, freshContext))) return true;
    yield* overlayHiddenFiles(freshContext);
    const env = createGraderEnvironment({ target }, freshContext, transcriptFile);
    const { ending } = yield* runShellCommand(commandLine, {
      cwd: freshContext.workspace,
      env,
      timeoutMs: context.task.timeoutMs,
    });
    return ending !== "not_started";
  }).pipe(Effect.scoped);
}
