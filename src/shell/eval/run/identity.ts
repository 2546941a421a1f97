import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import { findReferencedPaths } from "../../../core/eval/suite/referenced-paths.ts";
import type { RunIdentity } from "../../../core/eval/model/run.ts";
import type { LoadedSuite, EvalTask } from "../../../core/eval/model/suite.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { memoize } from "../../../core/collections/memoize.ts";
import { PROBE_VERSION } from "../../../core/api/version.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { isInside } from "../../platform/paths.ts";
import { digestDirectory, type TaskFixture } from "../fixture/fixture.ts";
import type { PreparedTarget } from "../trial/prepare-target.ts";

type IdentityFields = Readonly<Record<string, string | undefined>>;

/** Computes the identity of a run. It contains no local path and no secret: commands and arguments are digested. */
export const computeRunIdentity = Effect.fn("computeRunIdentity")(function* (
  { directory: suiteDirectory }: LoadedSuite,
  tasks: ReadonlyArray<{ readonly task: EvalTask; readonly fixture: TaskFixture }>,
  targets: ReadonlyArray<PreparedTarget>,
): Effect.fn.Return<RunIdentity, ProbeError> {
  const secrets = targets.flatMap((preparedTarget) => preparedTarget.secrets);
  const digestIfSecret = (text: string | undefined) =>
    text && maskSecrets(text, secrets) !== text ? digestJson(text) : text;
  const digestSuiteDirectory = (directory: string | undefined) =>
    directory === undefined ? Effect.succeed(undefined) : digestDirectory(path.resolve(suiteDirectory, directory));
  const digestScript = memoize((name) => Effect.runSync(Effect.cached(digestReferencedPath(suiteDirectory, name))));
  const identity: Record<string, string> = {
    "probe.version": PROBE_VERSION,
    platform: `${process.platform}-${process.arch}`,
  };
  const addFields = (prefix: string, fields: IdentityFields): void => {
    for (const [name, value] of Object.entries(fields)) if (value !== undefined) identity[`${prefix}.${name}`] = value;
  };

  for (const { task, fixture } of tasks) {
    const { protect, hidden, measure, commands, forbidPaths, mutation, assertions } = task.verify;
    const referencedPaths = [...measure, ...commands].flatMap((line) => findReferencedPaths(line, task.id));
    const scripts = (yield* Effect.forEach(referencedPaths, digestScript)).filter(
      (scriptHash) => scriptHash !== undefined,
    );
    const checks = assertions.map(({ metric, op, value }) => [metric, op, value]);
    addFields(`tasks.${task.id}`, {
      prompt: digestJson(task.prompt),
      fixture: fixture.digest,
      grader: digestJson([measure, commands, forbidPaths, checks, yield* digestSuiteDirectory(hidden), scripts]),
      protect: protect.length === 0 ? undefined : digestJson(protect),
      mutation: mutation && digestJson([mutation.targets, mutation.minScore]),
      settings: digestJson([task.timeoutMs, task.workspace.setup]),
    });
  }
  for (const preparedTarget of targets) {
    const { id, agent, model, args, command, files } = preparedTarget.target;
    addFields(`targets.${id}`, {
      agent,
      version: digestIfSecret(preparedTarget.version),
      model: digestIfSecret(model),
      args: args.length === 0 ? undefined : digestJson(args),
      command: command && digestJson(command),
      files: yield* digestSuiteDirectory(files),
    });
  }
  return identity;
});

/** Digests the path `name` that a grader references, if it is a file or a subdirectory of `suiteDirectory`. */
function digestReferencedPath(suiteDirectory: string, name: string): Effect.Effect<string | undefined, ProbeError> {
  const entry = path.resolve(suiteDirectory, name);
  if (entry === suiteDirectory || path.isAbsolute(name) || !fs.existsSync(entry)) return Effect.succeed(undefined);
  const stats = fs.statSync(entry);
  if (stats.isFile()) return tryFileOperation(`read ${name}`, () => computeSha256(fs.readFileSync(entry)));
  return stats.isDirectory() && isInside(suiteDirectory, entry) ? digestDirectory(entry) : Effect.succeed(undefined);
}

function digestJson(value: unknown): string {
  return computeSha256(JSON.stringify(value));
}
