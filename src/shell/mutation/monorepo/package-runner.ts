import * as path from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { createDependantsFinder } from "../../../core/mutation/monorepo/packages.ts";
import type { Runner, ShellStep } from "../../../core/mutation/runners/runner.ts";
import { quoteShellArgument } from "../../../core/posix-shell/words.ts";
import { getRelativePath } from "../../platform/paths.ts";
import type { Project } from "../../project/project.ts";
import { detectRunner } from "../runners/detect.ts";
import type { MonorepoPackage } from "../../project/monorepo.ts";

/** Returns `options` with the settings of the package's own `probe.config.json` added. */
export function addPackageOptions(
  { directory, config }: MonorepoPackage,
  options: MutationRunOptions,
): MutationRunOptions {
  return {
    ...options,
    jobs: Math.min(options.jobs, config.jobs ?? Infinity),
    cold: options.cold || config.cold === true,
    env: [...options.env, ...(config.env ?? [])],
    copy: [
      ...options.copy,
      ...(config.copy ?? []).map((file) => (path.isAbsolute(file) ? file : `${directory}/${file}`)),
    ],
  };
}

/** Detects the runner that a package itself declares, never the root's. `options.runner` only breaks a tie. */
export function detectOwnRunner(
  project: Project,
  { path: directory, config }: MonorepoPackage,
  options: MutationRunOptions,
): Effect.Effect<Runner, ProbeError> {
  const detectNamedRunner = (runner: string | undefined) =>
    detectRunner({ ...project, root: directory, cwd: directory }, { runner, command: config.command });
  return detectNamedRunner(config.runner).pipe(
    Effect.catchIf(
      ({ code }) => code === "several-runners" && options.runner !== undefined,
      () => detectNamedRunner(options.runner),
    ),
    Effect.map((runner) => ({ ...runner, dir: getRelativePath(project.root, path.join(directory, runner.dir)) })),
  );
}

/**
 * Prepends to each runner's build the builds in the test scripts of the packages that it depends on, since it may import
 * their output. `members` are all the packages of the monorepo.
 */
export function addUpstreamBuilds(
  members: ReadonlyArray<MonorepoPackage>,
  runners: ReadonlyMap<MonorepoPackage, Runner>,
): Array<readonly [MonorepoPackage, Runner]> {
  const getDependents = createDependantsFinder(members);
  const builders = [...runners]
    .filter(([, { build }]) => build.length > 0)
    .map(([owner, { build }]) => ({ owner, build, dependents: getDependents(owner) }))
    .toSorted((a, b) => b.dependents.size - a.dependents.size);
  return [...runners].map(([owner, runner]) => {
    const upstream = builders
      .filter((builder) => builder.owner !== owner && builder.dependents.has(owner))
      .flatMap((builder) =>
        builder.build.map((step) => moveStepToDirectory(path.relative(owner.path, builder.owner.path), step)),
      );
    return [owner, { ...runner, build: [...upstream, ...runner.build] }];
  });
}

/** Returns `step` as it runs in the package at `directory`, with that package's programs on the `PATH`. */
function moveStepToDirectory(directory: string, step: ShellStep): ShellStep {
  const changeDirectory =
    process.platform === "win32"
      ? `cd "${directory}" && set "PATH=node_modules\\.bin;%PATH%"`
      : `cd ${quoteShellArgument(`./${directory}`)} && export PATH="$PWD/node_modules/.bin:$PATH"`;
  return { ...step, line: `${changeDirectory} && (${step.line})` };
}
